"""A cell's value, as it is or as a string that is the same whichever format it came in."""

import json
import math
from collections.abc import Mapping, Sequence

from das._readers.table import Row
from das._readers.tables.nesting import gather, unflatten
from das._readers.text import plain_newlines
from das.errors import InvalidInput


def texts_of(row: Row, column: str) -> list[str]:
    """Return a cell's text, or each text of a list."""
    value = row.cells.get(column)
    if isinstance(value, list):
        return [plain_newlines(_scalar(row, column, item)) for item in value]
    return [plain_newlines(_scalar(row, column, value))]


def name_of(row: Row, column: str | None) -> str:
    if column is None:
        return ""
    return plain_newlines(_scalar(row, column, row.cells.get(column))).strip()


def value_of(row: Row, column: str, lists: Sequence[str] = ()) -> object:
    """Return a cell in its own type. A column that lies in other `lists` than the text gives a list."""
    if lists:
        return [value for value in gather(row, column, lists) if value is not None]
    return row.cells[column] if column in row.cells else unflatten(row.cells, column)


def metadata_of(row: Row, column: str, lists: Sequence[str]) -> str:
    """Return a cell as a document's metadata holds it. A list or an object is written as JSON."""
    value = value_of(row, column, lists)
    if isinstance(value, list | Mapping):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return plain_newlines(_scalar(row, column, value)).strip()


def labels_of(row: Row, column: str, lists: Sequence[str], separator: str) -> frozenset[str]:
    """Read a cell's labels.

    `lists` are those that the column lies in, such as `authors` for `authors.name`.
    """
    names = [
        _scalar(row, column, item)
        for value in (gather(row, column, lists) if lists else [row.cells.get(column)])
        for item in (value if isinstance(value, list) else [value])
    ]
    if separator:
        names = [part for name in names for part in name.split(separator)]
    return frozenset(name.strip() for name in names) - {""}


def _scalar(row: Row, column: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Mapping) and value:
        raise InvalidInput(
            f"{row.where}: {column} holds objects, where text was expected. Name one of their "
            f"fields, such as {column}.{next(iter(value))}."
        )
    if isinstance(value, list | tuple | Mapping | bytes):
        raise InvalidInput(
            f"{row.where}: {column} holds a {type(value).__name__}, where text was expected."
        )
    return str(value)
