import asyncio
from dataclasses import replace

import pytest

import das_local
from benchmarks.endpoint import candidates, completion, ranked
from das import SearchOptions, Tournament
from das.errors import CallLimitReached, InvalidInput, JudgeFailed
from das_local import JudgeSpec
from das_orchestrator.search.plan import POOLS
from das_orchestrator.tournament.adaptive import most_calls
from das_orchestrator.tournament.paper import Rules
from tests.support import speeches
from tests.support.commands import holds

pytestmark = pytest.mark.slow

TARGET = speeches.documents()[0]
OPTIONS = SearchOptions(pool=40, trials=2, tournament=Tournament.PAPER)  # Four groups, twice.


@pytest.fixture
def client(tmp_path, remote):
    priced = JudgeSpec(
        name="priced", kind="remote", url=remote.url, concurrency=3, input_price=2, output_price=10
    )
    with das_local.start(
        tmp_path, judges=[priced, replace(priced, name="other", model="other")]
    ) as started:
        started.index("speeches", speeches.documents()[:41])
        yield started


def search(client, **changes):
    return client.search("speeches", TARGET.id, replace(OPTIONS, **changes))


def test_the_default_tournament_makes_at_most_a_tenth_of_the_papers_calls():
    assert Rules().format == Tournament.ADAPTIVE
    assert most_calls(POOLS[Tournament.ADAPTIVE], Rules()) <= 124


def test_usage_is_the_endpoints_own_and_the_estimate_calls_nobody(client, remote):
    estimate = client.estimate("speeches", [TARGET.id], OPTIONS)
    assert not remote.bodies
    result = search(client)
    assert result.judge_calls == estimate.judge_calls == len(remote.bodies) == 8
    assert (result.input_tokens, result.output_tokens, result.judge_model) == (800, 80, "stand-in")
    assert result.cost == pytest.approx((800 * 2 + 80 * 10) / 1e6)
    sent = sum(len(message["content"]) for body in remote.bodies for message in body["messages"])
    assert estimate.input_tokens == pytest.approx(sent / 4, rel=0.25)


def test_a_stopped_search_goes_on_and_pays_for_no_call_twice(client, remote, tmp_path):
    for paid in (3, 6):
        with pytest.raises(CallLimitReached, match="limit of 3 judge calls"):
            search(client, max_calls=3)
        assert len(remote.bodies) == paid
    finished = search(client, max_calls=3)
    assert (finished.judge_calls, finished.cached_calls) == (2, 6)
    assert (
        search(client, max_calls=0).matches
        == finished.matches
        == search(client, no_cache=True).matches
    )
    assert not holds(tmp_path / "orchestrator", TARGET.text[:30])


def test_another_prompt_or_judge_shares_no_verdict(client):
    assert [
        search(client, **change).cached_calls
        for change in ({}, {"domain": "blog"}, {"judge": "other"})
    ] == [0, 0, 0]
    with pytest.raises(InvalidInput, match="Choose from: blog, email"):
        search(client, domain="poems")


def test_a_group_dealt_twice_is_paid_for_once(client, remote):
    result = search(client, pool=2, trials=5)
    assert result.judge_calls == len(remote.bodies) <= 2
    assert result.judge_calls + result.cached_calls == 5


def test_a_failed_verdict_is_counted_and_not_cached_and_too_many_fail_the_search(client, remote):
    def refuse_one_group(body):
        refused = candidates(body) == candidates(remote.bodies[0])
        return completion("No." if refused else ranked(body))

    remote.default = refuse_one_group
    result = search(client, trace=True)
    assert (result.failed_calls, len(result.rounds[0].points)) == (1, 6)
    assert "no verdict on 1 of 8 groups" in result.warnings[0]
    assert search(client).judge_calls == 1
    remote.default = lambda _: completion("No.")
    with pytest.raises(JudgeFailed, match=r"was not JSON.* over 20%"):
        search(client, seed=1)


def test_a_change_of_model_is_flagged_and_the_cache_keeps_the_two_apart(client, remote):
    remote.default = lambda body: completion(
        ranked(body), model="old" if len(remote.bodies) <= 4 else "new"
    )
    mixed = search(client)
    assert mixed.judge_model == "new, old"
    assert "model changed" in mixed.warnings[0]
    again = search(client)
    assert (again.judge_model, again.judge_calls, again.warnings) == ("new", 4, ())


def test_a_rounds_groups_overlap_up_to_the_cap(client, remote):
    async def slow(body):
        while remote.most_in_flight < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        return completion(ranked(body))

    remote.default = slow
    search(client)
    assert remote.most_in_flight == 3


def test_one_prompt_is_one_call_that_orders_the_top(client, remote):
    result = search(client, tournament=Tournament.ONE_PROMPT, top_k=5)
    assert [match.score for match in result.matches] == [5, 4, 3, 2, 1]
    assert [len(candidates(body)) for body in remote.bodies] == [40]
