"""Finds the table in a grid of cells, which may have a title above it and empty rows in it."""

from collections import Counter
from collections.abc import Sequence

from das._readers.columns import TEXT_NAMES, is_among
from das._readers.options import ReadOptions
from das._readers.table import Row, Table

#: A row's number in its file, and its cells.
Line = tuple[int, Sequence[object]]

HEADER_SEARCH_ROWS = 30


def width(cells: Sequence[object]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def find_header(lines: Sequence[Line], options: ReadOptions) -> int | None:
    """The first row that names a text column. A title such as "Review" yields to a wider one."""
    names = options.text_fields or TEXT_NAMES
    naming = [
        index
        for index, (_, cells) in enumerate(lines[:HEADER_SEARCH_ROWS])
        if any(
            isinstance(cell, str) and len(cell) < 1000 and is_among(cell, names) for cell in cells
        )
    ]
    return min(naming, key=lambda index: width(lines[index][1]) == 1, default=None)


def header_or_guess(lines: Sequence[Line], options: ReadOptions) -> int:
    """Without a text column, the widest row: its names go into the message that asks for one."""
    found = find_header(lines, options)
    widths = [width(cells) for _, cells in lines[:HEADER_SEARCH_ROWS]]
    return widths.index(max(widths)) if found is None else found


def to_table(
    name: str, unit: str, lines: Sequence[Line], header: int, skipped: Counter[str]
) -> Table:
    """`lines` has no empty rows. `unit` is what the format calls a row."""
    columns = [str(cell).strip() for cell in lines[header][1]]
    body = [
        line for line in lines[header + 1 :] if len(columns) == 1 or line[1] != lines[header][1]
    ]
    skipped["row above the header"] += header
    skipped["repeated header"] += len(lines) - header - 1 - len(body)
    rows = [
        Row(f"{name}, {unit} {number}", dict(zip(columns, cells, strict=False)))
        for number, cells in body
    ]
    return Table(name, columns, rows)
