"""A table in memory gives what its file gives, and its release comes back in kind."""

import io
import json
import pickle
import subprocess
import sys
from dataclasses import asdict, replace
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import das
from das._protect.settings import as_keywords
from das._readers.frames import FrameKind
from das._release_files.frames import to_frame
from das._release_files.table import ReleaseTable
from das.errors import InvalidInput, Refused
from tests.support import writers

KINDS = {
    "dicts": list,
    "pandas": pd.DataFrame,
    "nullable pandas": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "arrow-backed pandas": lambda rows: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
    "categorical pandas": lambda rows: pd.DataFrame(rows).astype("category"),
    "dicts from pandas": lambda rows: pd.DataFrame(rows).to_dict("records"),
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "arrow": pa.Table.from_pylist,
    "arrow stream": lambda rows: pa.Table.from_pylist(rows).to_reader(),
}
ANYWAY = ("within", "outside", "unmeasured", "columns")
ROW = st.fixed_dictionaries(
    {
        "review": st.sampled_from([None, "", "Fine.", "Too long.\r\nAnd dull. ", "nan", "很好"]),
        "reviewer": st.sampled_from([None, 7, 8, 120034]),
        "stars": st.sampled_from([None, 1, 5]),
    }
)


def contents(dataset):
    source = replace(dataset.source, files=0)
    return dataset.documents, dataset.authors, dataset.skipped, dataset.values, source


def as_file(rows, path):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@settings(max_examples=8)
@given(st.lists(ROW, max_size=12))
def test_every_kind_of_table_reads_as_its_file_does(tmp_path_factory, rows):
    rows = [{"review": "A first one.", "reviewer": 7, "stars": 2}, *rows]
    options = das.ReadOptions(metadata_fields=["stars"])
    path = as_file(rows, tmp_path_factory.mktemp("rows") / "rows.jsonl")
    expected = contents(das.read_corpus(path, options=options))
    for name, make in KINDS.items():
        assert contents(das.read_frame(make(rows), options=options)) == expected, name


@pytest.mark.parametrize(
    "gap", [None, np.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT")]
)
def test_every_missing_value_is_an_empty_cell(gap):
    rows = [
        {"text": "One.", "author": gap, "day": gap},
        {"text": gap, "author": "a", "day": 1},
        {"text": "Two.", "author": np.array([gap, np.int64(4)], object), "day": np.int8(2)},
    ]
    for table in (rows, pd.DataFrame(rows, dtype=object)):
        read = das.read_frame(table, options=das.ReadOptions(metadata_fields=["day"]))
        assert [(one.text, one.metadata) for one in read] == [("One.", {}), ("Two.", {"day": "2"})]
        assert list(read.authors.values()) == [{"4"}]
        assert read.skipped == {"empty text": 1}


def test_nested_columns_read_as_in_a_parquet_file(tmp_path):
    rows = [
        {"id": "p1", "reviews": [{"text": "Good.", "by": ["a", "b"]}], "paper": {"year": 2020}},
        {"id": "p2", "reviews": [{"text": "Bad.", "by": ["c"]}] * 2, "paper": None},
    ]
    pl.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    options = das.ReadOptions(
        text_fields=["reviews.text"], author_field="by", metadata_fields=["paper.year"]
    )
    expected = das.read_corpus(tmp_path / "a.parquet", options=options)
    assert len(expected) == 3
    for table in (rows, pl.DataFrame(rows), pd.read_parquet(tmp_path / "a.parquet")):
        assert contents(das.read_frame(table, options=options)) == contents(expected)


def test_a_surveys_header_rows_are_no_answers(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text(
        'ResponseId,comment\nResponse ID,What did you think?\n"{""ImportId"":""a""}",'
        '"{""ImportId"":""b""}"\nR_1,It was fine.\n'
    )
    read = das.read_frame(pd.read_csv(path))
    assert [one.text for one in read] == ["It was fine."]
    assert contents(read) == contents(das.read_corpus(path))


def test_a_frame_that_is_named_by_its_first_row_is_refused():
    lines = [f"{n},user{n % 3},Secret words that someone wrote on day {n}." for n in range(9)]
    frame = pd.read_csv(io.StringIO("\n".join(lines)))
    with pytest.raises(InvalidInput, match="no header") as caught:
        das.audit(frame, text=frame.columns[2], author=frame.columns[1])
    assert "Secret" not in str(caught.value)


def test_numbered_columns_are_named_by_their_numbers():
    rows = [
        [number, number % 3, f"The text of the row with the number {number}."]
        for number in range(9)
    ]
    options = das.ReadOptions(text_fields=["2"], author_field="1", id_field="0")
    for table in (
        pd.DataFrame(rows),
        pd.DataFrame(rows).astype(str),
        list(map(dict, map(enumerate, rows))),
    ):
        assert das.read_frame(table, options=options).authors["4"] == {"1"}
    levels = pd.MultiIndex.from_tuples([("id", ""), ("user", "name"), ("text", "")])
    assert das.read_frame(pd.DataFrame(rows, columns=levels)).authors["4"] == {"1"}


def test_a_named_index_is_a_column_and_the_frame_is_left_as_it_was():
    frame = pd.DataFrame({"id": [5, 6], "user": ["a", "b"], "text": ["One.", "Two."]})
    for indexed in (frame.set_index(["id", "user"]), frame.set_index("id", drop=False)):
        before = indexed.copy()
        assert das.read_frame(indexed).authors == {"5": {"a"}, "6": {"b"}}
        pd.testing.assert_frame_equal(indexed, before)
    assert len(das.read_frame(frame.set_axis([0, 0]))) == 2


@pytest.mark.parametrize(
    ("table", "keywords", "message"),
    [
        ([{"a": "One.", "b": "x"}], {}, "no text column among a, b. Name one with text="),
        ([{"text": "One."}], {"author": "by"}, "no column 'by' among text. Correct author="),
        ([{"text": "A.", "id": 1}, {"text": "B.", "id": 1}], {}, "row 1 and The table, row 2"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), {}, "several columns are named"),
        (pa.table([["a"], ["b"]], ["text", "text"]), {}, "several columns are named"),
        (pd.DataFrame({"text": []}), {}, "has no rows"),
        (pd.DataFrame({"text": [np.nan]}), {}, "no text to read in text"),
        (pd.Series(["Secret."]), {}, "Series is no table"),
        ({"text": ["Secret."]}, {}, "dict is no table"),
        (["Secret."], {}, "row 1: expected a dict"),
        (None, {}, "NoneType is no table"),
        (das.Dataset([das.Document("a", "One.")]), {"text": "review"}, "Leave out text="),
        ([{"text": "One."}], {"options": "text"}, "Give columns by keyword"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, keywords, message):
    for call in (das.audit, das.protect):
        with pytest.raises(InvalidInput, match=message) as caught:
            call(table, **keywords)
        assert "Secret" not in str(caught.value)


@pytest.mark.slow
def test_an_audit_gives_the_same_figures_however_it_is_called(tmp_path, client):
    rows = [
        {"words": row["text"], "by": row["author"], "mood": row["mood"]}
        for row in writers.rows(authors=12, texts=4, sentences=2)
    ]
    path = as_file(rows, tmp_path / "rows.jsonl")
    reading = das.ReadOptions(text_fields=["words"], author_field="by", metadata_fields=["mood"])
    dataset = das.read_corpus(path, options=reading)
    options = das.AuditOptions(exclude_same=["mood"])
    expected = asdict(das.audit(das.InProcess(), dataset, options))
    for table in (pd.DataFrame(rows), path):
        assert asdict(das.audit(table, options, text="words", author="by")) == expected
    assert asdict(das.audit(dataset, options)) == expected
    assert asdict(das.audit(client=das.InProcess(), dataset=dataset, options=options)) == expected

    numbered = pd.DataFrame(rows).set_axis(range(3), axis="columns")
    served = das.audit(client, numbered, text=0, author=1)
    assert (served.documents, served.read.authors) == (48, 12)


@pytest.mark.slow
def test_a_frame_is_refused_as_its_file_is_and_told_what_to_try(tmp_path):
    rows = writers.rows(authors=3, sentences=1)
    protected = das.protect(pd.DataFrame(rows))
    assert protected.summary == das.protect(as_file(rows, tmp_path / "rows.jsonl")).summary
    with pytest.raises(Refused, match=r"Finding unmeasured"):
        protected.to_frame()
    with pytest.raises(Refused, match=r"Finding unmeasured"):
        das.write_release(protected, tmp_path / "release.csv")
    with_a_cure = replace(protected.summary, next_options=["--passages"])
    with pytest.raises(Refused, match="ProtectOptions passages=True"):
        replace(protected, summary=with_a_cure).to_frame()
    assert "refused" in protected._repr_html_().lower()


def test_a_refusals_next_options_are_spelt_for_python():
    words = "--passages --max-change 0.15 --keep-field a --keep-field b:year --accept unmeasured"
    assert as_keywords(words.split()) == (
        "passages=True, max_change=0.15, keep_fields=['a', 'b:year'], accept=['unmeasured']"
    )


def test_a_type_brings_no_hidden_value_and_no_false_order_along():
    nested = FrameKind("polars", {"tags": pl.List(pl.Enum(["a", "SECRET"]))})
    release = to_frame(ReleaseTable(["tags"], [[["a"]]]), nested)
    assert release.schema == {"tags": pl.List(pl.String)}
    ordered = FrameKind("arrow", {"mood": pa.dictionary(pa.int8(), pa.string(), ordered=True)})
    assert not to_frame(ReleaseTable(["mood"], [["high"], ["low"]]), ordered)["mood"].type.ordered


def typed_table():
    rows = writers.rows(authors=3, sentences=1)
    cycle = lambda *values: [values[number % len(values)] for number in range(len(rows))]  # noqa: E731
    return pa.table(
        {
            "liked": [row["text"] for row in rows],
            "disliked": [row["text"] for row in writers.rows(authors=3, sentences=1, seed=1)],
            "by": [row["author"] for row in rows],
            "id": [row["id"] for row in rows],
            "stars": pa.array(cycle(1, 5, None), pa.int8()),
            "score": pa.array(cycle(0.1, None, 2.5), pa.float32()),
            "paid": cycle(True, False, None),
            "price": cycle(Decimal("1.10"), Decimal("2.00"), None),
            "seen": cycle(datetime(2020, 1, 2, 3, tzinfo=UTC), None, None),
            "day": cycle(date(2020, 1, 2), date(2021, 3, 4), None),
            "tags": cycle(["a"], [], None),
            "mood": pa.array(cycle("low", "high", None)).dictionary_encode(),
            "private": cycle("left out"),
        }
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "as_arrow"),
    [
        (lambda table: table, pa.table),
        (pa.Table.to_pandas, pa.table),
        (lambda table: table.to_pandas().convert_dtypes(), pa.table),
        (lambda table: pl.DataFrame(table).lazy(), lambda frame: pa.table(frame.collect())),
        (pa.Table.to_pylist, pa.Table.from_pylist),
    ],
)
def test_a_release_comes_back_in_kind_with_its_columns_types(make, as_arrow):
    frame = make(typed_table())
    kept = ["stars", "score", "paid", "price", "seen", "tags", "mood"]
    options = das.ProtectOptions(accept=ANYWAY, keep_fields=[*kept, "day:year"], max_withheld=0)
    protected = das.protect(frame, options, text=["liked", "disliked"], author="by")
    release = protected.to_frame()
    assert type(release) is type(frame)

    before, after = as_arrow(frame), as_arrow(release)
    assert after.column_names == ["id", "liked", "disliked", *kept, "day"]
    assert after.select(kept).schema.types == before.select(kept).schema.types
    assert pa.types.is_integer(after["day"].type)
    originals = {row["id"]: row for row in before.to_pylist()}
    assert after["id"].to_pylist() == sorted(protected.key)
    assert len(protected.key) == len(originals)
    for row in after.to_pylist():
        original = originals[protected.key[row["id"]]]
        assert [row[name] for name in kept] == [original[name] for name in kept]
        assert row["day"] == (original["day"] and original["day"].year)


@pytest.mark.slow
def test_a_release_has_nothing_of_the_old_index_order_attributes_or_categories():
    rows = writers.rows(authors=3, sentences=1)
    rows.append({"id": "last", "text": None, "author": "u0", "mood": "SECRET value"})
    moods = ["low", "SECRET value", "high"]
    frame = pd.DataFrame(rows, index=[f"SECRET {number}" for number in range(len(rows))])
    frame.attrs["source"] = "SECRET place"
    options = das.ProtectOptions(accept=ANYWAY, keep_fields=["mood"])

    for ordered, categories in ((True, ["low", "high"]), (False, ["high", "low"])):
        protected = das.protect(
            frame.astype({"mood": pd.CategoricalDtype(moods, ordered)}), options
        )
        release = protected.to_frame()
        assert b"SECRET" not in pickle.dumps(release)
        assert "SECRET" not in repr(protected.kind)
        assert list(release.index) == list(range(len(release)))
        assert list(release["mood"].cat.categories) == categories
        # The new ids are random, so their order is too.
        assert list(release["id"]) == sorted(protected.key)

    for kind in (pl.Enum(moods), pl.Categorical):
        release = das.protect(pl.DataFrame(rows).cast({"mood": kind}), options).to_frame()
        assert isinstance(release, pl.DataFrame)
        assert release["mood"].dtype.base_type() == kind.base_type()
        assert b"SECRET" not in pickle.dumps(release) + pickle.dumps(release.to_arrow())
        file = io.BytesIO()
        release.write_parquet(file, compression="uncompressed")
        assert b"SECRET" not in file.getvalue() + release.write_ipc(None).getvalue()


@pytest.mark.slow
def test_it_runs_without_pandas_and_polars(tmp_path):
    path = as_file(writers.rows(authors=3, sentences=1), tmp_path / "rows.jsonl")
    for name in ("pandas", "polars"):
        (tmp_path / f"{name}.py").write_text("raise ModuleNotFoundError")
    program = f"""
import json, das, pyarrow
rows = [json.loads(line) for line in open({str(path)!r})]
print(das.audit(pyarrow.Table.from_pylist(rows)).documents)
print(type(das.protect({str(path)!r}, das.ProtectOptions(accept={ANYWAY})).to_frame()).__name__)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == ["6", "Table"], done.stderr
