"""The adaptive tournament through the real services, with judges that guess and one that knows."""

import zlib
from dataclasses import replace

import pytest

import das
import das_local
from benchmarks.endpoint import completion
from das import AuditOptions, Document, SearchOptions, Target
from das.errors import CallLimitReached, JudgeFailed
from das_local import JudgeSpec
from tests.support import speeches
from tests.support.fake_judge import FakeJudge, services_with

IDS = [document.id for document in speeches.documents()]
AUTHOR_OF = {row["text"]: row["author"] for row in speeches.rows()}
FRESH = SearchOptions(no_cache=True)


def by_hash(target, candidate):
    return zlib.crc32((target + candidate).encode())


def by_slot(target, candidate):
    return 0


def by_author(target, candidate):
    return AUTHOR_OF.get(target) == AUTHOR_OF.get(candidate)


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
    stack[1].score = by_author
    return stack[1]


def ranking(result):
    return [(match.id, match.score) for match in result.matches]


@pytest.mark.parametrize("guess", [by_hash, by_slot])
def test_a_judge_that_guesses_leaves_retrievals_ranking_and_a_warning(client, judge, guess):
    judge.score = guess
    result = client.search("speeches", IDS[0], FRESH)
    alone = client.search("speeches", IDS[0], SearchOptions(judge="none"))
    assert ranking(result) == ranking(alone)
    assert (result.judge_trusted, alone.judge_trusted) == (False, None)
    assert "not trusted" in result.warnings[0]
    assert {match.judge_score for match in result.matches} == {None}


@pytest.mark.slow
def test_an_audit_says_that_a_guessing_judge_was_not_trusted_and_credits_a_good_one(client, judge):
    options = AuditOptions(judged=4, search=FRESH)
    good = das.audit(client, speeches.dataset(), options)
    assert good.final.precision_at[5] > good.retrieval_on_judged.precision_at[5]
    assert not good.warnings
    judge.score = by_hash
    guessing = das.audit(client, speeches.dataset(), options)
    assert guessing.final.rank_at == guessing.retrieval_on_judged.rank_at
    assert "not trusted in 4 of 4" in guessing.warnings[0]


@pytest.mark.slow
def test_a_ranking_owes_nothing_to_the_cache_an_interruption_or_the_other_targets(client, judge):
    alone = client.search("speeches", IDS[9], FRESH)
    assert alone.judge_trusted
    with pytest.raises(CallLimitReached):
        client.search("speeches", IDS[9], SearchOptions(max_calls=5))
    _, resumed = client.search_many("speeches", [IDS[30], IDS[9]])
    cached = client.search("speeches", IDS[9], SearchOptions(max_calls=0))
    assert speeches.ranking(alone) == speeches.ranking(resumed) == speeches.ranking(cached)
    assert (resumed.cached_calls, cached.cached_calls) == (5, alone.judge_calls)


def test_progress_starts_at_the_estimate_and_ends_at_the_calls_made(client, judge):
    news = []
    results = list(client.search_many("speeches", IDS[:2], FRESH, on_progress=news.append))
    made = sum(result.judge_calls for result in results)
    assert made < news[0].total == client.estimate("speeches", IDS[:2], FRESH).judge_calls
    assert news[-1].done == news[-1].total == made == len(judge.requests)


def test_probes_show_the_judge_no_text_from_outside_the_pool(client, judge):
    extra = Document("extra", "An extra candidate. " + speeches.documents()[1].text)
    options = replace(FRESH, pool=76, trace=True)
    target = Target(id=IDS[0], exclude=IDS[2:6])
    result = client.search("speeches", target, options, extra_candidates=[extra])
    allowed = {IDS[0], *result.pool}
    assert "extra" in allowed
    texts = {one.text for one in [*speeches.documents(), extra] if one.id in allowed}
    shown = {text for request in judge.requests for text in [request.target, *request.candidates]}
    assert shown <= texts
    assert len({request.target for request in judge.requests}) > 1


def test_a_judge_that_never_answers_fails_the_search_even_in_a_small_pool(tmp_path, remote):
    remote.default = lambda _: completion("No.")
    with das_local.start(
        tmp_path, judges=[JudgeSpec(name="mute", kind="remote", url=remote.url)]
    ) as client:
        client.index("few", speeches.documents()[:9])
        with pytest.raises(JudgeFailed, match="no verdict on 8 of 8 groups"):
            client.search("few", IDS[0], SearchOptions(trials=20))
