"""JSON Lines and JSON arrays. A nested field is a column with a dotted name."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from das._readers.columns import TEXT_NAMES, is_among
from das._readers.json_values import JsonCursor
from das._readers.options import ReadOptions
from das._readers.table import Row, Table, locate, read_to_end
from das._readers.text import open_text
from das.errors import InvalidInput

#: A file's records, each with its number.
Records = Iterator[tuple[int, object]]

_MAX_DEPTH = 8


def read_json(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[Table]:
    """Either suffix may hold either layout: exports are named carelessly."""
    with open_text(path, options.encoding) as file:
        if JsonCursor(path, file).peek() == "[":
            yield to_table(path, "item", lambda: _array(path, file))
        elif (records := _wrapped_array(path, file, options)) is not None:
            yield to_table(path, "item", lambda: enumerate(records, start=1))
        else:
            yield to_table(path, "line", lambda: JsonCursor(path, file).values())


def to_table(path: Path, unit: str, read: Callable[[], Records]) -> Table:
    """`read` is called twice, since even the last record may bring a new column."""
    place = f"{path}, {unit}"
    columns = _columns(_rows(place, read()))
    return Table(str(path), columns, _rows(place, read()))


def _rows(place: str, records: Records) -> Iterator[Row]:
    for number, record in records:
        if not isinstance(record, dict):
            # Broken JSON often begins like a sound value, so a fault in the syntax is named first.
            read_to_end(records)
            raise _not_an_object(locate(place, number))
        yield Row(place, number, _flat(record, _MAX_DEPTH))


def _columns(rows: Iterator[Row]) -> list[str]:
    filled: dict[str, bool] = {}
    for row in rows:
        for key, value in row.cells.items():
            filled[key] = filled.get(key, False) or value is not None
    # A null in the place of an object is no column beside that object's fields.
    return [
        key
        for key in filled
        if filled[key] or not any(other.startswith(f"{key}.") for other in filled)
    ]


def _array(path: Path, file: TextIO) -> Records:
    cursor = JsonCursor(path, file)
    cursor.peek()
    line = cursor.line
    yield from enumerate(cursor.items(), start=1)
    if cursor.peek():
        # With more values after it, the array is the first record of JSON Lines.
        read_to_end(cursor.values())
        raise _not_an_object(f"{path}, line {line}")


def _wrapped_array(path: Path, file: TextIO, options: ReadOptions) -> list[object] | None:
    """The one array of objects in a file that is a wrapper, such as {"reviews": [...]}."""
    values = [value for _, value in islice(JsonCursor(path, file).values(), 2)]
    if len(values) != 1 or not isinstance(values[0], dict):
        return None
    wrapper = values[0]
    names = options.text_fields or TEXT_NAMES
    if any(
        isinstance(item, str) and is_among(key, names)
        for key, item in _flat(wrapper, _MAX_DEPTH).items()
    ):
        return None
    lists = [
        item
        for item in wrapper.values()
        if item and isinstance(item, list) and isinstance(item[0], dict)
    ]
    return lists[0] if len(lists) == 1 else None


def _not_an_object(where: str) -> InvalidInput:
    return InvalidInput(f'{where}: expected an object, such as {{"id": "d1", "text": "..."}}.')


def _flat(record: dict[str, Any], depth: int) -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if depth and isinstance(value, dict):
            flat.update({f"{key}.{name}": item for name, item in _flat(value, depth - 1).items()})
        else:
            flat[key] = value
    return flat
