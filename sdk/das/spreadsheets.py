"""CSV files in which users' text stays text.

An apostrophe keeps a spreadsheet from running a cell as a formula. `to_csv` guards the start of each
cell. `to_excel_csv` is for files of other people's prose, and also guards places inside a cell.
"""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | float | None

#: Excel reads a CSV file as UTF-8 only where it starts with this.
BYTE_ORDER_MARK = "\ufeff"

_FORMULA_STARTS = "=+-@＝＋－＠"  # noqa: RUF001

# Where the list separator is a semicolon, Excel ignores the quotes around a cell that follows a
# comma. A semicolon or a line break inside that cell then starts another, as a tab does on import.
_CELL_START = r"(\A|[;\t\r\n])((?:[^\S\t\r\n]|[\"\0])*+)"
# Apostrophes that stood there already get one more, so that the guard can be undone.
_FORMULA = rf"(?='*+[{re.escape(_FORMULA_STARTS)}])"
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARDED = re.compile(f"{_CELL_START}'{_FORMULA}")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?")


def to_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """Write rows as CSV, with an apostrophe before each cell that starts like a formula."""
    return _write([_guard_start(cell) for cell in row] for row in rows)


def from_cell(cell: str) -> str:
    """Give back the text that `to_csv` was given."""
    return cell.removeprefix("'")


def to_excel_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """Write rows as CSV that Excel reads as UTF-8, and that holds no formula however it is split."""
    guarded = ([to_excel_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
    return BYTE_ORDER_MARK + _write(guarded)


def to_excel_cell(text: str) -> str:
    """Put an apostrophe wherever a formula could start. A negative number needs none."""
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _UNGUARDED.sub(r"\1\2'", text)


def from_excel_cell(cell: str) -> str:
    """Give back the text that `to_excel_csv` was given."""
    return _GUARDED.sub(r"\1\2", cell)


def _guard_start(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith((*_FORMULA_STARTS, "'")):
        return f"'{cell}"
    return cell


def _write(rows: Iterable[Sequence[Cell]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()
