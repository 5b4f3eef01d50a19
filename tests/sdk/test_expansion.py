"""Small files that unpack to gigabytes are refused while they are read."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
import zlib

import openpyxl
import pyarrow.parquet
import pytest

from das import read_corpus, read_text
from das._readers.tables import json_values
from das.errors import InvalidInput
from tests.sdk.test_readers import parquet, workbook
from tests.support import files, xlsb
from tests.support.files import read, texts, write

MEGABYTE = 1 << 20


def packed(start, unit, megabytes=2000):
    """A gzip file may have many members, so a huge one is quick to make."""
    return gzip.compress(start) + gzip.compress(unit * (MEGABYTE // len(unit))) * megabytes


def with_parts(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return files.zipped(change(parts))


def swollen(data, megabytes=100):
    words = b"a " * (megabytes * MEGABYTE // 2)
    return with_parts(
        data, lambda parts: {n: part.replace(b"MARK", words) for n, part in parts.items()}
    )


def stray_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = "text"
    book.active["XFD1048576"] = "x"
    book.save(out := io.BytesIO())
    return out.getvalue()


def shared_string():
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 60_000))
    changed = {
        "xl/worksheets/sheet2.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{'a ' * 16_000}</t></si></sst>",
    }
    return with_parts(workbook([["text"]]), lambda parts: parts | changed)


def ods(*rows):
    """Each row is how often it repeats, and its cell's text."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    empty = '<table:table-cell table:number-columns-repeated="1000"/>'
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">'
        f"{cell.format(text) if text else ''}{empty}</table:table-row>"
        for repeats, text in rows
    )
    data = files.odt_of(f'<table:table table:name="S">{body}</table:table>')
    kind = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}
    return with_parts(data, lambda parts: parts | kind)


def repeated(size, rows, *, in_a_list=False, **options):
    """Write one string many times over, without ever holding the copies."""
    column = pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(0, rows), ["a " * (size // 2)])
    if in_a_list:
        column = pyarrow.ListArray.from_arrays([0, rows], column)
    table = pyarrow.table({"text": column})
    pyarrow.parquet.write_table(
        table, out := io.BytesIO(), compression="zstd", store_schema=False, **options
    )
    return out.getvalue()


def shared_prefixes():
    table = pyarrow.table({"text": pyarrow.chunked_array([pyarrow.array(["a " * 250_000])] * 1200)})
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pyarrow.parquet.write_table(table, out := io.BytesIO(), compression="zstd", **options)
    return out.getvalue()


BOMBS = {
    "a.txt.gz": lambda: packed(b"", b"a "),
    "a.html.gz": lambda: packed(b"<p>", b"a "),
    "a.eml.gz": lambda: packed(b"From: a@example.org\n\n", b"a "),
    "a.mbox.gz": lambda: packed(b"", b"From x\nFrom: a@example.org\n\nHi\n\n"),
    "one row.jsonl.gz": lambda: packed(b'{"text": "', b"a "),
    "short rows.jsonl.gz": lambda: packed(b"", b'{"text": "a"}\n', 200),
    "long rows.jsonl.gz": lambda: packed(b"", b'{"text": "' + b"a " * 500_000 + b'"}\n'),
    "one row.csv.gz": lambda: packed(b"text\n", b"a ", 200),
    "a.xlsx.gz": lambda: packed(b"PK\3\4", b"a "),
    "a.docx": lambda: swollen(files.docx(["MARK"])),
    "long.odt": lambda: swollen(files.odt(["MARK"]), 20),
    "spaces.odt": lambda: files.odt_of('<text:p>a<text:s text:c="2000000000"/>b</text:p>'),
    "a.xlsx": lambda: swollen(workbook([["text"], ["MARK"]])),
    "stray.xlsx": stray_cell,
    "shared.xlsx": shared_string,
    "stray.xlsb": lambda: xlsb.workbook(
        xlsb.row(0) + xlsb.text_cell(0, "text") + xlsb.row(100_000) + xlsb.text_cell(900, "x")
    ),
    "shared.xlsb": lambda: xlsb.workbook(
        b"".join(xlsb.row(n) + xlsb.shared_cell(0, 0) for n in range(60_000)), ["a " * 16_000]
    ),
    "a.ods": lambda: ods((1, "text"), (1_000_000, "a " * 1000)),
    "a.pdf": lambda: b"%PDF-1.3\n1 0 obj<<>>stream\n" + zlib.compress(bytes(100 * MEGABYTE)),
    "a.parquet": lambda: parquet([{"text": "a" * 100 * MEGABYTE}], compression="zstd"),
    "long values.parquet": lambda: repeated(3 * MEGABYTE, 2000),
    "short values.parquet": lambda: repeated(1000, 1_000_000),
    "many rows.parquet": lambda: repeated(2, 4_000_000),
    "row groups.parquet": lambda: repeated(20_000, 200_000, row_group_size=1000),
    "one list.parquet": lambda: repeated(MEGABYTE // 2, 4000, in_a_list=True),
    "prefixes.parquet": shared_prefixes,
    "a.zip": lambda: files.zipped({"_chat.txt": b"3/2/26, 9:14 - Ann: " + b"a " * 40 * MEGABYTE}),
}
_UNDER_A_CAP = """
import resource, sys
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
from das_cli.main import run
run()
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", BOMBS)
def test_a_file_that_swells_is_refused_by_name_within_a_gigabyte(tmp_path, name):
    path = write(tmp_path, {name: BOMBS[name]()})
    command = [sys.executable, "-c", _UNDER_A_CAP, "inspect", path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2, done.stderr
    assert name in done.stderr
    assert "over the limit" in done.stderr


def test_a_draft_is_refused_before_it_is_unpacked_whole(tmp_path):
    # The damage at the end would be reported if the reader got that far.
    path = write(tmp_path, {"a.txt.gz": packed(b"", b"a ", 20) + b"damaged"})
    with pytest.raises(InvalidInput, match="over the limit of 4,194,304 bytes for a text"):
        read_text(path)


def test_a_parquet_value_may_repeat_within_the_limit(tmp_path):
    assert len(read(tmp_path, {"a.parquet": repeated(1000, 300)})) == 300
    (text,) = texts(read(tmp_path, {"a.parquet": repeated(1000, 300, in_a_list=True)}))
    assert text.count("a") == 500 * 300


@pytest.mark.parametrize("text", ["a" * (5 << 20), ["a" * 40] * 120_000], ids=["string", "list"])
def test_a_json_text_past_the_limit_is_refused_at_first_sight(tmp_path, text):
    # The damage in the next row would be reported if the reader got that far.
    rows = json.dumps({"id": 1, "Body": text}) + "\n{damaged"
    with pytest.raises(InvalidInput, match="line 1: over the limit of 4,194,304 bytes for a text"):
        read(tmp_path, {"a.jsonl": rows})


def test_a_long_json_field_that_is_not_the_text_is_no_fault(tmp_path):
    assert texts(read(tmp_path, {"a.jsonl": [{"body": "a" * (5 << 20), "text": "b"}]})) == ["b"]


def test_the_empty_rows_that_end_a_sheet_do_not_count(tmp_path):
    assert texts(read(tmp_path, {"a.ods": ods((1, "text"), (2, "a"), (1_000_000, ""))})) == [
        "a",
        "a",
    ]


def test_the_limit_is_for_each_record_and_not_for_the_wrapper_around_them(tmp_path, monkeypatch):
    monkeypatch.setattr(json_values, "MAX_RECORD_BYTES", 200)
    rows = [{"text": f"Text {number}"} for number in range(100)]
    path = write(tmp_path, {"a.json": {"tags": list(range(99)), "rows": rows, "count": 100}})
    assert len(read_corpus(path)) == 100
    with pytest.raises(InvalidInput, match="over the limit of 200 bytes for a record"):
        read(tmp_path, {"a.json": {"rows": [{"text": "a" * 300}]}})
