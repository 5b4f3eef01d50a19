"""Tables and nested records: which column is the text, and how lists are read."""

import csv
import io
import json

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from das import Document, ReadOptions, read_corpus, stream_corpus
from das.errors import InvalidInput
from tests.sdk.test_readers import delimited, parquet, workbook
from tests.support.files import ABSTRACT, PROSE, labels, read, texts, write

PAPERS = [
    {
        "id": f"p{paper}",
        "authors": ["Someone Else"],
        "abstract": ABSTRACT,
        "reviews": [
            {"reviewer": name, "comments": PROSE[3 * n + paper]} for n, name in enumerate("xyz")
        ],
    }
    for paper in range(2)
]
REVIEWS = [review["comments"] for paper in PAPERS for review in paper["reviews"]]


@pytest.mark.parametrize(
    ("chosen", "other"),
    [
        ("abstract", "comments"),
        ("abstract", "main_review"),
        ("Abstract", "Gutachten"),
        ("comment", "essay"),
        ("body", "reply"),
    ],
)
@pytest.mark.parametrize(("name", "writer"), [("a.csv", delimited), ("a.parquet", parquet)])
def test_another_column_of_prose_is_asked_about(tmp_path, name, writer, chosen, other):
    files = {name: writer([{chosen: ABSTRACT, other: text} for text in PROSE])}
    with pytest.raises(InvalidInput, match=f"any of {chosen}, {other} .* --text-field"):
        read(tmp_path, files)
    assert texts(read(tmp_path, files, text_fields=[other])) == PROSE


def test_a_shorter_column_is_asked_about_if_it_is_named_like_a_text(tmp_path):
    row = {"content": ABSTRACT * 9, "aside": PROSE[0], "comments": PROSE[1]}
    with pytest.raises(InvalidInput, match="any of content, comments could"):
        read(tmp_path, {"a.jsonl": [row]})


def test_reviews_that_follow_all_the_papers_are_asked_about(tmp_path):
    rows = [{"abstract": f"{ABSTRACT} {n}"} for n in range(150)] + [{"comments": PROSE[0]}]
    with pytest.raises(InvalidInput, match="any of abstract, comments"):
        read(tmp_path, {"a.jsonl": rows})


@pytest.mark.parametrize(
    ("chosen", "others", "unread"),
    [
        ("text", {"rewritten": ABSTRACT}, ["rewritten"]),
        ("review", {"paper_abstract": ABSTRACT}, ["paper_abstract"]),
        ("abstract", {"title": ABSTRACT, "comments": "3", "authors": ABSTRACT}, ["title"]),
        ("body", {"url": "x" * 200, "extra": json.dumps({"a": ABSTRACT}), "flair": "a b c d"}, []),
    ],
)
def test_columns_that_are_not_the_text_are_not_asked_about(tmp_path, chosen, others, unread):
    dataset = read(tmp_path, {"a.csv": delimited([{chosen: text} | others for text in PROSE])})
    assert texts(dataset) == PROSE
    assert (dataset.summary().text_field, list(dataset.source.unread_prose)) == (chosen, unread)


@pytest.mark.parametrize(
    "files",
    [
        {"a.jsonl": PAPERS},
        {"a.json": {"papers": PAPERS}},
        {"a.parquet": parquet(PAPERS)},
        {"1.json": PAPERS[0], "2.json": PAPERS[1], "3.json": PAPERS[0] | {"reviews": []}},
    ],
    ids=["lines", "wrapped", "parquet", "folder"],
)
def test_a_path_crosses_a_list_and_each_item_has_its_own_author(tmp_path, files):
    with pytest.raises(InvalidInput, match=r"any of abstract, reviews\.comments"):
        read(tmp_path, files)
    dataset = read(tmp_path, files, text_fields=["reviews.comments"], metadata_fields=["id"])
    assert (texts(dataset), labels(dataset)) == (REVIEWS, list("xyzxyz"))
    assert dataset.documents[4] == Document("p1/2", REVIEWS[4], {"id": "p1"})
    assert dataset.summary().author_field == "reviews.reviewer"


def test_a_papers_authors_did_not_write_its_reviews_but_a_user_wrote_their_posts(tmp_path):
    unsigned = [paper | {"reviews": [{"comments": paper["id"]}]} for paper in PAPERS]
    assert not read(tmp_path, {"a.jsonl": unsigned}, text_fields=["reviews.comments"]).authors
    users = [{"user": "x", "blogs": [{"posts": [{"id": 7, "body": "a"}, {"id": 8, "body": "b"}]}]}]
    dataset = read(tmp_path, {"a.jsonl": users}, text_fields=["blogs.posts.body"])
    assert dataset.authors == {"7": {"x"}, "8": {"x"}}


def test_a_field_beside_the_text_goes_by_its_short_name_and_is_no_metadata_if_a_label(tmp_path):
    options = {"text_fields": ["reviews.comments"], "author_field": "reviewer"}
    assert labels(read(tmp_path, {"a.jsonl": PAPERS}, **options)) == list("xyzxyz")
    with pytest.raises(InvalidInput, match="never kept as metadata"):
        read(tmp_path, {"a.jsonl": PAPERS}, **options, metadata_fields=["reviews.reviewer"])


def test_authors_may_lie_in_a_list_of_objects(tmp_path):
    files = {"a.jsonl": [{"text": "a", "authors": [{"name": "x"}, {"name": "y"}]}]}
    with pytest.raises(InvalidInput, match=r"such as authors\.name"):
        read(tmp_path, files)
    assert labels(read(tmp_path, files, author_field="authors.name")) == ["x+y"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [(["a"], r"a is a list of objects. Name one of a\.t"), (["a.t", "b.t"], "different lists")],
)
def test_a_path_that_gives_no_one_text_is_refused(tmp_path, fields, words):
    with pytest.raises(InvalidInput, match=words):
        read(tmp_path, {"a.jsonl": [{"a": [{"t": "x"}], "b": [{"t": "y"}]}]}, text_fields=fields)


def test_a_list_of_strings_is_one_text_or_on_request_several(tmp_path):
    files = {"a.jsonl": [{"id": "u", "author": "x", "text": ["One. ", None, "Two."]}]}
    assert read(tmp_path, files).documents == [Document("u", "One. \n\nTwo.")]
    split = read(tmp_path, files, split_lists=True)
    assert split.documents == [Document("u/1", "One."), Document("u/3", "Two.")]
    assert labels(split) == ["x", "x"]


@pytest.mark.parametrize(
    "field", ["content.review", "content.review.value", "notes.content.review"]
)
def test_value_wrappers_are_seen_through_even_where_only_some_rows_have_them(tmp_path, field):
    forms = [{"value": ABSTRACT}, {"value": "b", "readers": ["all"]}, "c"]
    if not field.endswith(".value"):
        forms[0]["edited"] = True
    notes = [{"signatures": ["x"], "content": {"review": form}} for form in forms]
    dataset = read(tmp_path, {"a.json": {"notes": notes}}, text_fields=[field])
    assert (texts(dataset), labels(dataset)) == ([ABSTRACT, "b", "c"], list("xxx"))
    assert not dataset.source.unread_prose


def test_an_id_that_is_the_author_never_becomes_a_documents_id(tmp_path):
    path = write(tmp_path, {"a.csv": "id,text\nxavier,a\nyvonne,b\nxavier,c"})
    with pytest.raises(InvalidInput, match="--author-field"):
        read_corpus(path)
    options = ReadOptions(author_field="ID")
    dataset = read_corpus(path, options=options)
    assert labels(dataset) == ["xavier", "yvonne", "xavier"]
    assert not [one.id for one in dataset if "xavier" in one.id or "yvonne" in one.id]
    assert list(stream_corpus(path, options=options)) == dataset.documents


@pytest.mark.parametrize(
    ("pairs", "truth"), [("pairs.jsonl", "truth.jsonl"), ("small.jsonl", "small-truth.jsonl")]
)
def test_pairs_take_their_authors_from_the_truth_file(tmp_path, pairs, truth):
    files = {
        pairs: [
            {"id": "k", "fandoms": ["f", "g"], "pair": ["a", "b"]},
            {"id": "l", "fandoms": ["f", "h"], "pair": ["a", "c"]},
        ],
        truth: [{"id": "l", "authors": [1, 1]}, {"id": "k", "authors": [1, 2]}],
    }
    write(tmp_path, files)
    options = ReadOptions(metadata_fields=["fandoms"])
    for paths in ([tmp_path], [tmp_path / pairs], [tmp_path / truth, tmp_path / pairs]):
        dataset = read_corpus(*paths, options=options)
        assert dataset.authors == {"k/1": {"1"}, "k/2": {"2"}, "l/2": {"1"}}
        assert [(d.text, d.metadata["fandoms"]) for d in dataset] == [
            ("a", "f"),
            ("b", "g"),
            ("c", "h"),
        ]
        assert list(stream_corpus(*paths, options=options)) == dataset.documents
    with pytest.raises(InvalidInput, match="line 1: expected a pair's id and its two authors"):
        read(tmp_path, files | {truth: [{"id": "k", "same": True}]})


@pytest.mark.parametrize(
    "extra",
    [
        [["Response ID", "Start Date", "Why?"], ['{"ImportId":"_id"}', "", '{"ImportId":"Q"}']],
        [["Antwort-ID", "Beginn", "Warum?"], ["{'ImportId': 'id'}", "", "{'ImportId': 'Q'}"]],
        [["Response ID", "Start Date", "Why?"]],
        [["", "", "Open-Ended Response"]],
        [],
    ],
)
def test_a_surveys_extra_header_rows_are_no_documents(tmp_path, extra):
    rows = [["ResponseId", "StartDate", "Q1"], *extra, ["R_1", "May", "a"], ["R_2", "May", "b"]]
    table = io.StringIO()
    csv.writer(table).writerows(rows)
    for files in ({"a.csv": table.getvalue()}, {"a.xlsx": workbook(rows)}):
        dataset = read(tmp_path, files, text_fields=["Q1"])
        assert texts(dataset) == ["a", "b"]
        assert sum(dataset.skipped.values()) == len(extra)


@pytest.mark.parametrize(
    "column",
    [
        pyarrow.array([2**62], pyarrow.timestamp("us")),
        pyarrow.array([1], pyarrow.timestamp("ns", "Nowhere/Land")),
        pyarrow.array([b"\xff"]).view(pyarrow.string()),
    ],
    ids=["far date", "unknown zone", "bad string"],
)
def test_a_parquet_column_fails_the_read_only_if_it_is_used(tmp_path, column):
    path = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"id": [1], "odd": column, "text": ["a"]}), path)
    assert read_corpus(path).documents == [Document("1", "a")]
    with pytest.raises(InvalidInput, match=r"cannot be read in .*odd"):
        read_corpus(path, options=ReadOptions(metadata_fields=["odd"]))


KEYS = st.sampled_from(["text", "id", "author", "value", "pair", "reviews", "body", "a.b", ""])
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 0.5, "", "word", ABSTRACT]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)
PATHS = st.lists(KEYS, min_size=1, max_size=3).map(".".join)


@given(
    st.lists(st.dictionaries(KEYS, VALUES, max_size=4), min_size=1, max_size=3),
    st.lists(PATHS, max_size=2),
    st.just("") | PATHS,
    st.booleans(),
)
def test_any_records_give_documents_or_a_clear_error(tmp_path_factory, records, fields, by, split):
    folder = tmp_path_factory.getbasetemp()
    options = {"text_fields": fields, "author_field": by, "split_lists": split}
    try:
        dataset = read(folder, {"any.jsonl": records}, **options)
    except InvalidInput as error:
        dataset = str(error)
    if isinstance(dataset, str):
        assert "any.jsonl" in dataset
    else:
        assert len({one.id for one in dataset if one.text.strip()}) == len(dataset) > 0


@given(st.lists(st.lists(st.sampled_from("xyz"), max_size=3), min_size=1, max_size=4).filter(any))
def test_nested_records_give_what_their_flat_table_gives(tmp_path_factory, papers):
    folder = tmp_path_factory.getbasetemp()
    nested = [
        {
            "reviews": [
                {"id": f"{p}-{n}", "user": by, "text": f"{p} {n}"} for n, by in enumerate(own)
            ]
        }
        for p, own in enumerate(papers)
    ]
    flat = read(folder, {"flat.jsonl": [row for paper in nested for row in paper["reviews"]]})
    crossed = read(folder, {"nested.jsonl": nested}, text_fields=["reviews.text"])
    assert (crossed.documents, crossed.authors) == (flat.documents, flat.authors)


def test_parquets_lists_wrappers_and_null_objects_read_as_those_of_json(tmp_path):
    rows = [
        {"form": {"text": {"value": ["a", "b"]}}, "by": [{"name": "x"}], "meta": None},
        {"form": {"text": {"value": ["c"]}}, "by": [], "meta": {"year": 2020}},
    ]
    options = {
        "text_fields": ["form.text"],
        "author_field": "by.name",
        "metadata_fields": ["meta.year"],
    }
    for files in ({"a.jsonl": rows}, {"a.parquet": parquet(rows)}):
        dataset = read(tmp_path, files, **options)
        assert (texts(dataset), labels(dataset)) == (["a\n\nb", "c"], ["x", ""])
        assert dataset.documents[1].metadata == {"meta.year": "2020"}
