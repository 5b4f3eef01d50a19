import csv
import getpass
import json
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import das
from das._release_files import xlsx
from das.errors import InvalidInput, Refused
from das.releases import check_release_fits, check_release_paths

SUFFIXES = [".jsonl", ".csv", ".xlsx", ".parquet"]
TYPED = {"score": -2, "share": 0.5, "ok": True, "tags": ["a"], "day": date(2024, 2, 1), "no": None}
AWKWARD = st.lists(
    st.sampled_from([*"=+-@'\";,\n\t a1é😀\x01\u2028", "_x0041_", "<r>", "</r>", "{=1}"]),
    max_size=8,
).map("".join)


def rows_with(values):
    return [{"id": f"n{n}", "text": "Fine.", "kept": value} for n, value in enumerate(values)]


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=25)
@given(text=AWKWARD.map(str.rstrip).filter(bool), original=AWKWARD.map(str.strip).filter(bool))
@example(text="<r>a & b</r>", original="-5")
@example(text="_x0041_ \x01", original="a;'=1")
def test_any_text_comes_back_under_any_original_id(write, suffix, text, original):
    paths = write([{"id": "n1", "text": text}], suffix, key={"n1": original})
    assert das.read_release(*paths) == {original: text}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_columns_and_passages_are_joined_in_the_order_of_the_release(write, suffix):
    rows = [
        {"id": "z", "+ liked": "The labs.", "disliked": "=The exam.", "site": "North"},
        {"id": "m", "+ liked": "", "disliked": "The queue.", "site": "South"},
        {"id": "a", "+ liked": "The tea.", "disliked": "", "site": "North"},
    ]
    key = {"a": "r1", "m": "r2", "z": "r1"}
    paths = write(rows, suffix, key=key, text_columns=["+ liked", "disliked"])
    assert das.read_release(*paths) == {
        "r1": "The labs.\n\n=The exam.\n\nThe tea.",
        "r2": "The queue.",
    }
    lines = [line[:2] for line in csv.reader(paths[1].read_text().splitlines())]
    assert lines == [["id", "original_id"], ["a", "r1"], ["m", "r2"], ["z", "r1"]]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o600}


def test_a_refused_release_touches_no_file(write, tmp_path):
    (tmp_path / "key.csv").write_text("earlier")
    with pytest.raises(Refused, match="Not safe"):
        write(rows_with([1]), ".csv", refusal="Not safe.", folder=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"key.csv": "earlier"}


def test_json_keeps_types_and_holds_no_nan(write):
    odd = {"odd": [float("nan"), float("inf"), Decimal("1.5"), Decimal("0.12345678901234567890")]}
    out, _ = write([{"id": "n", "text": "a\u2028b", **TYPED, **odd}], ".jsonl")
    (line,) = out.read_text().splitlines()
    assert json.loads(line) == {
        **{"id": "n", "text": "a\u2028b", **TYPED},
        **{"day": "2024-02-01", "odd": [None, None, 1.5, "0.12345678901234567890"]},
    }


def test_csv_is_marked_as_utf8_and_leaves_numbers_alone(write):
    out, _ = write([{"id": "n", "text": "Café", **TYPED, "price": "-2.50"}], ".csv")
    assert out.read_bytes().decode().split("\r\n") == [
        "\ufeffid,text,score,share,ok,tags,day,no,price",
        'n,Café,-2,0.5,true,"[""a""]",2024-02-01,,-2.50',
        "",
    ]


def test_xlsx_keeps_types_and_holds_no_formula_link_or_user_name(write):
    texts = {"text": "=1+1", "array": "{=1+1}", "link": "https://example.org", "code": "007"}
    inexact = {
        "big": 10**17 + 1,
        "zoned": datetime(2024, 2, 1, tzinfo=UTC),
        "old": date(1850, 1, 2),
    }
    out, _ = write([{"id": "n", **texts, **TYPED, **inexact}], ".xlsx")
    cells = openpyxl.load_workbook(out).active[2]
    assert [cell.value for cell in cells] == [
        *("n", *texts.values(), -2, 0.5, True, '["a"]', datetime(2024, 2, 1), None),
        *("100000000000000001", "2024-02-01T00:00:00+00:00", "1850-01-02"),
    ]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    with zipfile.ZipFile(out) as parts:
        assert getpass.getuser().encode() not in parts.read("docProps/core.xml")


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([-2, None], [-2, None]),
        ([1, 2.5], [1.0, 2.5]),
        ([["a"], []], [["a"], []]),
        ([date(2024, 2, 1)], [date(2024, 2, 1)]),
        ([{"a": 1}, {"b": True}], [{"a": 1, "b": None}, {"a": None, "b": True}]),
        ([1, "n/a", None], ["1", "n/a", None]),
        ([2.5, True], ["2.5", "true"]),
        ([["a"], "bc"], ['["a"]', "bc"]),
        ([2**70], [str(2**70)]),
        ([{}], ["{}"]),
        ([date(2024, 2, 1), datetime(2024, 2, 1, 9)], ["2024-02-01", "2024-02-01T09:00:00"]),
    ],
)
def test_a_parquet_column_has_its_values_type_or_else_is_strings(write, values, stored):
    out, _ = write(rows_with(values), ".parquet")
    assert repr(pyarrow.parquet.read_table(out)["kept"].to_pylist()) == repr(stored)


def test_a_cell_past_excels_limit_is_refused_early_and_never_cut(write, tmp_path):
    fits = "a" * 32_765 + "😀"
    assert das.read_release(*write([{"id": "n", "text": fits}], ".xlsx")) == {"old-n": fits}
    with pytest.raises(InvalidInput, match=r"'text' needs 32,768.*\.parquet"):
        write([{"id": "n", "text": fits + "a"}], ".xlsx", folder=tmp_path)
    assert not list(tmp_path.iterdir())

    dataset = das.Dataset([das.Document("d", fits + "a")])
    check_release_fits(Path("out.csv"), dataset)
    with pytest.raises(InvalidInput, match="32,767"):
        check_release_fits(Path("out.XLSX"), dataset)
    apart = das.Dataset(dataset.documents, texts={"d": {"pros": fits, "cons": "a"}})
    check_release_fits(Path("out.xlsx"), apart)


def test_a_sheet_needs_a_row_for_its_header(write, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    write(rows_with([1, 2]), ".xlsx")
    with pytest.raises(InvalidInput, match="holds 2 rows"):
        write(rows_with([1, 2, 3]), ".xlsx")


def test_another_format_is_refused_with_the_list_of_formats():
    with pytest.raises(InvalidInput, match=r"\.jsonl, \.csv, \.xlsx or \.parquet"):
        check_release_paths(Path("out.xls"), None)


def test_a_damaged_list_of_text_columns_is_named(write):
    out, key = write(rows_with([1]), ".csv")
    key.write_text("id,original_id,text_columns\nn0,r1,pros\n")
    with pytest.raises(InvalidInput, match="text_columns must list"):
        das.read_release(out, key)
