from dataclasses import replace

import pytest

from das import DasError, Document, Retrieval, SearchOptions, Target, Tournament
from tests.support import speeches
from tests.support.fake_judge import FakeJudge, services_with

PAPER = SearchOptions(tournament=Tournament.PAPER, no_cache=True)
TARGET = speeches.documents()[0]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    judge = FakeJudge()
    with services_with(judge, tmp_path_factory.mktemp("home")) as client:
        client.index("speeches", speeches.dataset())
        yield client, judge


@pytest.fixture
def client(stack):
    return stack[0]


@pytest.fixture
def judge(stack):
    stack[1].__init__()
    return stack[1]


def test_a_perfect_judge_lifts_the_last_of_a_group_to_first_under_its_own_id(client, judge):
    tenth = client.search("speeches", TARGET.id, SearchOptions(judge="none")).matches[9]
    (wanted,) = client.documents("speeches", ids=[tenth.id])
    judge.score = lambda _, candidate: candidate == wanted.text
    first = client.search("speeches", TARGET.id, replace(PAPER, pool=10)).matches[0]
    assert (first.id, first.retrieval_rank, first.score) == (tenth.id, 10, 10)


def test_the_evidence_reaches_the_judge_unchanged_and_no_id_does(client, judge):
    texts = [f"Two  spaces, “curly” it’s\n\nbroken [3]\t{n} " for n in range(4)]
    client.index("marks", [Document(f"secret-{n}", text) for n, text in enumerate(texts)])
    client.search("marks", "secret-0", replace(PAPER, trials=1))
    (request,) = judge.requests
    assert [request.target, *sorted(request.candidates)] == texts
    assert b"secret" not in request.SerializeToString()


@pytest.mark.slow
def test_a_pool_over_grpcs_default_message_size_works(client, judge):
    rows = speeches.all_rows()
    texts = [(f"{n} " + rows[n % len(rows)]["text"] * 3)[:2600] for n in range(2001)]
    client.index("large", [Document(str(n), text) for n, text in enumerate(texts)])
    result = client.search("large", "0", replace(PAPER, excerpt_characters=2600, top_k=20))
    assert result.judge_calls == 1240
    assert {text for request in judge.requests for text in request.candidates} == set(texts[1:])
    everything = SearchOptions(judge="none", top_k=2000, excerpt_characters=2600)
    assert sum(len(m.excerpt) for m in client.search("large", "0", everything).matches) > 4 << 20


def test_without_retrieval_ties_owe_nothing_to_ids_or_input_order(client, judge):
    def texts_in_order(documents, seed):
        client.index("few", documents, replace=True)
        options = replace(PAPER, retrieval=Retrieval.NONE, seed=seed, excerpt_characters=40)
        return [m.excerpt for m in client.search("few", Target(text=TARGET.text), options).matches]

    documents = speeches.documents()[1:21]
    renamed = [Document(f"n{n}", old.text) for n, old in enumerate(reversed(documents))]
    assert texts_in_order(documents, 1) == texts_in_order(renamed, 1) != texts_in_order(renamed, 2)


def test_progress_is_streamed_and_a_trace_adds_up(client, judge):
    news = []
    options = replace(PAPER, pool=30, trace=True)
    result = client.search("speeches", TARGET.id, options, on_progress=news.append)
    assert [(step.done, step.total) for step in news] == [(done, 15) for done in range(16)]
    best = result.pool.index(result.matches[0].id)
    assert sum(played.points.get(best, 0) for played in result.rounds) == result.matches[0].score


def test_an_exceptions_text_never_reaches_the_client(client, judge, caplog):
    def crash(target, candidate):
        raise ValueError(target)

    judge.score = crash
    with pytest.raises(DasError, match=r"^Internal error\. .* request id \w+\.$"):
        client.search("speeches", TARGET.id, PAPER)
    assert "ValueError" in caplog.text
    assert TARGET.text[:30] not in caplog.text
