"""Turns the rows of tables into documents, one at a time."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from das._readers.ledger import Ledger
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row
from das._readers.tables.cells import labels_of, metadata_of, name_of, texts_of
from das._readers.tables.columns import Columns
from das._readers.tables.kept_cells import KeptCells
from das._readers.tables.nesting import expand
from das._types import Document
from das.errors import InvalidInput
from das.limits import check_document


class DocumentMaker:
    """Makes one corpus's documents. It keeps their labels, and their cells only in a given `kept`."""

    def __init__(self, options: ReadOptions, tally: Tally, kept: KeptCells | None = None) -> None:
        self.authors: dict[str, frozenset[str]] = {}
        #: The ids of the rows that had no text.
        self.blank: list[str] = []
        self._options = options
        self._tally = tally
        self._kept = kept
        self._ledger = Ledger()
        self._made_ids: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._ledger)

    def make(
        self, rows: Iterable[Row], columns: Columns, *, label: str, ids_may_clash: bool
    ) -> Iterator[Document]:
        """Make documents of rows.

        `label` is the one from the file's path, for rows that have no author column.
        """
        # Counted apart, so that these reasons are listed after those of the file's format.
        skipped: Counter[str] = Counter()
        for row, by_column, position in self._texts(rows, columns):
            text = "\n\n".join(filter(None, by_column))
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
                if self._kept:
                    self._kept.add(document.id, row, columns, by_column)
                yield document
            else:
                skipped["repeat of an earlier row"] += 1
        self._tally.skipped.update(skipped)

    def _texts(self, rows: Iterable[Row], columns: Columns) -> Iterator[tuple[Row, list[str], str]]:
        """Return each document's row, its text in each column, and its position under the row's id."""
        for record in rows:
            for row in expand(record, columns.lists):
                position = row.position if columns.id_is_shared else ""
                cells = [texts_of(row, column) for column in columns.text]
                if self._options.split_lists and _has_list(row, columns):
                    for number, alone in enumerate(_one_at_a_time(cells) or [[]], start=1):
                        yield row, _trim_end(alone), f"{position}/{number}"
                else:
                    joined = ["\n\n".join(filter(str.strip, parts)) for parts in cells]
                    yield row, _trim_end(joined), position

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
        values = {
            name: metadata_of(row, column, columns.other_lists.get(column, ()))
            for name, column in columns.metadata.items()
        }
        metadata = {name: value for name, value in values.items() if value}
        name = name_of(row, columns.id)
        document = Document(name + position if name else self._make_id(text), text, metadata)
        try:
            check_document(document)
        except InvalidInput as error:
            raise InvalidInput(f"{row.where}: {error}") from None
        return document

    def _make_id(self, text: str) -> str:
        """Make an id from the text alone, so that it is the same in every format and row order."""
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        self._made_ids[name] += 1
        return name if self._made_ids[name] == 1 else f"{name}-{self._made_ids[name]}"


def _one_at_a_time(cells: list[list[str]]) -> list[list[str]]:
    """Make a row for each text of some cells, with that text in its own column and nothing else."""
    return [
        [part if column == own else "" for column in range(len(cells))]
        for own, parts in enumerate(cells)
        for part in parts
    ]


def _trim_end(texts: list[str]) -> list[str]:
    """Remove the white space at the very end. It tells of an editor or an export, not of the author."""
    last = max((index for index, text in enumerate(texts) if text), default=None)
    return [text.rstrip() if index == last else text for index, text in enumerate(texts)]


def _has_list(row: Row, columns: Columns) -> bool:
    return any(isinstance(row.cells.get(column), list) for column in columns.text)
