"""Gathers documents, and their labels apart from them, out of files."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from das._readers.cells import labels_of, name_of, text_of
from das._readers.columns import Columns, choose_columns
from das._readers.options import ReadOptions
from das._readers.sources import read_tables
from das._readers.table import Row
from das._types import Document
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS, check_document


@dataclass(frozen=True)
class Dataset:
    """The documents that were read from files, with their author labels beside them.

    Iterating gives the documents alone, so `Client.index` takes a dataset as it is.
    """

    documents: Sequence[Document]
    #: The labels of the documents that have any, by id. They are never sent to a service.
    authors: Mapping[str, frozenset[str]] = field(default_factory=dict)
    #: What was passed over, by reason.
    skipped: Mapping[str, int] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents)

    def __len__(self) -> int:
        return len(self.documents)


def read_corpus(
    *paths: str | os.PathLike[str], options: ReadOptions | None = None, labelled: bool = True
) -> Dataset:
    """Read files and folders. Without `labelled`, authors are not read at all."""
    options = options or ReadOptions()
    gatherer = _Gatherer()
    if not paths:
        raise InvalidInput("Name a file or a folder to read.")
    for table in read_tables(list(map(Path, paths)), options, gatherer.skipped):
        if not table.rows:
            if not table.fixed:
                gatherer.skipped["file without rows"] += 1
            continue
        columns = choose_columns(table, options, labelled=labelled)
        for row in table.rows:
            gatherer.add(row, columns, options.author_separator)
    skipped = {reason: count for reason, count in gatherer.skipped.items() if count}
    if not gatherer.documents:
        reasons = "".join(f" Skipped: {count:,} ({reason})." for reason, count in skipped.items())
        raise InvalidInput(f"{', '.join(map(str, paths))}: no text to read.{reasons}")
    return Dataset(list(gatherer.documents.values()), gatherer.authors, skipped)


class _Gatherer:
    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self.authors: dict[str, frozenset[str]] = {}
        self.skipped: Counter[str] = Counter()
        self._origins: dict[str, str] = {}
        self._made_ids: Counter[str] = Counter()

    def add(self, row: Row, columns: Columns, author_separator: str) -> None:
        parts = [text_of(row, column) for column in columns.text]
        text = "\n\n".join(part for part in parts if part.strip())
        # White space at the very end tells of an editor or an export, not of the author.
        text = text.rstrip()
        if not text:
            self.skipped["empty text"] += 1
            return
        values = {name: name_of(row, column) for name, column in columns.metadata.items()}
        metadata = {name: value for name, value in values.items() if value}
        document = Document(name_of(row, columns.id) or self._make_id(text), text, metadata)
        try:
            check_document(document)
        except InvalidInput as error:
            raise InvalidInput(f"{row.where}: {error}") from None
        if columns.ids_may_clash and self.documents.get(document.id, document) != document:
            document = replace(document, id=f"{document.id}#{self._make_id(text)}")
        self._keep(document, row)
        if labels := labels_of(row, columns.author, author_separator):
            self.authors[document.id] = self.authors.get(document.id, frozenset()) | labels

    def _keep(self, document: Document, row: Row) -> None:
        earlier = self.documents.get(document.id)
        if earlier is None:
            self.documents[document.id] = document
            self._origins[document.id] = row.where
            if len(self.documents) > MAX_CORPUS_DOCUMENTS:
                raise InvalidInput(
                    f"{row.where}: a corpus holds at most {MAX_CORPUS_DOCUMENTS:,} documents."
                )
        elif earlier == document:
            self.skipped["repeat of an earlier row"] += 1
        else:
            what = "texts" if earlier.text != document.text else "sets of metadata"
            raise InvalidInput(
                f"The id {document.id!r} has two {what}: {self._origins[document.id]} and {row.where}. "
                "Make ids unique, or name another column with --id-field."
            )

    def _make_id(self, text: str) -> str:
        """From the text alone, so that it is the same in every format and row order."""
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        self._made_ids[name] += 1
        return name if self._made_ids[name] == 1 else f"{name}-{self._made_ids[name]}"
