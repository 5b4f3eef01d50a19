"""Reads JSON Lines and JSON arrays. A nested field is a column with a dotted name."""

from collections.abc import Callable, Iterable, Iterator
from operator import length_hint
from pathlib import Path
from typing import Any, TextIO

from das._readers.chats.json_exports import read_export
from das._readers.files import over_limit
from das._readers.ledger import too_many_rows
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import NoTextColumn, Row, Table, locate, read_to_end
from das._readers.tables.json_values import JsonCursor
from das._readers.tables.names import TEXT_NAMES, is_among, key
from das._readers.tables.nesting import find_layout, flatten
from das._readers.text import Encoding, open_text
from das.limits import MAX_CORPUS_DOCUMENTS, MAX_DOCUMENT_BYTES

# In characters or in items.
_LONG_CELL = 100_000
#: A file's records, each with its number.
Records = Iterator[tuple[int, object]]


def read_json(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    """Either suffix may hold either layout: exports are named carelessly."""
    with open_text(path, Encoding(options.encoding, tally.encodings)) as file:
        if chat := read_export(path, file, options.sender, tally):
            yield chat
        elif JsonCursor(path, file).peek() == "[":
            yield _table(path, options, "item", lambda: _array(path, file))
        elif (name := _wrapped_array(path, file, options)) is not None:
            yield _table(path, options, "item", lambda: _items_of(name, JsonCursor(path, file)))
        else:
            yield _table(path, options, "line", lambda: JsonCursor(path, file).values())


def _table(path: Path, options: ReadOptions, unit: str, read: Callable[[], Records]) -> Table:
    """Make a table of records. `read` is called twice, since even the last may bring a new column."""
    place = f"{path}, {unit}"
    layout = find_layout(_within_limit(place, _objects(place, read()), options))
    rows = (Row(place, number, flatten(record)) for number, record in _objects(place, read()))
    return Table(str(path), layout.columns, rows, lists=layout.lists)


def _objects(place: str, records: Records) -> Iterator[tuple[int, dict[str, Any]]]:
    for earlier, (number, record) in enumerate(records):
        if not isinstance(record, dict):
            # Broken JSON often begins like a sound value, so a fault in the syntax is named first.
            read_to_end(records)
            is_prose = isinstance(record, str) and record.count(" ") > 5
            raise _not_an_object(locate(place, number), may_hold_texts=bool(earlier) or is_prose)
        if earlier >= MAX_CORPUS_DOCUMENTS:
            raise too_many_rows(locate(place, number))
        yield number, record


def _within_limit(
    place: str, records: Iterable[tuple[int, dict[str, Any]]], options: ReadOptions
) -> Iterator[dict[str, Any]]:
    """Refuse a text that is plainly too long at first sight, since a huge record is slow to go through."""
    for number, record in records:
        if max(map(length_hint, record.values()), default=0) > _LONG_CELL:
            usual = [name for name in record if is_among(name, TEXT_NAMES)]
            names = options.text_fields or (usual if len(usual) == 1 else TEXT_NAMES[:1])
            for cell in (cell for name, cell in record.items() if is_among(name, names)):
                is_joined = isinstance(cell, list) and _is_text(cell) and not options.split_lists
                size = sum(map(length_hint, cell)) if is_joined else 0
                if (len(cell.rstrip()) if isinstance(cell, str) else size) > MAX_DOCUMENT_BYTES:
                    raise over_limit(locate(place, number), MAX_DOCUMENT_BYTES, "a text")
        yield record


def _array(path: Path, file: TextIO) -> Records:
    cursor = JsonCursor(path, file)
    cursor.peek()
    line = cursor.line
    yield from enumerate(cursor.items(), start=1)
    if cursor.peek():
        # With more values after it, the array is the first record of JSON Lines.
        read_to_end(cursor.values())
        raise _not_an_object(f"{path}, line {line}", may_hold_texts=True)


def _items_of(name: str, cursor: JsonCursor) -> Records:
    return enumerate((item for _, item in cursor.items_in([name])), start=1)


def _wrapped_array(path: Path, file: TextIO, options: ReadOptions) -> str | None:
    """Return the key of the one array of objects in a file that is a wrapper, such as {"reviews": [...]}."""
    cursor = JsonCursor(path, file)
    if cursor.peek() != "{":
        return None
    names = options.text_fields or TEXT_NAMES
    wrapper = {}
    for name, item in cursor.outline():
        # A record that has a text is no wrapper, and may be long to read on.
        if any(_is_text(v) and is_among(k, names) for k, v in flatten({name: item}).items()):
            return None
        wrapper[name] = item
    if cursor.peek():
        return None
    lists = [
        name
        for name, item in wrapper.items()
        if item and isinstance(item, list) and isinstance(item[0], dict)
    ]
    if len(lists) != 1:
        return None
    # A path that starts with the array's own name is one from the outside.
    is_crossed = any(key(name).startswith(f"{key(lists[0])}.") for name in options.text_fields)
    return None if is_crossed else lists[0]


def _is_text(value: object) -> bool:
    return isinstance(value[0] if value and isinstance(value, list) else value, str)


def _not_an_object(where: str, *, may_hold_texts: bool) -> NoTextColumn:
    return NoTextColumn(
        f'{where}: expected an object, such as {{"id": "d1", "text": "..."}}.',
        may_hold_texts=may_hold_texts,
    )
