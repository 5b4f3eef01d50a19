"""Writes a release as an Excel workbook, in which text is never a formula or a link."""

import io
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from das._release_files.table import ReleaseTable, as_json, as_text
from das.errors import InvalidInput

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
# Excel rounds a number to 15 digits, and counts a 29th of February 1900 that never was.
_EXACT_INTEGERS = 10**15
_FIRST_YEAR = 1901
_OTHER_FORMATS = "Write the release as .jsonl, .csv or .parquet."


def check_fits_sheet(table: ReleaseTable) -> None:
    """Refuse a table that Excel would cut."""
    if len(table.rows) >= MAX_ROWS or len(table.columns) > MAX_COLUMNS:
        raise InvalidInput(
            f"An Excel sheet holds {MAX_ROWS - 1:,} rows under a header of {MAX_COLUMNS:,} columns, "
            f"and this table has {len(table.rows):,} and {len(table.columns):,}. {_OTHER_FORMATS}"
        )
    for index, name in enumerate(table.columns):
        longest = max((_length(row[index]) for row in table.rows), default=0)
        if max(longest, _length(name)) > MAX_CELL_CHARACTERS:
            raise InvalidInput(
                f"An Excel cell holds {MAX_CELL_CHARACTERS:,} characters, and the column "
                f"{name[:40]!r} needs {max(longest, _length(name)):,}. {_OTHER_FORMATS}"
            )


def to_xlsx(table: ReleaseTable) -> bytes:
    # Imported late, so that the other formats do not wait for it to load.
    import xlsxwriter  # type: ignore[import-untyped, unused-ignore]

    check_fits_sheet(table)
    out = io.BytesIO()
    # Otherwise the texts would pass through files in the system's temporary folder.
    with xlsxwriter.Workbook(out, {"in_memory": True, "use_zip64": True}) as book:
        formats = {
            # Without the text format, a cell that is edited and confirmed could become a formula.
            "text": book.add_format({"num_format": "@"}),
            "date": book.add_format({"num_format": "yyyy-mm-dd"}),
            "time": book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet = book.add_worksheet("release")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(table.columns) - 1, 20)
        for row, values in enumerate([table.columns, *table.rows]):
            for column, value in enumerate(values):
                _write_cell(sheet, (row, column), value, formats)
    return out.getvalue()


def _write_cell(
    sheet: Any, place: tuple[int, int], value: object, formats: Mapping[str, Any]
) -> None:
    """Write a value in its own type, or as text where Excel's type would change it."""
    plain = as_json(value)
    if isinstance(value, date) and value.year >= _FIRST_YEAR and not getattr(value, "tzinfo", None):
        sheet.write_datetime(
            *place, value, formats["time" if isinstance(value, datetime) else "date"]
        )
    elif isinstance(plain, bool):
        sheet.write_boolean(*place, plain)
    elif isinstance(plain, float) or (isinstance(plain, int) and abs(plain) < _EXACT_INTEGERS):
        sheet.write_number(*place, plain)
    elif (text := as_text(value)) and text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own XML. In pieces, it is escaped like any other.
        sheet.write_rich_string(*place, text[0], text[1], text[2:], formats["text"])
    elif text:
        sheet.write_string(*place, text, formats["text"])


def _length(value: object) -> int:
    """Count characters as Excel does, where an emoji is two."""
    return len((as_text(value) or "").encode("utf-16-le")) // 2
