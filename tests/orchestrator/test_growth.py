"""Additions, refits, and writers that come at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import das
import das_local
from das import Document, SearchOptions, Target
from das_orchestrator.corpora.growth import parts_to_keep
from tests.support import speeches
from tests.support.speeches import ranking

pytestmark = pytest.mark.slow

DOCUMENTS = speeches.documents()
FIRST = DOCUMENTS[0]
EVERYONE = SearchOptions(top_k=100)


@given(st.integers(1, 2_000_000), st.lists(st.integers(1, 3000), max_size=300))
def test_parts_stay_few_and_no_addition_rewrites_much_until_a_tenth_is_added(fitted, additions):
    sizes = [fitted]
    for added in additions:
        kept = parts_to_keep(sizes, added)
        assert (kept == 0) == (10 * (sum(sizes[1:]) + added) >= sizes[0])
        rewritten = sum(sizes[kept:])
        assert kept == 0 or rewritten <= max(sizes[0] / 100, 64)
        sizes = [*sizes[:kept], rewritten + added]
        assert len(sizes) <= 120


def test_one_text_at_a_time_leaves_a_few_dozen_parts():
    sizes = [100_000]
    for _ in range(9_999):
        kept = parts_to_keep(sizes, 1)
        sizes = [*sizes[:kept], sum(sizes[kept:]) + 1]
        assert kept > 0
        assert len(sizes) <= 30


def test_an_added_text_scores_as_an_extra_candidate_did_and_moves_no_other(client):
    client.index("frozen", DOCUMENTS[:73])
    before = client.search("frozen", FIRST.id, EVERYONE, extra_candidates=DOCUMENTS[73:])
    for number, document in enumerate(DOCUMENTS[73:], start=1):
        contents = client.index("frozen", [document]).corpus.contents
        assert (contents.documents, contents.added_since_fit) == (73 + number, number)
    assert ranking(client.search("frozen", FIRST.id, EVERYONE)) == ranking(before)
    assert sorted(client.documents("frozen"), key=str) == sorted(DOCUMENTS, key=str)

    last = DOCUMENTS[-1]
    assert list(client.documents("frozen", ids=[last.id, last.id])) == [last]
    assert last in client.documents("frozen", metadata=last.metadata)
    others = Target(id=FIRST.id, exclude_metadata=last.metadata)
    assert last.id not in [m.id for m in client.search("frozen", others, EVERYONE).matches]
    assert client.search("frozen", last.id, SearchOptions(explain=True)).matches[0].habits

    assert client.index("frozen", []).corpus.contents.added_since_fit == 0
    assert ranking(client.search("frozen", last.id)) == ranking(client.search("speeches", last.id))


def test_growing_by_a_tenth_ranks_as_a_fresh_index(client):
    client.index("tenth", DOCUMENTS[:70])
    assert client.index("tenth", DOCUMENTS[70:76]).corpus.contents.added_since_fit == 6
    assert client.index("tenth", DOCUMENTS[76:]).corpus.contents.added_since_fit == 0
    assert ranking(client.search("tenth", FIRST.id)) == ranking(client.search("speeches", FIRST.id))


def test_counts_and_flags_after_additions_are_those_of_a_fresh_index(client):
    more = [
        *(Document(f"copy{n}", DOCUMENTS[1].text, {"kind": "copy"}) for n in range(3)),
        Document("new", "Short."),
        Document("new again", "Short."),
    ]
    fresh = client.index("fresh", [*DOCUMENTS, *more]).corpus.contents
    client.index("counted", DOCUMENTS)
    for document in more:
        grown = client.index("counted", [document]).corpus.contents
    assert grown == replace(fresh, added_since_fit=5)
    flagged = {m.id for m in client.search("counted", FIRST.id, EVERYONE).matches if m.duplicate}
    assert flagged == {DOCUMENTS[1].id, *(document.id for document in more)}


def test_sending_stored_documents_again_writes_nothing(client):
    before = client.corpus("speeches")
    assert client.index("speeches", DOCUMENTS).corpus == before


def test_a_temporary_corpus_that_is_kept_outlives_the_process(tmp_path):
    with das_local.start(tmp_path, judge="none") as client:
        client.index("c", DOCUMENTS[:40], temporary=True)
        client.index("c", DOCUMENTS[40:41])
    with das_local.start(tmp_path, judge="none") as client:
        assert len(client.search("c", FIRST.id, EVERYONE).matches) == 40


def test_a_job_keeps_its_parts_while_the_corpus_grows_past_them(deployment):
    with deployment.started(job_workers=0) as client:
        client.index("c", DOCUMENTS[:40])
        client.index("c", DOCUMENTS[40:41])
        expected = client.search("c", FIRST.id, EVERYONE)
        job = client.submit("c", [FIRST.id], EVERYONE)
        client.index("c", DOCUMENTS[41:42])
        client.index("c", DOCUMENTS[42:])
    with deployment.started() as client:
        assert list(map(ranking, client.watch(job.id))) == [ranking(expected)]
        client.search("c", FIRST.id)
        assert deployment.generations() == {client.corpus("c").generation}


def test_writers_to_one_corpus_take_turns(client):
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda document: client.index("turns", [document]), DOCUMENTS[:3]))
    assert sorted(client.documents("turns"), key=str) == sorted(DOCUMENTS[:3], key=str)


@pytest.mark.parametrize("replicas", [1, 2])
def test_four_clients_add_at_once_and_all_their_texts_are_found(replicas, das_command, request):
    das_command.environment["DAS_JUDGE_ADDRESS"] = "none"
    if replicas == 1:
        addresses = [das_command.serve("all", "--judge", "none").address]
    else:
        settings = {
            "DAS_DATABASE_URL": request.getfixturevalue("postgres_server").database(),
            "DAS_RETRIEVER_ADDRESS": das_command.serve("retriever").address,
            "DAS_EMBEDDER_ADDRESS": das_command.serve("embedder").address,
        }
        addresses = [das_command.serve("orchestrator", **settings).address for _ in range(2)]
    together = threading.Barrier(4)

    def add(number):
        with das.Client(addresses[number % replicas]) as client:
            together.wait()
            client.index("c", DOCUMENTS[number:72:4])
            client.index("c", DOCUMENTS[72 + number :: 4])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add, range(4)))
    with das.Client(addresses[0]) as client:
        found = client.search("c", Target(text=FIRST.text), EVERYONE).matches
    assert {match.id for match in found} == {document.id for document in DOCUMENTS}
