"""Reads Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from das._readers.files import read_bytes
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Table
from das._readers.tables.grid import Line, find_header, header_or_guess, to_table, width
from das.errors import InvalidInput


def read_workbook(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    sheets = _sheets(path)
    if not sheets:
        yield Table(str(path), [], [])
        return
    if options.sheet:
        names = [name for name in sheets if name.casefold() == options.sheet.casefold()]
    else:
        names = [name for name, lines in sheets.items() if find_header(lines, options) is not None]
        names = names or list(sheets)[:1]
    if len(names) != 1:
        raise InvalidInput(
            f"{path}: choose one of the sheets {', '.join(names or sheets)} with --sheet."
        )
    lines = sheets[names[0]]
    tally.skipped["other sheet"] += len(sheets) - 1
    header = header_or_guess(lines, options)
    table = to_table(f"{path}, sheet {names[0]}", "row", iter(lines), header, tally.skipped)
    yield replace(table, cell_types="sheet")


def _sheets(path: Path) -> dict[str, list[Line]]:
    # Imported late, so that the other formats do not wait for them to load.
    import python_calamine as calamine

    from das._readers.tables.sheet_limits import check_workbook

    data = read_bytes(path)
    check_workbook(data, str(path))
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except calamine.CalamineError:
        raise InvalidInput(
            f"{path}: not a workbook, or one that is damaged or has a password."
        ) from None
    sheets: dict[str, list[Line]] = {
        name: [(number, cells) for number, cells in enumerate(grid, start=1) if width(cells)]
        for name, grid in grids.items()
    }
    return {name: lines for name, lines in sheets.items() if lines}
