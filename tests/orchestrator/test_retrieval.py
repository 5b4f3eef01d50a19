import random
import re
from collections import Counter
from statistics import fmean

import pytest

from das import Document, Rerank, Retrieval, SearchOptions, Target
from das.errors import InvalidInput, NotFound
from tests.support import speeches
from tests.support.speeches import ranking

DOCUMENTS = speeches.documents()
FIRST = DOCUMENTS[0]
EVERYONE = SearchOptions(top_k=200)


def test_the_nearest_text_mostly_shares_the_author_and_is_never_the_target(client):
    authors = speeches.dataset().authors
    results = list(client.search_many("speeches", authors, EVERYONE))
    assert all({m.id for m in r.matches} == authors.keys() - {r.target} for r in results)
    # Chance is 7 in 79.
    assert fmean(authors[r.matches[0].id] == authors[r.target] for r in results) > 0.4


def test_row_order_and_ids_change_nothing(client):
    shuffled = random.Random(1).sample(DOCUMENTS, len(DOCUMENTS))
    client.index("shuffled", [Document(old.id[::-1], old.text) for old in shuffled])
    found = ranking(client.search("shuffled", FIRST.id[::-1]))
    assert [(name[::-1], score) for name, score in found] == ranking(
        client.search("speeches", FIRST.id)
    )


def test_an_outside_copy_of_a_text_finds_it_first_and_flags_it(client):
    first, *rest = client.search(
        "speeches", Target(text=FIRST.text), SearchOptions(top_k=21, rerank=Rerank.NONE)
    ).matches
    assert (first.id, first.duplicate) == (FIRST.id, True)
    stored = client.search("speeches", FIRST.id, SearchOptions(rerank=Rerank.NONE)).matches
    assert [m.id for m in rest] == [m.id for m in stored]
    assert all(match.score == match.retrieval_score for match in stored)


def test_candidates_can_be_restricted_and_excluded(client):
    def found(**filters):
        return {
            m.id
            for m in client.search("speeches", Target(id=FIRST.id, **filters), EVERYONE).matches
        }

    ids = [document.id for document in DOCUMENTS]
    assert found(only=ids[:5], exclude=[ids[1]]) == set(ids[2:5])
    assert found(only=[]) == set()
    other_years = {d.id for d in DOCUMENTS if d.metadata != FIRST.metadata}
    assert found(exclude_metadata=FIRST.metadata) == other_years != set(ids[1:])


def test_an_extra_candidate_scores_as_its_stored_twin_and_is_not_kept(client):
    extra = Document("extra", DOCUMENTS[3].text)
    matches = client.search("speeches", FIRST.id, EVERYONE, extra_candidates=[extra]).matches
    stored, given = ({m.id: m for m in matches}[name] for name in (DOCUMENTS[3].id, "extra"))
    assert given.retrieval_score == pytest.approx(stored.retrieval_score, abs=5e-4)
    # Its crowding is an estimate.
    assert given.score == pytest.approx(stored.score, abs=1.5)
    assert list(client.documents("speeches", ids=["extra"])) == []


def test_explain_names_planted_habits_where_they_stand(client):
    quirky = [
        Document(f"q{n}", DOCUMENTS[n * 20].text.replace(", ", " ,, whilst ")) for n in (1, 2)
    ]
    client.index("quirks", [*DOCUMENTS[:15], *DOCUMENTS[50:], *quirky])
    match = client.search("quirks", "q1", SearchOptions(top_k=1, explain=True)).matches[0]
    assert match.id == "q2"
    assert {"whilst", ",,"} <= {habit.in_target for habit in match.habits}
    for habit in match.habits:
        assert quirky[0].text[habit.spans[0].start : habit.spans[0].end] == habit.in_target


@pytest.mark.parametrize(
    ("corpus", "target", "options", "error", "words"),
    [
        ("nowhere", FIRST.id, {}, NotFound, "no corpus named nowhere"),
        ("../up", FIRST.id, {}, InvalidInput, "corpus name"),
        ("speeches", "nobody", {}, NotFound, "no document 'nobody'"),
        ("speeches", Target(text=" \n"), {}, InvalidInput, "is empty"),
        ("speeches", FIRST.id, {"judge": "http://127.0.0.1:1"}, NotFound, "no judge named"),
        ("speeches", FIRST.id, {"retrieval": Retrieval.DENSE}, InvalidInput, "no dense vectors"),
        ("speeches", FIRST.id, {"retrieval": Retrieval.NONE}, InvalidInput, "nothing would rank"),
        ("speeches", FIRST.id, {"pool": 10**6}, InvalidInput, "pool must be from 1 to 20,000"),
        ("speeches", FIRST.id, {"trials": 101}, InvalidInput, "trials must be from 1 to 100"),
        ("speeches", FIRST.id, {"top_k": 1 << 40}, InvalidInput, "out of range"),
    ],
)
def test_a_wrong_request_names_its_cause(client, corpus, target, options, error, words):
    with pytest.raises(error, match=words):
        client.search(corpus, target, SearchOptions(**options))


def test_a_temporary_corpus_in_memory_ranks_as_qdrant_does(client):
    client.index("temporary", DOCUMENTS, temporary=True)
    targets = [Target(id=d.id, exclude_metadata=d.metadata) for d in DOCUMENTS]
    for ours, qdrants in zip(
        *(client.search_many(name, targets) for name in ("temporary", "speeches")), strict=True
    ):
        assert [m.id for m in ours.matches] == [m.id for m in qdrants.matches]
        assert [m.score for m in ours.matches] == pytest.approx(
            [m.score for m in qdrants.matches], abs=1e-3
        )
    assert "temporary" not in [corpus.name for corpus in client.corpora()]


def test_a_minimum_score_applies_to_the_first_stage_and_can_leave_no_match(client):
    matches = client.search("speeches", FIRST.id).matches
    firsts = sorted((match.retrieval_score for match in matches), reverse=True)
    for lowest, count in ((firsts[2] - 1e-3, 3), (firsts[0] + 1, 0)):
        kept = client.search("speeches", FIRST.id, SearchOptions(min_score=lowest)).matches
        assert [m.id for m in kept] == [m.id for m in matches if m.retrieval_score >= lowest]
        assert len(kept) == count


def test_a_well_known_pattern_is_put_into_plain_words(client):
    draft, earlier = (document.text.lower() for document in (DOCUMENTS[60], DOCUMENTS[70]))
    options = SearchOptions(explain=True)
    (match,) = client.search(
        "speeches",
        Target(text=draft, only=[]),
        options,
        extra_candidates=[Document("mine", earlier)],
    ).matches
    (habit,) = (
        habit for habit in match.habits if habit.description == "a small letter after a full stop"
    )
    assert all(draft[span.start - 2 : span.start] in (". ", "? ", "! ") for span in habit.spans)


def test_a_search_fetches_its_targets_once_and_explains_their_matches_in_one_batch(client, caplog):
    options = SearchOptions(judge="none", explain=True, excerpt_characters=50)
    with caplog.at_level("INFO", "das"):
        result = client.search("speeches", FIRST.id, options)
    calls = Counter(re.findall(r"das\.v1\.(?:Embedder|Retriever)/(\w+)", caplog.text))
    assert all(match.habits and len(match.excerpt) == 50 for match in result.matches)
    # A fetch for the target and one for its twenty matches. Only the target is embedded.
    assert calls == {"Fetch": 2, "Embed": 1, "Query": 1, "Rerank": 1, "Explain": 1, "Locate": 1}


@pytest.mark.parametrize("size", [2, 7, 33, 80])
def test_a_targets_place_and_company_change_no_more_than_a_scores_last_digits(client, size):
    ids = random.Random(size).sample([document.id for document in DOCUMENTS], size)
    together = list(client.search_many("speeches", ids, EVERYONE))
    # A matrix product treats its last rows apart.
    for result in (together[0], together[size // 2], together[-1]):
        alone = client.search("speeches", result.target, EVERYONE)
        assert {m.id: m.score for m in result.matches} == pytest.approx(
            {m.id: m.score for m in alone.matches}, abs=1e-4
        )


def test_targets_beyond_what_a_search_keeps_in_memory_rank_the_same(client, monkeypatch):
    ids = [document.id for document in DOCUMENTS[:9]]
    expected = list(map(ranking, client.search_many("speeches", ids)))
    monkeypatch.setattr("das_orchestrator.search.texts._KEPT_CHARACTERS", 4000)
    assert list(map(ranking, client.search_many("speeches", ids))) == expected
