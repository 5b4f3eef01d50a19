"""CSV files in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

Cell = str | float | None

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001


def to_csv(rows: Iterable[Sequence[Cell]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([_as_text(cell) for cell in row] for row in rows)
    return out.getvalue()


def from_cell(cell: str) -> str:
    """The text that `to_csv` was given."""
    return cell.removeprefix("'")


def _as_text(cell: Cell) -> Cell:
    """An apostrophe keeps a spreadsheet from running a cell. One that had one gets a second."""
    if isinstance(cell, str) and cell.lstrip().startswith((*_FORMULA_STARTS, "'")):
        return f"'{cell}"
    return cell
