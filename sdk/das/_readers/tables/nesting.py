"""Flattens nested records. A field has a dotted name, which may cross lists: `reviews.comments`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from das._readers.table import Row

_MAX_DEPTH = 8
#: OpenReview wraps each field as {"value": ...}, sometimes with those who may read it.
WRAPPED = ".value"
_WRAPPER_KEYS = {"value", "readers"}


@dataclass(frozen=True)
class Layout:
    """The columns of some records, and for each column in a list of objects, the lists around it."""

    columns: Sequence[str]
    lists: Mapping[str, tuple[str, ...]]


def flatten(record: Mapping[str, Any], prefix: str = "", depth: int = _MAX_DEPTH) -> dict[str, Any]:
    """Return a record's cells by dotted name. A list stays one cell."""
    cells = {}
    for key, value in record.items():
        name = prefix + key
        if not (depth and isinstance(value, dict)):
            cells[name] = value
            continue
        cells.update(flatten(value, f"{name}.", depth - 1))
        # Whatever else a wrapper holds, its value also goes by the wrapper's own name.
        if name + WRAPPED in cells:
            cells[name] = cells[name + WRAPPED]
    return cells


def unflatten(cells: Mapping[str, object], name: str) -> dict[str, Any] | None:
    """Put together again the object that `flatten` spread over the cells under `name`."""
    whole: dict[str, Any] = {}
    for column, value in cells.items():
        # A wrapper's value is there twice, and its longer name is the one that the file had.
        if column.startswith(f"{name}.") and column + WRAPPED not in cells:
            *parents, last = column.removeprefix(f"{name}.").split(".")
            inner = whole
            while parents and isinstance(inner.setdefault(parents[0], {}), dict):
                inner = inner[parents.pop(0)]
            inner[".".join([*parents, last])] = value
    return whole or None


def find_layout(records: Iterable[Mapping[str, Any]]) -> Layout:
    filled: dict[str, bool] = {}
    lists: dict[str, tuple[str, ...]] = {}

    def visit(record: Mapping[str, Any], prefix: str, around: tuple[str, ...], depth: int) -> None:
        for key, value in record.items():
            name = prefix + key
            if depth and isinstance(value, dict):
                if not _is_wrapper(value):
                    visit(value, f"{name}.", around, depth - 1)
                    continue
                value = value["value"]
            if not filled.get(name):
                filled[name] = value is not None
            if around:
                lists[name] = around
            if depth and isinstance(value, list) and dict in map(type, value):
                for item in filter(_is_object, value):
                    visit(item, f"{name}.", (*around, name), depth - 1)

    for record in records:
        visit(record, "", (), _MAX_DEPTH)
    # A null in the place of an object is no column beside that object's fields.
    parents = {name[:end] for name in filled for end, mark in enumerate(name) if mark == "."}
    return Layout([name for name in filled if filled[name] or name not in parents], lists)


def expand(row: Row, lists: Sequence[str]) -> Iterator[Row]:
    """Return a row for each object in the innermost of `lists`, with the cells of all that is around it."""
    if not lists:
        yield row
        return
    name = lists[0]
    items = row.cells.get(name)
    if not isinstance(items, list) or not items:
        # An export may write a list of one as a plain object, whose cells are in the row already.
        yield from expand(row, lists[1:])
        return
    for number, item in enumerate(items, start=1):
        own = flatten(item, f"{name}.") if _is_object(item) else {}
        inner = Row(row.place, row.number, {**row.cells, **own}, f"{row.position}/{number}")
        yield from expand(inner, lists[1:])


def gather(row: Row, column: str, lists: Sequence[str]) -> Iterator[object]:
    """Return a column's values in all the objects of `lists`, such as each name in `authors.name`."""
    return (inner.cells.get(column) for inner in expand(row, lists))


def _is_wrapper(value: Mapping[str, Any]) -> bool:
    return "value" in value and value.keys() <= _WRAPPER_KEYS and not _is_object(value["value"])


def _is_object(value: object) -> bool:
    return isinstance(value, dict)
