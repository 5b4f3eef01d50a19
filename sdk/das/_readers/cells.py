"""A cell's value as a string, the same whichever format it came in."""

import math
from collections.abc import Mapping

from das._readers.table import Row
from das._readers.text import plain_newlines
from das.errors import InvalidInput


def text_of(row: Row, column: str) -> str:
    return plain_newlines(_scalar(row, column, row.cells.get(column)))


def name_of(row: Row, column: str | None) -> str:
    return text_of(row, column).strip() if column else ""


def labels_of(row: Row, column: str | None, separator: str) -> frozenset[str]:
    if column is None:
        return frozenset()
    value = row.cells.get(column)
    values = value if isinstance(value, list) else [value]
    names = [_scalar(row, column, item) for item in values]
    if separator:
        names = [part for name in names for part in name.split(separator)]
    return frozenset(name.strip() for name in names) - {""}


def _scalar(row: Row, column: str, value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | Mapping | bytes):
        raise InvalidInput(
            f"{row.where}: {column} holds a {type(value).__name__}, where text was expected."
        )
    return str(value)
