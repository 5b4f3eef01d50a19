"""Reads Excel and OpenDocument workbooks as their user sees them."""

import io
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from das._readers.files import naming_damage, read_bytes
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Table
from das._readers.tables.grid import find_header, header_or_guess, to_table, width
from das._readers.tables.names import ID_NAMES, TEXT_NAMES, is_among
from das.errors import InvalidInput

if TYPE_CHECKING:
    from das._readers.tables.sheet_layout import Merge, SheetLayout

#: The rows that hold anything, each with its number.
_Lines = list[tuple[int, list[object]]]


def read_workbook(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    # Imported late, so that the other formats do not wait for them to load.
    import python_calamine as calamine

    from das._readers.tables.sheet_layout import is_old_excel, read_layout
    from das._readers.tables.sheet_limits import check_workbook

    data = read_bytes(path)
    check_workbook(data, str(path))
    with naming_damage(str(path), "a workbook"):
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        # A chart's sheet has no cells of its own.
        listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        shown = [
            sheet.name
            for sheet in listed
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            or sheet.name.casefold() == options.sheet.casefold()
        ]
        # The other formats' merges are read with their hidden rows, in one pass.
        merges = is_old_excel(data)
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in shown}
        grids = {name: lines for name, sheet in sheets.items() if (lines := _lines(sheet))}
    tally.skipped["hidden sheet"] += len(listed) - len(shown)
    if not grids:
        yield Table(str(path), [], [])
        return
    name = _choose_sheet(path, grids, options)
    tally.skipped["other sheet"] += len(grids) - 1
    header = header_or_guess(grids[name], options)
    layout = read_layout(data, sheets[name], str(path))
    lines = _as_seen(grids[name], header, layout, options, tally)
    table = to_table(f"{path}, sheet {name}", "row", iter(lines), header, tally.skipped)
    yield replace(table, cell_types="sheet")


def _lines(sheet: Any) -> _Lines:
    rows = enumerate(sheet.to_python(skip_empty_area=False), start=1)
    return [(number, cells) for number, cells in rows if width(cells)]


def _choose_sheet(path: Path, grids: dict[str, _Lines], options: ReadOptions) -> str:
    if options.sheet:
        names = [name for name in grids if name.casefold() == options.sheet.casefold()]
    else:
        names = [name for name, lines in grids.items() if find_header(lines, options) is not None]
        names = names or list(grids)[:1]
    if len(names) != 1:
        raise InvalidInput(
            f"{path}: choose one of the sheets {', '.join(names or grids)} with --sheet."
        )
    return names[0]


def _as_seen(
    lines: _Lines, header: int, layout: "SheetLayout", options: ReadOptions, tally: Tally
) -> _Lines:
    """Give each row the merged cells beside it, and leave out what is hidden under the header."""
    names = lines[header][1]
    body = lines[header + 1 :]
    named = [*options.text_fields, options.author_field, *options.metadata_fields]
    # A merged text is one text, and a merged id cannot be the id of several.
    single = [*(options.text_fields or TEXT_NAMES)]
    single += [name for name in (options.id_field, *ID_NAMES) if name and not is_among(name, named)]
    shared = {index for index, name in enumerate(names) if not is_among(str(name), single)}
    _spread(body, [merge for merge in layout.merges if merge.column in shared])

    # Hidden labels are read, since a steward hides them from others. A hidden text must be named.
    for index in _places(range(len(names)), layout.hidden_columns):
        if is_among(str(names[index]), TEXT_NAMES) and not is_among(str(names[index]), named):
            names[index] = ""
            tally.skipped["hidden column"] += 1
    hidden = _places([number for number, _ in body], layout.hidden_rows)
    tally.skipped["hidden row"] += len(hidden)
    return lines[: header + 1] + [line for index, line in enumerate(body) if index not in hidden]


def _spread(lines: _Lines, merges: Collection["Merge"]) -> None:
    """Copy each merged cell's value to the rows under its first."""
    numbers = [number for number, _ in lines]
    #: By column, the last row that was filled. Merges that overlap fill no row twice.
    filled: dict[int, int] = {}
    for first, last, column in sorted(merges):
        top = bisect_left(numbers, first)
        if numbers[top : top + 1] == [first] and first > filled.get(column, 0):
            filled[column] = last
            for _, cells in lines[top + 1 : bisect_left(numbers, last + 1)]:
                cells[column] = lines[top][1][column]


def _places(numbers: Sequence[int], ranges: Collection[range]) -> set[int]:
    """Return the indexes of those sorted numbers that lie in any of the ranges."""
    found: set[int] = set()
    end = 0
    for span in sorted(ranges, key=lambda span: span.start):
        start = max(end, bisect_left(numbers, span.start))
        end = max(end, bisect_left(numbers, span.stop))
        found.update(range(start, end))
    return found
