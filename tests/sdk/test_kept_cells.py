import json
from datetime import date

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from das import Dataset, Document, ReadOptions, read_corpus
from das.errors import InvalidInput


def read_rows(folder, rows, **options):
    path = folder / "a.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return read_corpus(path, options=ReadOptions(**options))


def test_several_text_columns_stay_apart_under_the_first_files_names(tmp_path):
    (tmp_path / "a.csv").write_text("id,Liked,Disliked\nr1,the labs,the exam\nr2, ,the queue\n")
    (tmp_path / "b.csv").write_text("id,disliked,liked\nr3,,the tea\n")
    (tmp_path / "c.txt").write_text("A whole file.")
    dataset = read_corpus(tmp_path, options=ReadOptions(text_fields=["liked", "disliked"]))
    assert [list(row.items()) for row in dataset.texts.values()] == [
        [("Liked", "the labs"), ("Disliked", "the exam")],
        [("Liked", ""), ("Disliked", "the queue")],
        [("Liked", "the tea"), ("Disliked", "")],
        [("Liked", "A whole file."), ("Disliked", "")],
    ]
    assert read_corpus(tmp_path / "a.csv", options=ReadOptions(text_fields=["liked"])).texts == {}


TEXT = st.text(st.sampled_from("a \n"), max_size=3)


@given(cells=st.tuples(*[TEXT | st.lists(TEXT, max_size=2)] * 2), split=st.booleans())
def test_a_documents_text_is_the_join_of_its_columns(tmp_path_factory, cells, split):
    rows = [{"id": 1, "a": "x", "b": "y"}, {"id": 2, "a": cells[0], "b": cells[1]}]
    folder = tmp_path_factory.mktemp("rows")
    dataset = read_rows(folder, rows, text_fields=["a", "b"], split_lists=split)
    for document in dataset:
        assert "\n\n".join(filter(None, dataset.texts[document.id].values())) == document.text


def test_json_fields_keep_their_types(tmp_path):
    fields = {"n": -2, "x": 1.0, "ok": False, "s": "5", "no": None, "tags": ["é"]}
    fields["place"] = {"town": "Leeds", "at": {"floor": 3}}
    dataset = read_rows(tmp_path, [{"id": "r", "text": "a", **fields}], metadata_fields=[*fields])
    assert repr(dataset.values) == repr({"r": fields})
    assert dataset.documents[0].metadata["tags"] == '["é"]'


def test_an_object_that_holds_the_author_is_not_kept(tmp_path):
    row = {"text": "a", "by": {"login": "obrack", "karma": 3}}
    with pytest.raises(InvalidInput, match="names authors"):
        read_rows(tmp_path, [row], author_field="by.login", metadata_fields=["by"])


def test_a_csv_column_is_numbers_only_if_every_cell_would_be_written_the_same(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,n,zip,price\nr1,a,-2,01234,1.10\nr2,b,,12345,2.5\n")
    dataset = read_corpus(tmp_path, options=ReadOptions(metadata_fields=["n", "zip", "price"]))
    assert dataset.values == {
        "r1": {"n": -2, "zip": "01234", "price": "1.10"},
        "r2": {"n": None, "zip": "12345", "price": "2.5"},
    }


def test_sheets_and_parquet_keep_their_types(tmp_path):
    fields = {"n": 5, "s": "5", "ok": True, "day": date(2024, 2, 1), "no": None}
    row = {"id": "r", **fields, "text": "a"}
    book = openpyxl.Workbook()
    book.active.append(list(row))
    book.active.append(list(row.values()))
    book.save(tmp_path / "a.xlsx")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    for path in tmp_path.iterdir():
        dataset = read_corpus(path, options=ReadOptions(metadata_fields=[*fields]))
        assert repr(dataset.values) == repr({"r": fields})


def test_a_dataset_prints_its_counts_alone():
    dataset = Dataset([Document("d1", "Secret.")], {"d1": frozenset(["obrack"])})
    assert repr(dataset) == str(dataset) == "<Dataset: 1 document, 1 author>"
