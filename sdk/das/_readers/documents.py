"""Turns the rows of files into documents, one at a time."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from das._readers.cells import labels_of, name_of, text_of
from das._readers.columns import Columns, choose_columns
from das._readers.ledger import Ledger
from das._readers.options import ReadOptions
from das._readers.sources import read_tables
from das._readers.table import Row, Table, read_to_end
from das._types import Document
from das.errors import InvalidInput
from das.limits import check_document


class DocumentReader:
    """One reading of a corpus. It keeps the labels and the counts, and none of the texts."""

    def __init__(self, options: ReadOptions, *, labelled: bool) -> None:
        self.authors: dict[str, frozenset[str]] = {}
        self.blank: list[str] = []
        self._options = options
        self._labelled = labelled
        self._skipped: Counter[str] = Counter()
        self._ledger = Ledger()
        self._made_ids: Counter[str] = Counter()

    @property
    def skipped(self) -> dict[str, int]:
        return {reason: count for reason, count in self._skipped.items() if count}

    def read(self, paths: Sequence[str | os.PathLike[str]]) -> Iterator[Document]:
        if not paths:
            raise InvalidInput("Name a file or a folder to read.")
        try:
            for table in read_tables(list(map(Path, paths)), self._options, self._skipped):
                yield from self._read_table(table)
        except OSError as error:
            raise InvalidInput(f"{error.filename}: {error.strerror}.") from None
        if not self._ledger:
            reasons = [f" Skipped: {count:,} ({reason})." for reason, count in self.skipped.items()]
            raise InvalidInput(f"{', '.join(map(str, paths))}: no text to read.{''.join(reasons)}")

    def _read_table(self, table: Table) -> Iterator[Document]:
        rows = iter(table.rows)
        first = next(rows, None)
        if first is None:
            if not table.fixed:
                self._skipped["file without rows"] += 1
            return
        try:
            columns = choose_columns(table, self._options, labelled=self._labelled)
            yield from self._read_rows(chain([first], rows), columns)
        except InvalidInput:
            # A file's own faults are named first, and a mailbox has had no pass to find them.
            if table.fixed:
                read_to_end(rows)
            raise

    def _read_rows(self, rows: Iterator[Row], columns: Columns) -> Iterator[Document]:
        # Counted apart, so that these reasons are listed after those of the file's format.
        skipped: Counter[str] = Counter()
        for row in rows:
            document = self._document(row, columns)
            if document is None:
                skipped["empty text"] += 1
                self._note_blank(row, columns)
                continue
            is_new = self._ledger.add(document, row)
            if labels := labels_of(row, columns.author, self._options.author_separator):
                self.authors[document.id] = self.authors.get(document.id, frozenset()) | labels
            if is_new:
                yield document
            else:
                skipped["repeat of an earlier row"] += 1
        self._skipped.update(skipped)

    def _note_blank(self, row: Row, columns: Columns) -> None:
        # A skipped row's id has never had to be sound.
        with suppress(InvalidInput):
            if name := name_of(row, columns.id):
                self.blank.append(name)

    def _document(self, row: Row, columns: Columns) -> Document | None:
        parts = [text_of(row, column) for column in columns.text]
        text = "\n\n".join(part for part in parts if part.strip())
        # White space at the very end tells of an editor or an export, not of the author.
        text = text.rstrip()
        if not text:
            return None
        values = {name: name_of(row, column) for name, column in columns.metadata.items()}
        metadata = {name: value for name, value in values.items() if value}
        document = Document(name_of(row, columns.id) or self._make_id(text), text, metadata)
        try:
            check_document(document)
        except InvalidInput as error:
            raise InvalidInput(f"{row.where}: {error}") from None
        if columns.ids_may_clash and self._ledger.clashes(document):
            return replace(document, id=f"{document.id}#{self._make_id(text)}")
        return document

    def _make_id(self, text: str) -> str:
        """From the text alone, so that it is the same in every format and row order."""
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        self._made_ids[name] += 1
        return name if self._made_ids[name] == 1 else f"{name}-{self._made_ids[name]}"
