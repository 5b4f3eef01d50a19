"""Finds the table in a grid of cells, which may have a title above it and empty rows in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from das._readers.options import ReadOptions
from das._readers.table import Row, Table
from das._readers.tables.headers import judge_header
from das._readers.tables.names import AUTHOR_NAMES, ID_NAMES, TEXT_NAMES, is_among, key

#: A row's number in its file, and its cells.
Line = tuple[int, Sequence[object]]

HEADER_SEARCH_ROWS = 30
_KEYS = (*ID_NAMES, *AUTHOR_NAMES)
_IMPORT_ID = re.compile(r"""\s*\{\s*["'“]ImportId["'”]\s*:""")
# What Qualtrics and SurveyMonkey write in the row under their header.
_SURVEY_CAPTIONS = ("Response ID", "Open-Ended Response")


def width(cells: Sequence[object]) -> int:
    return sum(bool(str(cell).strip()) for cell in cells)


def find_header(lines: Sequence[Line], options: ReadOptions) -> int | None:
    """Return the first row that names a text column, unless it is a title or a row of data."""
    rows = [cells for _, cells in lines[:HEADER_SEARCH_ROWS]]
    naming = [
        index
        for index, cells in enumerate(rows)
        if _count(cells, options.text_fields or TEXT_NAMES)
    ]
    if not naming:
        return None
    header = naming[0]
    for index in naming:
        # A title such as "Review, 2024" is narrower than the header, and has fewer usual names.
        title = rows[header]
        later = rows[index]
        if width(later) > width(title) and (
            width(title) == 1 or _count(later, _KEYS) > _count(title, _KEYS)
        ):
            header = index
    # A cell may just say "comment", under a header whose own name for the text is unusual.
    above = (cells for cells in rows[:header] if width(cells) >= width(rows[header]))
    is_data = not _count(rows[header], _KEYS) and any(
        width(c) > 2 or _count(c, _KEYS) for c in above
    )
    return None if is_data and not options.text_fields else header


def _count(cells: Sequence[object], names: Sequence[str]) -> int:
    return sum(
        isinstance(cell, str) and len(cell) < 1000 and is_among(cell, names) for cell in cells
    )


def header_or_guess(lines: Sequence[Line], options: ReadOptions) -> int:
    """Find the header, or else the widest row, whose names go into the error that asks for one."""
    if (found := find_header(lines, options)) is not None:
        return found
    rows = [cells for _, cells in lines[:HEADER_SEARCH_ROWS]]
    widths = list(map(width, rows))
    widest = widths.index(max(widths))
    # A header may leave a column unnamed, and is then narrower than the rows under it.
    above = (index for index in range(widest) if widths[index] > 1)
    if judge_header(rows[widest], rows[widest + 1 :]) == "header":
        return widest
    return max(
        (n for n in above if judge_header(rows[n], rows[n + 1 :]) == "header"), default=widest
    )


def to_table(
    name: str, unit: str, lines: Iterator[Line], header: int, skipped: Counter[str]
) -> Table:
    """Make a table of lines. `lines` has no empty rows. `unit` is what the format calls a row."""
    _, names = next(islice(lines, header, None))
    columns = [str(cell).strip() for cell in names]
    place = f"{name}, {unit}"
    skipped["row above the header"] += header
    opening = list(islice(lines, 2))
    extra = _survey_rows(columns, [cells for _, cells in opening])
    skipped["survey's header row"] += extra

    def rows() -> Iterator[Row]:
        repeats = 0
        for number, cells in chain(opening[extra:], lines):
            if len(columns) > 1 and cells == names:
                repeats += 1
            else:
                yield Row(place, number, dict(zip(columns, cells, strict=False)))
        skipped["repeated header"] += repeats

    return Table(name, columns, rows())


def _survey_rows(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> int:
    """Count how many of the two rows under a header are more of it: the questions, and import ids."""
    for count, cells in enumerate(rows, start=1):
        if any(isinstance(cell, str) and _IMPORT_ID.match(cell) for cell in cells):
            return count
    if not rows:
        return 0
    captions = [str(cell).strip()[:200] for cell in rows[0]]
    if captions == list(columns):
        return 0
    # "Start Date" under StartDate.
    echoes = sum(bool(a) and key(a) == key(b) for a, b in zip(columns, captions, strict=False))
    return int(echoes > 1 or _count(captions, _SURVEY_CAPTIONS) > 0)
