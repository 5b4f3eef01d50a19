"""Refuses a small workbook that would take gigabytes to load.

The library lays a sheet out as a full grid, with a copy of a string for each cell that shows it.
Where memory runs out it ends the process, so the size must be known beforehand.
"""

import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from das._readers.documents.archives import blocks_of, open_archive, related_parts
from das._readers.files import expands_too_far, naming_damage, over_expansion
from das._readers.tables import xlsb
from das._readers.tables.sheet_layout import column_number, is_old_excel, main_part
from das.errors import InvalidInput

_MAX_SPARSE_CELLS = 10_000_000
# What a cell takes in memory, beside its text.
_CELL_BYTES = 100
# The groups are the column, the row, and the number of a shared string.
_EXCEL_CELL = re.compile(
    rb'<(?:\w{1,9}:)?c r="([A-Z]{1,3})(\d{1,7})"'
    rb'(?:[^<>/]{0,99} t="s"[^<>/]{0,99}><(?:\w{1,9}:)?v>(\d{1,9})|[^<>/]{0,200}>)'
)
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)[ >/]")
_REPEATS = re.compile(rb'[^<>]{0,500}?-repeated="(\d{1,12})"')


@dataclass
class _Extent:
    """A sheet's last filled row and column, the cells stored, and the bytes that their copies take."""

    rows: int = 0
    columns: int = 0
    stored: int = 0
    copied_bytes: int = 0


def check_workbook(data: bytes, where: str) -> None:
    # The sheets of .xls are small.
    if is_old_excel(data):
        return
    with open_archive(data, where) as archive, naming_damage(where, "a workbook"):
        book = main_part(archive)
        extents = list(
            _binary_extents(archive, book) if book.endswith(".bin") else _extents(archive)
        )
    if expands_too_far(sum(extent.copied_bytes for extent in extents), len(data)):
        raise over_expansion(where, "Save its texts as .csv.")
    for extent in extents:
        if extent.rows * extent.columns > max(_MAX_SPARSE_CELLS, 20 * extent.stored):
            raise InvalidInput(
                f"{where}: a nearly empty sheet reaches to row {extent.rows:,} and column "
                f"{extent.columns:,}, over the limit of {_MAX_SPARSE_CELLS:,} cells. Clear its "
                "stray cells, or save it as CSV."
            )


def _extents(archive: zipfile.ZipFile) -> Iterator[_Extent]:
    shared = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    strings = re.split(rb"<(?:\w{1,9}:)?si[ />]", archive.read(shared[0]))[1:] if shared else []
    lengths = list(map(len, strings))
    del strings
    for part in archive.infolist():
        if part.filename == "content.xml":
            yield from _open_document_sheets(archive.read(part))
        elif part.filename not in shared:
            yield _excel_sheet(blocks_of(archive, part), lengths)


def _excel_sheet(blocks: Iterator[bytes], lengths: list[int]) -> _Extent:
    extent = _Extent()
    letters: set[bytes] = set()
    for block in blocks:
        if cells := _EXCEL_CELL.findall(block):
            extent.stored += len(cells)
            extent.rows = max(extent.rows, int(cells[-1][1]))
            letters.update(column for column, _, _ in cells)
            numbers = (int(number) for _, _, number in cells if number)
            extent.copied_bytes += sum(lengths[n] for n in numbers if n < len(lengths))
    extent.columns = max((column_number(column.decode()) for column in letters), default=0)
    return extent


def _binary_extents(archive: zipfile.ZipFile, book: str) -> Iterator[_Extent]:
    shared = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.bin")]
    strings = xlsb.records(archive.read(shared[0]) if shared else b"")
    lengths = [len(record) for kind, record in strings if kind == xlsb.SHARED_STRING]
    for sheet in related_parts(archive, book, "sheet").values():
        yield _binary_sheet(archive.read(sheet), lengths)


def _binary_sheet(part: bytes, lengths: list[int]) -> _Extent:
    extent = _Extent()
    row = 0
    for kind, record in xlsb.records(part):
        if kind == xlsb.ROW:
            (row,) = struct.unpack_from("<I", record)
        elif kind in xlsb.FILLED_CELLS:
            (column,) = struct.unpack_from("<I", record)
            extent.stored += 1
            extent.rows = max(extent.rows, row + 1)
            extent.columns = max(extent.columns, column + 1)
            if kind == xlsb.SHARED_CELL:
                (number,) = struct.unpack_from("<I", record, 8)
                extent.copied_bytes += lengths[number]
    return extent


def _open_document_sheets(content: bytes) -> list[_Extent]:
    """Measure an .ods file's sheets. It writes equal rows and cells once, with their count."""
    sheets = [_Extent()]
    row = 0
    row_repeats = 1
    column = 0
    for tag in _OPEN_DOCUMENT_TAG.finditer(content):
        repeated = _REPEATS.match(content, tag.end(1))
        repeats = int(repeated[1]) if repeated else 1
        if tag[1] == b"table":
            sheets.append(_Extent())
            row = 0
        elif tag[1] == b"table-row":
            row += repeats
            row_repeats = repeats
            column = 0
        else:
            column += repeats
            if b"value-type=" in content[tag.end() : content.find(b">", tag.end(1))]:
                sheet = sheets[-1]
                sheet.rows = row
                sheet.columns = max(sheet.columns, column)
                sheet.stored += 1
                if copies := repeats * row_repeats - 1:
                    size = content.find(b"</table:", tag.end()) - tag.end()
                    sheet.copied_bytes += copies * max(size, _CELL_BYTES)
    return sheets
