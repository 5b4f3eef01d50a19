import asyncio
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from das import Tournament
from das.errors import InvalidInput
from das_orchestrator.tournament.paper import Rules, planned_groups, play

PAPER = Rules(Tournament.PAPER)
FORMATS = [kind for kind in Tournament if kind != Tournament.ADAPTIVE]

any_rules = st.builds(
    Rules,
    format=st.sampled_from(FORMATS),
    group_size=st.integers(3, 12),
    top_k=st.integers(1, 25),
    trials=st.integers(1, 5),
)


def order(outcome):
    return sorted(range(len(outcome.scores)), key=lambda candidate: -outcome.scores[candidate])


class Referee:
    def __init__(self, key=lambda candidate: candidate, delays=None):
        self.key, self.delays, self.groups = key, delays, []

    async def rank(self, group, places):
        self.groups.append(list(group))
        for _ in range(self.delays.randrange(6) if self.delays else 0):
            await asyncio.sleep(0)
        return sorted(group, key=self.key) if self.key else None


async def test_the_papers_settings_make_exactly_1240_calls():
    referee = Referee()
    outcome = await play(2000, referee, PAPER, "seed")
    assert len(referee.groups) == 1240
    assert [len(played.points) for played in outcome.rounds] == [400, 80, 16] * 5


async def test_points_match_a_worked_example():
    # Six candidates in threes: two groups, then two pairs, whose winners are the top two.
    class Scripted(Referee):
        async def rank(self, group, places):
            await super().rank(group, places)
            return group

    referee = Scripted()
    outcome = await play(6, referee, Rules(Tournament.PAPER, 3, top_k=2, trials=1), "seed")
    (a, b, _), (c, d, _), (first, _), (second, _) = referee.groups
    assert sorted(referee.groups[2] + referee.groups[3]) == sorted([a, b, c, d])
    assert outcome.points == Counter({a: 2, b: 1, c: 2, d: 1}) + Counter({first: 10, second: 10})


async def test_a_perfect_judge_gives_its_favourite_the_most_points_possible():
    outcome = await play(2000, Referee(lambda candidate: -candidate), PAPER, "seed")
    assert outcome.points[1999] == max(outcome.points.values()) == 5 * (2 + 10 + 50)


@given(st.integers(0, 150), any_rules)
def test_it_always_ends_with_the_planned_groups_and_ranks_everyone(pool, rules):
    referee = Referee()
    outcome = asyncio.run(play(pool, referee, rules, "seed"))
    assert sorted(order(outcome)) == list(range(pool))
    assert Counter(map(len, referee.groups)) == planned_groups(pool, rules)
    assert all(len(set(group)) == len(group) > 1 for group in referee.groups)


@given(st.integers(2, 80), any_rules, st.integers())
def test_a_seed_gives_one_result_whatever_order_replies_arrive_in(pool, rules, timing):
    def played(delays):
        return asyncio.run(play(pool, Referee(lambda c: c * 37 % 101, delays), rules, "seed"))

    assert played(random.Random(timing)) == played(None)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("pool", [0, 1, 2, 7, 11, 20, 21])
async def test_every_pool_of_two_or_more_is_judged(kind, pool):
    referee = Referee(lambda candidate: -candidate)
    outcome = await play(pool, referee, Rules(kind), "seed")
    judged = {candidate for group in referee.groups for candidate in group}
    assert judged == (set(range(pool)) if pool > 1 else set())
    assert order(outcome)[:1] == list(range(pool))[-1:]


@pytest.mark.parametrize("wrong", [{"group_size": 2}, {"trials": 0}, {"top_k": 0}])
def test_settings_that_could_hang_are_refused(wrong):
    with pytest.raises(InvalidInput, match="must be from"):
        Rules(**wrong)


@pytest.mark.parametrize("kind", FORMATS)
async def test_a_judge_that_always_picks_the_first_slots_scores_at_chance(kind):
    hits = 0
    for seed in range(600):
        outcome = await play(50, Referee(lambda _: 0), Rules(kind, top_k=5), str(seed))
        hits += seed % 50 in order(outcome)[:5]
    assert hits / 600 == pytest.approx(5 / 50, abs=0.04)


async def test_no_slot_of_a_group_is_kept_for_the_nearest_candidate():
    for kind in FORMATS:
        referee = Referee()
        for seed in range(100):
            await play(10, referee, Rules(kind, trials=1), str(seed))
        assert {group.index(0) for group in referee.groups} == set(range(10))


async def test_without_verdicts_nobody_scores_and_the_nearest_advance():
    referee = Referee(key=None)
    outcome = await play(100, referee, Rules(Tournament.PAPER, top_k=5, trials=1), "seed")
    assert not +outcome.points
    assert order(outcome) == list(range(100))
    advanced = {candidate for group in referee.groups[10:12] for candidate in group}
    assert advanced == {
        candidate for group in referee.groups[:10] for candidate in sorted(group)[:2]
    }


async def test_a_rounds_groups_are_judged_at_once():
    barrier = asyncio.Barrier(10)

    class Waiting:
        async def rank(self, group, places):
            await barrier.wait()
            return group

    outcome = await asyncio.wait_for(
        play(100, Waiting(), Rules(Tournament.PAPER, trials=1), ""), 60
    )
    assert len(outcome.points) == 20
