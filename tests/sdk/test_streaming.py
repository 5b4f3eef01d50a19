import gzip
import json
import os
import random
import threading
import tracemalloc

import pyarrow
import pytest

from das import Document, ReadOptions, read_corpus, stream_corpus
from das._readers import text
from das._readers.tables import json_values
from das.errors import InvalidInput
from tests.sdk.test_readers import ROWS, WRITERS, lines, parquet


def mbox(rows):
    return "".join(
        f"From x\nFrom: a@example.org\nMessage-ID: <{row['id']}>\n\n{row['text']}\n\n"
        for row in rows
    ).encode()


def write(path, data):
    path.write_bytes(data)
    return path


def write_rows(folder, name, rows):
    if name == "texts":
        (folder / name).mkdir()
        for row in rows:
            (folder / name / f"{row['id']}.txt").write_text(row["text"])
        return folder / name
    data = (WRITERS | {"a.mbox": mbox, "a.eml": mbox})[name.removesuffix(".gz")](rows)
    return write(folder / name, gzip.compress(data, 1) if name.endswith(".gz") else data)


PLAIN = [name for name in WRITERS if not name.endswith(".gz")]


@pytest.mark.parametrize(
    "name", [*PLAIN, *(f"{name}.gz" for name in PLAIN), "a.mbox", "a.eml", "texts"]
)
def test_a_stream_gives_what_reading_whole_gives(tmp_path, name):
    rows = [{"id": f"d{n}", "text": words} for n, words in enumerate(["One", "", "Two"])]
    path = write_rows(tmp_path, name, [*rows, rows[0]])
    dataset = read_corpus(path)
    stream = stream_corpus(path)
    assert list(stream) == dataset.documents
    assert (stream.count, stream.skipped) == (len(dataset), dataset.skipped)


@pytest.mark.parametrize(
    "name",
    ["a.jsonl", "a.jsonl.gz", "array.json", "a.csv", "a.tsv.gz", "a.parquet.gz", "a.mbox", "texts"],
)
@pytest.mark.slow
def test_memory_stays_below_the_size_of_the_texts(tmp_path, monkeypatch, name):
    # Finding quotations is slow under tracemalloc, and looks at one message at a time.
    monkeypatch.setattr("das._readers.mail.quotations.own_words", str)
    count = 400 if name in ("a.mbox", "texts") else 4000
    size = 24_000_000 // count
    rows = [{"id": f"d{n}", "text": f"{n:>10}" * (size // 10)} for n in range(count)]
    path = write_rows(tmp_path, name, rows)
    tracemalloc.start()
    try:
        characters = sum(len(document.text) for document in stream_corpus(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert characters == 24_000_000
    # Whatever the file's size, the sample that tells a CSV file's delimiter takes about 12 MB.
    assert peak < 16_000_000


def test_a_large_row_group_is_not_loaded_whole(tmp_path):
    noise = random.Random(0)
    rows = [{"text": noise.randbytes(1000).hex()} for _ in range(15_000)]
    path = write(tmp_path / "a.parquet", parquet(rows))
    before = pyarrow.total_allocated_bytes()
    tracemalloc.start()
    try:
        stream = stream_corpus(path)
        held = tracemalloc.get_traced_memory()[0] + pyarrow.total_allocated_bytes() - before
    finally:
        tracemalloc.stop()
    assert next(stream).text == rows[0]["text"]
    assert held < 15_000_000


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.csv", "a.parquet", "a.xlsx"])
def test_a_pipe_is_read_like_a_file(tmp_path, name):
    data = write_rows(tmp_path, name, ROWS).read_bytes()
    pipe = tmp_path / f"pipe-{name}"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert list(stream_corpus(pipe)) == [Document(row["id"], row["text"]) for row in ROWS]


@pytest.mark.parametrize("block", range(1, 40))
def test_json_may_be_cut_into_blocks_anywhere(tmp_path, monkeypatch, block):
    monkeypatch.setattr(json_values, "_BLOCK_CHARACTERS", block)
    rows = [row | {"more": ["😀", float("-inf"), 1.5e300, None]} for row in ROWS]
    for data in (json.dumps(rows), "\n".join(json.dumps(row, indent=1) for row in rows)):
        stream = stream_corpus(write(tmp_path / "a.json", data.encode()))
        assert list(stream) == [Document(row["id"], row["text"]) for row in ROWS]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b'{"text": "\xc3\xa9"}\n' * 9 + b'{"text": "\xe9"}\n\n', "line 10: byte 0xE9"),
        (b'{"text": "a"}\n' * 9 + b'{"text": }\n{"text": "a"}', "line 10: not valid JSON"),
        (b'[{"text": "a"},\n{"text": "b"}\n{"text": "c"}]', "line 3: .*Expecting ','"),
        (b'\n[{"text": "a"}]\n[{"text": "b"}]', "line 2: expected an object"),
        (b'{"words": "a"}', "no text column"),
        (b"", "no text to read"),
    ],
    ids=range(6),
)
def test_a_faulty_file_is_refused_before_iterating(tmp_path, monkeypatch, data, words):
    monkeypatch.setattr(json_values, "_BLOCK_CHARACTERS", 3)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 3)
    with pytest.raises(InvalidInput, match=words):
        stream_corpus(write(tmp_path / "a.json", data))


def test_a_missing_second_file_is_refused_before_iterating(tmp_path):
    with pytest.raises(InvalidInput, match=r"absent\.csv: No such file"):
        stream_corpus(write_rows(tmp_path, "a.csv", ROWS), tmp_path / "absent.csv")


def test_a_column_that_only_the_last_row_has_is_found(tmp_path):
    path = write(tmp_path / "a.jsonl", lines([{"text": "a"}, {"text": "b", "id": "last"}]))
    assert list(stream_corpus(path))[-1] == Document("last", "b")


def test_utf_16_without_a_mark_needs_its_byte_order_named(tmp_path):
    path = write(tmp_path / "a.csv", "id,text\r\n1,Café".encode("utf-16-le"))
    with pytest.raises(InvalidInput, match="--encoding utf-16-le"):
        stream_corpus(path, options=ReadOptions(encoding="utf-16"))
    stream = stream_corpus(path, options=ReadOptions(encoding="utf-16-le"))
    assert list(stream) == [Document("1", "Café")]


def test_a_quoted_name_may_start_with_a_space(tmp_path):
    assert list(stream_corpus(write(tmp_path / "a.csv", b'id," text"\n1,a'))) == [
        Document("1", "a")
    ]


@pytest.mark.parametrize(("row", "what"), [("1,b,2024", "texts"), ("1,a,2025", "sets of metadata")])
def test_a_clash_between_files_names_both_rows(tmp_path, row, what):
    write(tmp_path / "a.csv", b"id,text,year\n0,z,2024\n1,a,2024")
    write(tmp_path / "b.csv", f"id,text,year\n{row}".encode())
    stream = stream_corpus(tmp_path, options=ReadOptions(metadata_fields=["year"]))
    with pytest.raises(InvalidInput, match=f"two {what}: .*a.csv, line 3 and .*b.csv, line 2"):
        list(stream)
