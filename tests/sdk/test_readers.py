import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from das import Document, ReadOptions, read_corpus
from das.errors import InvalidInput
from tests.support import speeches

ROWS = [
    {"id": "007", "text": 'She said "no"; twice,  softly.\n\nCafé\u2028 你好\t.', "author": "ann"},
    {"id": "7", "text": '"Quoted" at its start', "author": "bo"},
    {"id": "a/b.txt", "text": " =1+1, NA, null", "author": "ann"},
]


def delimited(rows, delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(
        [rows[0].keys(), *(row.values() for row in rows)]
    )
    return out.getvalue().encode()


def workbook(*sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(list(row))
    book.save(out)
    return out.getvalue()


def parquet(rows, **options):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), out, **options)
    return out.getvalue()


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


WRITERS = {
    "a.jsonl": lines,
    "a.JSONL.gz": lambda rows: gzip.compress(lines(rows)),
    "lines.json": lambda rows: b"\xef\xbb\xbf" + lines(rows).replace(b"\n", b"\r\n\r\n"),
    "array.json": lambda rows: json.dumps(rows, indent=2).encode(),
    "wrapped.json": lambda rows: json.dumps({"count": 3, "reviews": rows}).encode(),
    "a.csv": delimited,
    "semicolons.csv": lambda rows: b"\xef\xbb\xbfsep=;\r\n" + delimited(rows, ";") + b";;\r\n\r\n",
    "titled.csv": lambda rows: (
        b"Review,,\nExported, at last\n\n"
        + delimited(rows).replace(b"id,text", b"ID,Review Text", 1)
    ),
    "a.tsv": lambda rows: delimited(rows, "\t", quoting=csv.QUOTE_ALL),
    "a.parquet": parquet,
    "a.xlsx": lambda rows: workbook(
        [["Notes"]], [["Title"], [], rows[0].keys(), [], *(row.values() for row in rows)]
    ),
}


def read(name, data, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_corpus(Path(folder, name), options=ReadOptions(**options))


def as_rows(dataset):
    return [{"id": d.id, "text": d.text, "author": min(dataset.authors[d.id])} for d in dataset]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_documents(name):
    assert as_rows(read(name, WRITERS[name](ROWS))) == ROWS


@pytest.mark.slow
def test_every_format_gives_the_same_ranking(client):
    rows = speeches.rows()
    expected = speeches.ranking(client.search("speeches", rows[0]["id"]))
    for name in ("array.json", "semicolons.csv", "a.parquet", "a.xlsx"):
        client.index("format", read(name, WRITERS[name](rows)), replace=True)
        assert speeches.ranking(client.search("format", rows[0]["id"])) == expected


@given(
    st.sampled_from([name for name in WRITERS if name != "a.xlsx"]),
    st.lists(
        st.text(
            st.sampled_from(",;\"\t|\n \\'") | st.characters(codec="utf-8", exclude_characters="\r")
        )
        .map(str.rstrip)
        .filter(bool),
        min_size=1,
        max_size=5,
    ),
)
def test_any_text_survives_any_format(name, texts):
    rows = [{"id": f"d{n}", "text": text, "author": "ann"} for n, text in enumerate(texts)]
    assert as_rows(read(name, WRITERS[name](rows))) == rows


@given(
    st.sampled_from([*WRITERS, "a.eml", "a.mbox"]),
    st.integers(0, 400),
    st.binary(max_size=4),
    st.integers(0, 400),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, start, junk, length):
    mail = (
        b"From x\nFrom: a@b.example\nSubject: =?utf-8?q?Hi?=\nContent-Type: "
        b"text/html; charset=utf-8\n\nHello"
    )
    data = WRITERS[name](ROWS) if name in WRITERS else mail
    try:
        dataset = read(name, data[:start] + junk + data[start + length :])
    except InvalidInput as error:
        dataset = str(error)
    assert name in dataset if isinstance(dataset, str) else all(d.text.strip() for d in dataset)


def test_numeric_ids_read_alike_everywhere():
    files = {
        "a.xlsx": workbook([["id", "text"], [7, "x"]]),
        "a.jsonl": '{"id": 7.0, "text": "x"}',
        "a.csv": "id,text\n7,x",
    }
    assert [read(*file).documents for file in files.items()] == [[Document("7", "x")]] * 3


@pytest.mark.parametrize(
    ("name", "data", "texts"),
    [
        ("a.csv", "id,text\n1," + "x" * 500_000, ["x" * 500_000]),
        ("a.csv", 'id, text\n1, "a, b"', ["a, b"]),
        ("a.csv", "Text\nYes, one column\nNo", ["Yes, one column", "No"]),
        ("a.csv", "id,text\n1,a\nid,text\n2,b", ["a", "b"]),
        ("a.tsv", 'id\ttext\n1\t"No," he said\n2\tb', ['"No," he said', "b"]),
        ("a.json", '{"text": "a", "replies": [{"text": "b"}]}', ["a"]),
        ("a.csv", "Review,ICLR 2024,\nid,author,review\n1,ann,a", ["a"]),
        ("a.csv", ",id,text\n0,x,comment\n1,y,post", ["comment", "post"]),
        ("a.txt", "\ufeffa\r\nb\r\n \r\n", ["a\nb"]),
    ],
    ids=range(9),
)
def test_files_as_people_save_them(name, data, texts):
    assert [document.text for document in read(name, data)] == texts


def test_empty_texts_are_skipped_and_counted():
    dataset = read("a.jsonl", lines([{"text": text} for text in ("", "   ", None, "kept")]))
    assert (len(dataset), dataset.skipped) == (1, {"empty text": 3})


def test_made_ids_depend_on_the_text_alone_and_keep_copies_apart():
    first, second = (
        read("a.csv", "text\n" + "\n".join(order)).documents for order in ("aba", "baa")
    )
    assert sorted(first, key=str) == sorted(second, key=str)
    assert len({document.id for document in first}) == 3


def test_named_fields_are_joined_and_only_asked_for_metadata_is_kept():
    row = {
        "n": 1,
        "form": {"Pros": "Clear.", "Cons": "Long."},
        "by": "a; b",
        "year": 2024,
        "other": 1,
    }
    options = {"text_fields": ["form.pros", "form.cons"], "id_field": "N", "author_field": "by"}
    dataset = read(
        "a.jsonl", lines([row]), **options, metadata_fields=["year"], author_separator=";"
    )
    assert dataset.documents == [Document("1", "Clear.\n\nLong.", {"year": "2024"})]
    assert dataset.authors == {"1": {"a", "b"}}
    with pytest.raises(InvalidInput, match="never kept as metadata"):
        read("a.jsonl", lines([row]), **options, metadata_fields=["BY"])


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.csv", b"id,text\n1,a\n2,caf\xe9", r"a.csv, line 3: byte 0xE9 .* --encoding cp1252"),
        ("a.txt", "text".encode("utf-16-le"), "--encoding utf-16"),
        (
            "a.jsonl",
            '{"text": "a"}\n{"text": "\\ud800"}',
            r"a.jsonl, line 2: .*\\ud800.* Remove it",
        ),
        ("a.jsonl", '{"text": "a"\n{"text": "b"}', "line 1: not valid JSON"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "key text twice"),
        ("a.jsonl", '{"text": [["a"]]}', "text holds a list"),
        ("a.json", '["a"]', "item 1: expected an object"),
        ("a.csv", 'id,text\n1,"a\nb"\n1,c', "'1' has two texts: .*line 2 and .*line 4"),
        (
            "a.csv",
            "id,body_en,body_de\n1,a,b",
            "no text column among id, body_en, body_de. .* --text-field",
        ),
        ("a.csv", "body,comment\na,b", "any of body, comment"),
        ("a.csv", "text,text\na,b", "any of text, text"),
        ("a.csv", "id,text\n1,a, b", "line 2: 3 cells under a header of 2"),
        ("a.csv", "id,text\n1,a\nb", "line 3: 1 cell"),
        ("a.csv", 'id,text\n1,"a\n2,b', "line 2: a quoted cell does not end"),
        ("a.csv", "id,text\n", "no text to read"),
        ("a.xlsx", workbook([["text"], ["a"]], [["text"], ["b"]]), "--sheet"),
        ("a.txt", b"x" * (5 << 20), "over the limit"),
        (
            "a.csv",
            "id,type,selftext\n1,post,a\n2,comment,b",
            "no text column among id, type, selftext",
        ),
        ("a.csv", "author,reviewer,review\na,b,c", "any of author, reviewer"),
        (
            "a.tsv",
            'id\ttext\n1\t"a\n2\tb\n3\tc"',
            "line 2: a quotation mark may or may not join 3 rows",
        ),
        ("a.doc", "Words", "does not tell its format"),
    ],
    ids=range(21),
)
def test_what_is_wrong_or_ambiguous_is_named(name, data, words):
    with pytest.raises(InvalidInput, match=words):
        read(name, data)


def test_another_encoding_can_be_named():
    assert (
        as_rows(read("a.csv", delimited(ROWS).decode().encode("utf-16"), encoding="utf-16")) == ROWS
    )


def test_folders_give_ids_and_on_request_labels(tmp_path):
    for name in ("ann/1.txt", "ann/old/2.MD", "bo/1.txt", "bo/.DS_Store", "bo/photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    dataset = read_corpus(tmp_path, options=ReadOptions(author_from_folder=True))
    assert dataset.authors == {"ann/1.txt": {"ann"}, "ann/old/2.MD": {"ann"}, "bo/1.txt": {"bo"}}
    assert dataset.skipped == {"hidden file or folder": 1, "file of another kind": 1}
    apart = read_corpus(tmp_path / "ann", tmp_path / "bo")
    assert (apart.documents, apart.authors) == (dataset.documents, {})
    assert (
        read_corpus(*tmp_path.iterdir(), options=ReadOptions(author_from_folder=True)).authors
        == dataset.authors
    )


def test_a_null_author_among_nested_ones_loses_no_label():
    rows = [
        {"id": 1, "text": "a", "author": None},
        {"id": 2, "text": "b", "author": {"name": "ann"}},
    ]
    assert read("a.jsonl", lines(rows)).authors == {"2": {"ann"}}
