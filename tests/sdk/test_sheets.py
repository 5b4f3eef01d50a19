"""A workbook is read as its user sees it, and a table's first row of data is never its header."""

import csv
import gzip
import io
import random
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart

from das.errors import InvalidInput
from tests.sdk.test_expansion import with_parts
from tests.sdk.test_readers import parquet, workbook
from tests.support import files
from tests.support import xlsb as binary
from tests.support.files import PROSE, labels, read, texts

# In each format, ann's cell is merged down to "Three", and the row of "Two" is hidden.
ROWS = [
    ["author", "text"],
    ["ann", "One"],
    ["", "Two"],
    ["", "Three"],
    ["", "Four"],
    ["bo", "Five"],
]


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def xlsx():
    book = book_of(ROWS)
    book.active.merge_cells("A2:A4")
    book.active.row_dimensions[3].hidden = True
    other = book.create_sheet("Notes & more", 0)
    other.append(["Nothing"])
    other.row_dimensions[2].hidden = True
    book.create_chartsheet("Chart").add_chart(BarChart())
    return saved(book)


def strict_xlsx():
    return with_parts(xlsx(), files.as_strict)


def ods():
    def cell(text, row):
        spanned = ' table:number-rows-spanned="3"' * (text == "ann")
        if not text:
            return "<table:covered-table-cell/>" if row < 4 else "<table:table-cell/>"
        kind = 'office:value-type="string"'
        return f"<table:table-cell {kind}{spanned}><text:p>{text}</text:p></table:table-cell>"

    hidden = ' table:visibility="filter"'
    body = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    for n, row in enumerate(ROWS):
        body += f"<table:table-row{hidden * (n == 2)}>{''.join(cell(one, n) for one in row)}"
        body += "</table:table-row>"
    data = files.odt_of(f'<table:table table:name="A &amp; B">{body}</table:table>')
    kind = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}
    return with_parts(data, lambda parts: parts | kind)


def xlsb():
    strings = [cell for row in ROWS for cell in row]
    rows = b"".join(
        binary.row(n, hidden=n == 2) + binary.shared_cell(0, 2 * n) + binary.text_cell(1, row[1])
        for n, row in enumerate(ROWS)
    )
    return binary.workbook(rows, strings, merges=[(1, 3, 0, 0)])


FORMATS = [("a.xlsx", xlsx), ("a.xlsx", strict_xlsx), ("a.ods", ods), ("a.xlsb", xlsb)]
# A change that the library announces, such as of what it loads by default, must not pass unseen.
pytestmark = pytest.mark.filterwarnings("error::DeprecationWarning:das._readers.tables.workbooks")


@pytest.mark.parametrize(("name", "make"), FORMATS)
def test_a_merged_author_labels_each_row_and_a_hidden_row_is_counted(tmp_path, name, make):
    dataset = read(tmp_path, {name: make()})
    assert texts(dataset) == ["One", "Three", "Four", "Five"]
    assert labels(dataset) == ["ann", "ann", "", "bo"]
    assert dataset.skipped["hidden row"] == 1
    assert "hidden sheet" not in dataset.skipped


@pytest.mark.parametrize(("name", "make"), FORMATS)
def test_damage_that_the_archives_checksums_miss_is_read_or_refused_by_name(tmp_path, name, make):
    draw = random.Random(0)

    def damage(parts):
        part = draw.choice(sorted(parts))
        start = draw.randrange(len(parts[part]))
        end = start + draw.choice([1, 20, len(parts[part])])
        return parts | {part: parts[part][:start] + draw.randbytes(1) + parts[part][end:]}

    whole = make()
    refusals = []
    for _ in range(60):
        try:
            read(tmp_path, {name: with_parts(whole, damage)})
        except InvalidInput as error:
            refusals.append(str(error))
    assert refusals
    assert all(name in refusal for refusal in refusals)


def test_the_old_format_is_merged_too_and_refused_with_hidden_rows(tmp_path):
    def fixture(name):
        return gzip.decompress((Path(__file__).parent / "fixtures" / name).read_bytes())

    dataset = read(tmp_path, {"a.xls": fixture("merged.xls.gz")})
    assert labels(dataset) == ["ann", "ann", "ann", "", "bo"]
    with pytest.raises(InvalidInput, match=r"hidden rows.*save it as \.xlsx"):
        read(tmp_path, {"a.xls": fixture("hidden-row.xls.gz")})


def test_a_merged_text_is_read_once_and_a_merged_id_is_not_repeated(tmp_path):
    book = book_of(
        [["id", "text", "year"], [1, "One", 2020], [2, "", ""], [3, "Two"], ["", "Three"]]
    )
    for cells in ("B2:B3", "A4:A5", "C2:C5"):
        book.active.merge_cells(cells)
    dataset = read(tmp_path, {"a.xlsx": saved(book)}, metadata_fields=["year"])
    assert texts(dataset) == ["One", "Two", "Three"]
    assert [document.metadata["year"] for document in dataset] == ["2020"] * 3


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_its_name(tmp_path, state):
    book = book_of([["ref", "Q7"], [1, "Shown"]])
    old = book.create_sheet("Old")
    old.append(["text", "Q7"])
    old.append(["Withdrawn", "Withdrawn"])
    old.sheet_state = state
    data = {"a.xlsx": saved(book)}
    dataset = read(tmp_path, data, text_fields=["Q7"])
    assert (texts(dataset), dataset.skipped) == (["Shown"], {"hidden sheet": 1})
    with pytest.raises(InvalidInput, match="no text column among ref, Q7"):
        read(tmp_path, data)
    assert texts(read(tmp_path, data, sheet="old")) == ["Withdrawn"]


def test_a_hidden_column_gives_labels_and_gives_texts_only_by_its_name(tmp_path):
    book = book_of([["author", "text", "comment"], ["ann", "Withdrawn", "Shown"]])
    book.active.column_dimensions.group("A", "B", hidden=True)
    data = {"a.xlsx": saved(book)}
    dataset = read(tmp_path, data)
    assert (texts(dataset), labels(dataset)) == (["Shown"], ["ann"])
    assert dataset.skipped == {"hidden column": 1}
    assert texts(read(tmp_path, data, text_fields=["text"])) == ["Withdrawn"]


def grids(rows):
    csv.writer(out := io.StringIO()).writerows(rows)
    return [{"a.csv": out.getvalue()}, {"a.xlsx": workbook(rows)}]


NAMES = ["Ilse Marr", "Wim", "Odo", "Pia"]
WITHOUT_A_HEADER = {
    "ids": [[f"r{n}", NAMES[n], PROSE[n]] for n in range(4)],
    "numbers and short texts": [[n + 9, NAMES[n], f"{NAMES[n]}s boat"] for n in range(4)],
    "names that recur": [[NAMES[n % 2], "Why? " * (n + 1)] for n in range(4)],
    "prose alone": [[text] for text in PROSE[:4]],
    "addresses": [[f"{name}@example.org", f"Good {name}"] for name in NAMES[1:]],
    "a cell with a usual name": [[f"r{n}", "comment", PROSE[n]] for n in range(4)],
    "a placeholder": [[f"r{n}", f"u{n}" if n else "unknown", PROSE[n]] for n in range(4)],
}


@pytest.mark.parametrize("kind", WITHOUT_A_HEADER)
def test_a_table_without_a_header_is_refused_and_not_quoted(tmp_path, kind):
    rows = WITHOUT_A_HEADER[kind]
    first = rows[0][-1].strip()
    for grid in grids(rows):
        for options in ({}, {"text_fields": [first]}):
            with pytest.raises(InvalidInput, match=r"no header.*Add a row") as refusal:
                read(tmp_path, grid, **options)
            assert first[:10] not in str(refusal.value)


def test_a_parquet_file_that_was_made_from_such_a_table_is_refused_too(tmp_path):
    names, *rows = WITHOUT_A_HEADER["ids"]
    data = parquet([dict(zip(names, row, strict=True)) for row in rows])
    with pytest.raises(InvalidInput, match="no header"):
        read(tmp_path, {"a.parquet": data}, text_fields=names[-1:])


def test_a_first_row_that_may_be_data_stays_out_of_the_summary(tmp_path):
    rows = [["Ilse", "Is it far to the weir from here?"], ["Wim", PROSE[0]], ["Odo", PROSE[1]]]
    dataset = read(tmp_path, grids(rows)[0], text_fields=rows[0][1:], author_field="Ilse")
    assert dataset.summary().sentence() == (
        'Text from "column 2", ids from a hash of the text, authors from "column 1".'
    )


@pytest.mark.parametrize(
    "header",
    [
        ["Kennung", "Person", "Antwort"],
        ["V1", "V2", "V3"],
        ["0", "1", "2"],
        ["", "who", "Q7"],
        ["2024", "author", "text"],
        ["Timestamp", "Your name", "What did you think of the course, and why?"],
        ["Nr", "Name", "Bitte beschreiben Sie den Kurs mit Ihren eigenen Worten."],
        ["编号", "作者", "评论"],
    ],
    ids=range(8),
)
def test_a_real_header_with_unusual_names_is_read_and_named(tmp_path, header):
    rows = [header, *([n + 1, NAMES[n % 2], PROSE[n]] for n in range(6))]
    for grid in grids(rows):
        dataset = read(tmp_path, grid, text_fields=header[-1:])
        assert (texts(dataset), dataset.summary().text_field) == (PROSE[:6], header[-1])
        with pytest.raises(InvalidInput, match=f"no column 'typo' among .*{header[1]}"):
            read(tmp_path, grid, text_fields=["typo"])
