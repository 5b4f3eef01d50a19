"""Writes .xlsb workbooks of one sheet and one chart, record by record."""

import struct

from tests.support import files


def _number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)


def _record(kind, body=b""):
    return _number(kind) + _number(len(body)) + body


def _string(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def row(number, *, hidden=False):
    return _record(0, struct.pack("<IIHBBBI", number, 0, 300, 0, 0x10 * hidden, 0, 0))


def text_cell(column, text):
    return _record(6, struct.pack("<II", column, 0) + _string(text))


def shared_cell(column, number):
    return _record(7, struct.pack("<III", column, 0, number))


def workbook(rows, strings=(), merges=()):
    """`rows` are the records of rows and cells. A merge is two rows and two columns."""
    sheet = _record(129) + _record(148, bytes(16)) + _record(145) + rows + _record(146)
    if merges:
        sheet += _record(177, struct.pack("<I", len(merges)))
        sheet += b"".join(_record(176, struct.pack("<4I", *merge)) for merge in merges)
        sheet += _record(178)
    shared = _record(159, struct.pack("<II", len(strings), len(strings)))
    shared += b"".join(_record(19, b"\0" + _string(text)) for text in strings)
    sheets = _record(156, bytes(8) + _string("r1") + _string("Sheet"))
    sheets += _record(156, bytes(8) + _string("r2") + _string("Chart"))
    return files.zipped(
        {
            "_rels/.rels": files.links(officeDocument="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": files.links(
                worksheet="worksheets/sheet1.bin", chartsheet="chartsheets/sheet1.bin"
            ),
            "xl/chartsheets/sheet1.bin": _record(129) + _record(130),
            "xl/workbook.bin": sheets + _record(144) + _record(132),
            "xl/sharedStrings.bin": shared + _record(160),
            "xl/worksheets/sheet1.bin": sheet + _record(130),
        }
    )
