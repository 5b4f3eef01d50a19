import math
import re
import textwrap
import zlib
from dataclasses import replace

import pytest

import das_local
from das import Document, SearchOptions, Target
from das.errors import InvalidInput, NotFound, SetupError
from tests.support import speeches
from tests.support.commands import eventually, holds
from tests.support.speeches import ranking

DOCUMENTS = speeches.documents()
FIRST = DOCUMENTS[0]
ODD_TEXTS = ["this is an example.", "!!!", "今天天气很好我们走", "x" * 20_000, "a", "🙂", "\0"]


@pytest.mark.parametrize(
    "size", [1, 2, 20, *(pytest.param(size, marks=pytest.mark.slow) for size in (3, 4, 7))]
)
def test_odd_texts_in_tiny_corpora_get_finite_scores_and_short_ones_a_flag(client, size):
    texts = [*ODD_TEXTS, *(document.text for document in DOCUMENTS)][:size]
    client.index("odd", [Document(str(n), text) for n, text in enumerate(texts)], replace=True)
    for text, result in zip(
        texts, client.search_many("odd", [Target(text=text) for text in texts]), strict=True
    ):
        assert len(result.matches) == size
        assert all(
            math.isfinite(m.score) and m.short == (len(texts[int(m.id)]) < 100)
            for m in result.matches
        )
        assert any("very short" in warning for warning in result.warnings) == (len(text) < 100)


def test_a_script_without_spaces_links_as_well(client):
    def ideographs(word):
        return "".join(
            chr(0x4E00 + zlib.crc32(part.encode()) % 20_000) for part in textwrap.wrap(word[0], 5)
        )

    client.index(
        "unspaced", [Document(d.id, re.sub(r"\w+ ?", ideographs, d.text)) for d in DOCUMENTS]
    )
    authors = speeches.dataset().authors
    results = client.search_many("unspaced", authors)
    # Chance is 7 of 80.
    assert sum(authors[result.matches[0].id] == authors[result.target] for result in results) > 30


def test_awkward_ids_indexed_twice_are_four_documents(client):
    documents = [
        Document(name, old.text)
        for name, old in zip(["1-0", "a/b.txt", "007", "7"], DOCUMENTS, strict=False)
    ]
    summaries = [client.index("ids", [*documents, Document("blank", "  ")]) for _ in range(2)]
    assert [(s.added, s.replaced, s.skipped) for s in summaries] == [(4, 0, 1), (0, 4, 1)]
    assert sorted(client.documents("ids"), key=str) == sorted(documents, key=str)


def test_adding_replacing_and_removing_rank_as_a_fresh_index(client):
    stale, stray = (
        replace(DOCUMENTS[5], text="An earlier draft."),
        Document("stray", "To be removed."),
    )
    client.index("grown", [*DOCUMENTS[40:], stale, stray])
    summary = client.index("grown", DOCUMENTS[:40], remove=["stray"])
    assert (summary.added, summary.replaced, summary.removed) == (39, 1, 1)
    assert ranking(client.search("grown", FIRST.id)) == ranking(client.search("speeches", FIRST.id))


def test_fifty_copies_are_kept_flagged_and_as_easy_to_find_as_one(client):
    best = client.search("speeches", FIRST.id).matches[0]
    (text,) = (document.text for document in DOCUMENTS if document.id == best.id)
    summary = client.index("copies", [*DOCUMENTS, *(Document(f"copy{n}", text) for n in range(49))])
    assert summary.corpus.contents.duplicates == 49
    matches = client.search("copies", FIRST.id, SearchOptions(top_k=50)).matches
    assert [(m.retrieval_score, m.duplicate) for m in matches] == [
        (pytest.approx(best.retrieval_score, abs=1e-3), True)
    ] * 50
    assert min(match.score for match in matches) >= best.score


@pytest.mark.slow
def test_forty_documents_of_a_megabyte_are_all_searchable(client):
    big = [Document(old.id, (old.text * 1200)[:1_000_000]) for old in DOCUMENTS[:40]]
    client.index("big", big)
    assert len(client.search("big", FIRST.id, SearchOptions(top_k=50)).matches) == 39


def broken_source():
    yield Document("new", "A new text.")
    raise OSError("The disk is gone.")


@pytest.mark.parametrize(
    ("documents", "remove", "error"),
    [
        (broken_source(), [], OSError),
        ([Document("a", "One."), Document("a", "Two.")], [], InvalidInput),
        ([Document("a", "x" * (5 << 20))], [], InvalidInput),
        ([], [FIRST.id, "unknown"], NotFound),
        ([], [document.id for document in DOCUMENTS], InvalidInput),
    ],
    ids=range(5),
)
def test_a_failed_index_changes_nothing(client, documents, remove, error):
    before = client.corpus("speeches")
    with pytest.raises(error):
        client.index("speeches", documents, remove=remove)
    assert client.corpus("speeches") == before
    assert len(client.search("speeches", FIRST.id).matches) == 20


@pytest.mark.slow
def test_a_search_keeps_its_generation_while_the_corpus_is_deleted(client):
    client.index("pinned", DOCUMENTS)
    results = client.search_many("pinned", [FIRST.id] * 600)
    first = next(results)
    client.delete_corpus("pinned")
    # A target's place in its batch can move the second stage's last digit.
    expected = [replace(m, score=pytest.approx(m.score, abs=1e-4)) for m in first.matches]
    assert [list(result.matches) for result in results] == [expected] * 599


@pytest.mark.slow
def test_a_killed_index_leaves_the_corpus_whole_and_none_of_its_text(das_command, speeches_file):
    das, search = das_command, ("search", "--corpus", "c", "--id", FIRST.id, "--judge", "none")
    das("index", speeches_file, "--corpus", "c")
    before, generations = das.json(*search), set((das.home / "retriever").iterdir())
    (das.folder / "more.csv").write_text(
        "text\n" + "".join(f"Unfinished marker {n}\n" for n in range(3000))
    )
    indexing = das.start("index", "more.csv", "--corpus", "c")
    (partial,) = eventually(
        lambda: {p for p in (das.home / "retriever").iterdir() if p.is_dir()} - generations
    )
    indexing.kill()
    assert indexing.wait() == -9
    assert das.json(*search) == before
    assert not partial.exists()


@pytest.mark.slow
def test_removing_and_deleting_leave_no_text_behind(das_command):
    das = das_command
    (das.folder / "a.csv").write_text(
        "id,text,author\n1,First marker,Named Person\n2,Second marker,Named Person\n"
    )
    das("index", "a.csv", "--corpus", "c")
    assert holds(das.home, "First marker")
    assert not holds(das.home, "Named Person")
    das("corpus", "remove", "c", "--id", "1")
    assert not holds(das.home, "First marker")
    assert das("corpus", "show", "c", "--ids").stdout == "2\n"
    assert [corpus["name"] for corpus in das.json("corpus", "list")] == ["c"]
    das("corpus", "delete", "c")
    assert not holds(das.home, "marker")
    das("corpus", "show", "c", status=3)


def test_other_versions_are_explained_and_a_rebuild_upgrades_features(tmp_path, monkeypatch):
    with das_local.start(tmp_path, judge="none") as client:
        client.index("old", DOCUMENTS[:5])
        monkeypatch.setattr("das_embedder.embedder.FEATURE_VERSION", 99)
        with pytest.raises(SetupError, match=r"version 99\. Run `das corpus rebuild old`"):
            client.search("old", FIRST.id)
        assert client.index("old", []).corpus.contents.recipe.feature_version == 99
        with pytest.raises(SetupError, match="differ in release"):
            client.search("old", FIRST.id)
        monkeypatch.setattr("das_retriever.generation.FEATURE_VERSION", 99)
        assert len(client.search("old", FIRST.id).matches) == 4
    monkeypatch.setattr("das_retriever.layout.FORMAT_VERSION", 0)
    with (
        das_local.start(tmp_path, judge="none") as client,
        pytest.raises(SetupError, match="Upgrade DAS"),
    ):
        client.search("old", FIRST.id)
