"""JSON Lines and JSON arrays. A nested field is a column with a dotted name."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from das._readers.columns import TEXT_NAMES, is_among
from das._readers.options import ReadOptions
from das._readers.table import Row, Table
from das._readers.text import read_text
from das.errors import InvalidInput

_MAX_DEPTH = 8
# JSON allows these four characters between values, and no other white space.
_NOT_WHITESPACE = re.compile(r"[^ \t\n\r]")


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return fields


# Not strict, so that a tab typed inside a string is a tab.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def read_json(path: Path, options: ReadOptions, skipped: Counter[str]) -> Table:
    """Either suffix may hold either layout: exports are named carelessly."""
    text = read_text(path, options.encoding)
    values = []
    position = 0
    line = 1
    while found := _NOT_WHITESPACE.search(text, position):
        start = found.start()
        line += text.count("\n", position, start)
        value, position = _parse(path, text, start, line)
        values.append((line, value))
        line += text.count("\n", start, position)
    if len(values) == 1 and (records := _records(values[0][1], options)) is not None:
        return to_table(path, "item", enumerate(records, start=1))
    return to_table(path, "line", values)


def to_table(path: Path, unit: str, records: Iterable[tuple[int, object]]) -> Table:
    rows = []
    for number, record in records:
        where = f"{path}, {unit} {number}"
        if not isinstance(record, dict):
            raise InvalidInput(
                f'{where}: expected an object, such as {{"id": "d1", "text": "..."}}.'
            )
        rows.append(Row(where, _flat(record, _MAX_DEPTH)))
    keys = dict.fromkeys(key for row in rows for key in row.cells)
    filled = {key for row in rows for key, value in row.cells.items() if value is not None}
    # A null in the place of an object is no column beside that object's fields.
    hollow = {
        key for key in keys.keys() - filled if any(other.startswith(f"{key}.") for other in keys)
    }
    return Table(str(path), [key for key in keys if key not in hollow], rows)


def _parse(path: Path, text: str, start: int, line: int) -> tuple[object, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # A record that is cut short is only noticed in the next one.
        where = (
            f"line {line}"
            if text[start] == "{" and error.lineno == line + 1
            else f"line {error.lineno}"
        )
        raise InvalidInput(f"{path}, {where}: not valid JSON ({error.msg}).") from None
    except _RepeatedKey as error:
        raise InvalidInput(f"{path}, line {line}: an object has the key {error} twice.") from None
    except (RecursionError, ValueError):
        raise InvalidInput(f"{path}, line {line}: JSON too deep, or a number too long.") from None


def _records(value: object, options: ReadOptions) -> list[object] | None:
    """An array, or the one array of objects in a wrapper such as {"reviews": [...]}."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    names = options.text_fields or TEXT_NAMES
    if any(
        isinstance(item, str) and is_among(key, names)
        for key, item in _flat(value, _MAX_DEPTH).items()
    ):
        return None
    lists = [
        item
        for item in value.values()
        if item and isinstance(item, list) and isinstance(item[0], dict)
    ]
    return lists[0] if len(lists) == 1 else None


def _flat(record: dict[str, Any], depth: int) -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if depth and isinstance(value, dict):
            flat.update({f"{key}.{name}": item for name, item in _flat(value, depth - 1).items()})
        else:
            flat[key] = value
    return flat
