"""Finds what a sheet hides and which cells it merges, from the parts of its workbook."""

import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any, NamedTuple
from xml.etree import ElementTree

from das._readers.documents.archives import open_archive, related_parts
from das._readers.files import naming_damage
from das._readers.tables import xlsb
from das.errors import InvalidInput

_EXCEL_TAG = re.compile(rb"<(?:\w{1,9}:)?(row|col|mergeCell)\b([^<>]*)>")
_OPEN_DOCUMENT_TAG = re.compile(
    rb"<table:(table|table-row|table-column|(?:covered-)?table-cell)([ /][^<>]*)?>"
)
_ATTRIBUTE = re.compile(rb"""([\w-]{1,40})\s*=\s*(["'])(.*?)\2""")
_RANGE = re.compile(r"([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)")
# The ROW record of .xls, up to its flags. The flag 0x20 hides the row.
_OLD_ROW = re.compile(rb"\x08\x02\x10\x00.{12}(.)\x01", re.DOTALL)


class Merge(NamedTuple):
    """A cell that is merged downward: its column, counted from zero, and its rows, from one."""

    first: int
    last: int
    column: int


@dataclass
class SheetLayout:
    """What a sheet hides and merges. Rows count from one, and columns from zero."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)


def is_old_excel(data: bytes) -> bool:
    """Say whether a workbook is an .xls file. Every other kind is a zip file."""
    return not data.startswith(b"PK")


def read_layout(data: bytes, sheet: Any, where: str) -> SheetLayout:
    """Read the layout of one of the library's sheets, from the bytes of its workbook."""
    if is_old_excel(data):
        return _old_excel_layout(data, sheet, where)
    with open_archive(data, where) as archive, naming_damage(where, "a workbook"):
        if "content.xml" in archive.namelist():
            return _open_document_layout(archive.read("content.xml"), sheet.name)
        book = main_part(archive)
        is_binary = book.endswith(".bin")
        links = dict((_binary_ids if is_binary else _excel_ids)(archive.read(book)))
        part = archive.read(related_parts(archive, book, "sheet")[links[sheet.name]])
        return _binary_layout(part) if is_binary else _excel_layout(part)


def main_part(archive: zipfile.ZipFile) -> str:
    """Return the name of the part that lists an Excel workbook's sheets."""
    return next(iter(related_parts(archive, "", "officeDocument").values()), "xl/workbook.xml")


def _excel_ids(book: bytes) -> Iterator[tuple[str, str]]:
    for sheet in ElementTree.fromstring(book).iterfind("{*}sheets/{*}sheet"):
        yield sheet.attrib["name"], next(v for k, v in sheet.items() if k.endswith("}id"))


def _excel_layout(part: bytes) -> SheetLayout:
    layout = SheetLayout()
    row = 0
    for kind, tag in _tags(_EXCEL_TAG, part):
        is_hidden = tag.get("hidden") in ("1", "true") or tag.get("ht") == "0"
        if kind == b"row":
            row = int(tag.get("r", row + 1))
            if is_hidden:
                layout.hidden_rows.append(range(row, row + 1))
        elif is_hidden:
            layout.hidden_columns.append(range(int(tag["min"]) - 1, int(tag["max"])))
        elif cells := _RANGE.fullmatch(tag.get("ref", "")):
            layout.merges.append(Merge(int(cells[2]), int(cells[3]), column_number(cells[1]) - 1))
    return layout


def column_number(letters: str) -> int:
    """Count a column's place from its letters: A is 1, and AA is 27."""
    return sum(26**place * (ord(one) - ord("A") + 1) for place, one in enumerate(letters[::-1]))


def _open_document_layout(content: bytes, name: str) -> SheetLayout:
    layout = SheetLayout()
    is_wanted = False
    rows = columns = range(0)
    cell = 0
    for kind, tag in _tags(_OPEN_DOCUMENT_TAG, content):
        repeats = int(tag.get("number-rows-repeated") or tag.get("number-columns-repeated") or 1)
        is_hidden = tag.get("visibility", "visible") != "visible"
        if kind == b"table":
            is_wanted = unescape(tag.get("name", "")) == name
            rows, columns = range(1), range(0)
        elif not is_wanted:
            continue
        elif kind == b"table-column":
            columns = range(columns.stop, columns.stop + repeats)
            layout.hidden_columns += [columns] * is_hidden
        elif kind == b"table-row":
            rows = range(rows.stop, rows.stop + repeats)
            layout.hidden_rows += [rows] * is_hidden
            cell = 0
        else:
            if spanned := int(tag.get("number-rows-spanned", 0)):
                layout.merges.append(Merge(rows.start, rows.start + spanned - 1, cell))
            cell += repeats
    return layout


def _tags(pattern: re.Pattern[bytes], xml: bytes) -> Iterable[tuple[bytes, dict[str, str]]]:
    """Yield each tag's name, and its attributes without their prefixes."""
    for tag in pattern.finditer(xml):
        attributes = _ATTRIBUTE.findall(tag[2] or b"")
        yield tag[1], {name.decode(): value.decode() for name, _, value in attributes}


def _binary_ids(book: bytes) -> Iterator[tuple[str, str]]:
    for kind, record in xlsb.records(book):
        if kind == xlsb.SHEET:
            # After two numbers come two strings of UTF-16, each behind its length.
            end = 12 + 2 * int.from_bytes(record[8:12], "little")
            yield record[end + 4 :].decode("utf-16-le"), record[12:end].decode("utf-16-le")


def _binary_layout(part: bytes) -> SheetLayout:
    layout = SheetLayout()
    for kind, record in xlsb.records(part):
        if kind == xlsb.ROW and record[11] & 0x10:
            (row,) = struct.unpack_from("<I", record)
            layout.hidden_rows.append(range(row + 1, row + 2))
        elif kind == xlsb.COLUMNS and record[16] & 0x01:
            first, last = struct.unpack_from("<II", record)
            layout.hidden_columns.append(range(first, last + 1))
        elif kind == xlsb.MERGE:
            first, last, column = struct.unpack_from("<III", record)
            layout.merges.append(Merge(first + 1, last + 1, column))
    return layout


def _old_excel_layout(data: bytes, sheet: Any, where: str) -> SheetLayout:
    if any(flags[0] & 0x20 for flags in _OLD_ROW.findall(data)):
        raise InvalidInput(
            f"{where}: it has hidden rows, which cannot be told from the others in an .xls file. "
            "Show them, or save it as .xlsx."
        )
    ranges = sheet.merged_cell_ranges
    return SheetLayout(merges=[Merge(top + 1, end + 1, left) for (top, left), (end, _) in ranges])
