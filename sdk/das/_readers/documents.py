"""Turns the rows of tables into documents, one at a time."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from das._readers.cells import labels_of, name_of, texts_of
from das._readers.columns import Columns
from das._readers.ledger import Ledger
from das._readers.nesting import expand
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row
from das._types import Document
from das.errors import InvalidInput
from das.limits import check_document


class DocumentMaker:
    """Makes one corpus's documents. It keeps their labels, and none of their texts."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self.authors: dict[str, frozenset[str]] = {}
        #: The ids of the rows that had no text.
        self.blank: list[str] = []
        self._options = options
        self._tally = tally
        self._ledger = Ledger()
        self._made_ids: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._ledger)

    def make(
        self, rows: Iterable[Row], columns: Columns, *, label: str, ids_may_clash: bool
    ) -> Iterator[Document]:
        """`label` is the one from the file's path, for rows that have no author column."""
        # Counted apart, so that these reasons are listed after those of the file's format.
        skipped: Counter[str] = Counter()
        for row, text, position in self._texts(rows, columns):
            if not text:
                skipped["empty text"] += 1
                self._note_blank(row, columns, position)
                continue
            document = self._document(row, columns, text, position)
            # The user can do nothing about ids that a mailing list or a list's order gave.
            if (ids_may_clash or position) and self._ledger.clashes(document):
                document = replace(document, id=f"{document.id}#{self._make_id(text)}")
            is_new = self._ledger.add(document, row)
            if labels := self._labels(row, columns, label):
                self.authors[document.id] = self.authors.get(document.id, frozenset()) | labels
            if is_new:
                yield document
            else:
                skipped["repeat of an earlier row"] += 1
        self._tally.skipped.update(skipped)

    def _texts(self, rows: Iterable[Row], columns: Columns) -> Iterator[tuple[Row, str, str]]:
        """Each text with its row, and with the position that sets it apart under the row's id."""
        for record in rows:
            for row in expand(record, columns.lists):
                position = row.position if columns.id_is_shared else ""
                parts = [part for column in columns.text for part in texts_of(row, column)]
                # White space at the very end tells of an editor or an export, not of the author.
                if self._options.split_lists and _has_list(row, columns):
                    for number, part in enumerate(parts or [""], start=1):
                        yield row, part.rstrip(), f"{position}/{number}"
                else:
                    text = "\n\n".join(part for part in parts if part.strip())
                    yield row, text.rstrip(), position

    def _labels(self, row: Row, columns: Columns, label: str) -> frozenset[str]:
        separator = self._options.author_separator
        if columns.author is None:
            return frozenset([label] if label else [])
        lists = columns.other_lists.get(columns.author, ())
        return labels_of(row, columns.author, lists, separator)

    def _note_blank(self, row: Row, columns: Columns, position: str) -> None:
        # A skipped row's id has never had to be sound.
        with suppress(InvalidInput):
            if name := name_of(row, columns.id):
                self.blank.append(name + position)

    def _document(self, row: Row, columns: Columns, text: str, position: str) -> Document:
        values = {name: name_of(row, column) for name, column in columns.metadata.items()}
        metadata = {name: value for name, value in values.items() if value}
        name = name_of(row, columns.id)
        document = Document(name + position if name else self._make_id(text), text, metadata)
        try:
            check_document(document)
        except InvalidInput as error:
            raise InvalidInput(f"{row.where}: {error}") from None
        return document

    def _make_id(self, text: str) -> str:
        """From the text alone, so that it is the same in every format and row order."""
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        self._made_ids[name] += 1
        return name if self._made_ids[name] == 1 else f"{name}-{self._made_ids[name]}"


def _has_list(row: Row, columns: Columns) -> bool:
    return any(isinstance(row.cells.get(column), list) for column in columns.text)
