"""Keeps what a document has no room for: its separate text columns, and its values' types."""

import math
import re
from collections.abc import Sequence

from das._readers.table import CellTypes, Row
from das._readers.tables.cells import value_of
from das._readers.tables.columns import Columns
from das._types import Document

# More digits than these are a code, and a spreadsheet would round them.
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,17})?")


class KeptCells:
    """The cells of a corpus that is read whole. A stream keeps none."""

    def __init__(self) -> None:
        self._text_columns: Sequence[str] = ()
        self._texts: dict[str, dict[str, str]] = {}
        self._values: dict[str, dict[str, object]] = {}
        #: Those of `_values` that came from a format without types.
        self._untyped: list[dict[str, object]] = []

    def add(self, document_id: str, row: Row, columns: Columns, texts: Sequence[str]) -> None:
        if len(columns.text) > 1:
            # Files may spell one column differently, and the first file's spelling counts.
            self._text_columns = self._text_columns or columns.text
            self._texts[document_id] = dict(zip(self._text_columns, texts, strict=False))
        if not columns.metadata:
            return
        self._values[document_id] = values = {
            name: _tidy(
                value_of(row, column, columns.other_lists.get(column, ())), columns.cell_types
            )
            for name, column in columns.metadata.items()
        }
        if columns.cell_types == "strings":
            self._untyped.append(values)

    def texts(self, documents: Sequence[Document]) -> dict[str, dict[str, str]]:
        """Give each document's text by column. A mail or a whole file fills the first column."""
        if not self._text_columns:
            return {}
        empty = dict.fromkeys(self._text_columns, "")
        first = self._text_columns[0]
        return {one.id: empty | self._texts.get(one.id, {first: one.text}) for one in documents}

    def values(self) -> dict[str, dict[str, object]]:
        """Give each document's typed fields. In CSV, a column of plain numbers becomes numbers."""
        for name in {name for row in self._untyped for name in row}:
            filled = [row for row in self._untyped if row.get(name) is not None]
            numbers = [_exact_number(str(row[name])) for row in filled]
            if None not in numbers:
                for row, number in zip(filled, numbers, strict=True):
                    row[name] = number
        return self._values


def _tidy(value: object, cell_types: CellTypes) -> object:
    """Turn a format's ways to say "no value" into None, and a sheet's whole numbers into integers."""
    if isinstance(value, float) and math.isnan(value):
        return None
    if cell_types == "exact":
        return value
    if isinstance(value, str):
        return value.strip() or None
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _exact_number(cell: str) -> float | None:
    """Read a number that would be written the same again, which 007 and 1.10 would not."""
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    number = float(cell) if match[1] else int(cell)
    return number if str(number) == cell else None
