import asyncio
import math
import random
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated_judges import FirstSlots, SimulatedJudge
from das.limits import MAX_GROUP_SIZE
from das_orchestrator.tournament import priors
from das_orchestrator.tournament.adaptive import most_calls, play
from das_orchestrator.tournament.evidence import Evidence
from das_orchestrator.tournament.paper import Rules
from das_orchestrator.tournament.performance import SKILLS
from das_orchestrator.tournament.probes import NEIGHBOURS, Neighbour, probe_batches

POOL = 200
ME = "the target's author"
RULES = Rules()
GUESSERS = {
    "afresh": lambda own, seed: SimulatedJudge(ME, own, 0, seed, fixed_share=0),
    "the same way each time": lambda own, seed: SimulatedJudge(ME, own, 0, seed, fixed_share=1),
    "by slot": lambda own, seed: FirstSlots(ME, own, 0, seed),
}


def authors(*mine, pool=POOL):
    """Strangers come in pairs: candidates 0 and 1 have one author, then 2 and 3, and so on."""
    return [ME if candidate in mine else candidate // 2 for candidate in range(pool)]


def falling(pool=POOL):
    return [-math.log(rank) for rank in range(1, pool + 1)]


def finder(pool=POOL, lead=100):
    """Retrieval puts a candidate's partner first, by `lead`, and then those that follow it."""

    def neighbours(target):
        following = [(target + step) % pool for step in range(1, pool)]
        ordered = sorted(following, key=lambda other: other != target ^ 1)[:NEIGHBOURS]
        return [Neighbour(other, lead * (n == 0) - n / 10) for n, other in enumerate(ordered)]

    async def find(targets):
        return [neighbours(target) for target in targets]

    return find


def played(judge, scores=None, rules=RULES, seed=0):
    scores = falling() if scores is None else scores
    return asyncio.run(play(scores, judge, finder(len(scores)), rules, str(seed)))


def order(outcome):
    return sorted(range(len(outcome.scores)), key=lambda candidate: -outcome.scores[candidate])


async def all_probes(pool, find):
    batches = probe_batches(pool, find, group_size=10, most=34, seed="seed")
    return [probe async for batch in batches for probe in batch]


@pytest.mark.parametrize("guesser", GUESSERS)
def test_a_judge_that_guesses_is_seldom_trusted_and_then_changes_nothing(guesser):
    results = [played(GUESSERS[guesser](authors(0), seed), seed=seed) for seed in range(100)]
    untrusted = [outcome for outcome, skill in results if not skill.trusted]
    assert len(untrusted) >= 95
    assert all(outcome.scores == falling() and not outcome.rounds for outcome in untrusted)


def test_the_estimated_skill_is_near_the_true_one():
    for true_skill in (1.25, 2.5):
        judges = [SimulatedJudge(ME, authors(0), true_skill, seed) for seed in range(30)]
        skills = [played(judge, seed=seed)[1] for seed, judge in enumerate(judges)]
        assert fmean(skill.trusted for skill in skills) > 0.9
        assert fmean(skill.mean for skill in skills) == pytest.approx(true_skill, abs=0.5)


def test_a_good_judge_stops_early_on_a_clear_target_and_finds_the_last_of_a_hard_one():
    def found_and_calls(*mine):
        judges = [SimulatedJudge(ME, authors(*mine), 5, seed) for seed in range(20)]
        leaders = [order(played(judge)[0])[:5] for judge in judges]
        return fmean(mine[0] in five for five in leaders), fmean(judge.calls for judge in judges)

    clear_found, clear_calls = found_and_calls(0, 1, 2)
    hard_found, hard_calls = found_and_calls(POOL - 1)
    assert min(clear_found, hard_found) >= 0.9
    assert clear_calls < POOL / RULES.group_size < hard_calls


@settings(deadline=None, max_examples=60)
@given(st.integers(0, 120), st.integers(3, 30), st.integers(1, 5), st.booleans(), st.floats(0, 9))
def test_it_ends_within_the_most_calls_and_gives_everyone_a_score(
    pool, group_size, trials, retrieved, skill
):
    rules = Rules(group_size=group_size, trials=trials, retrieved=retrieved)
    judge = SimulatedJudge(ME, authors(5, pool=pool), skill, seed=0)
    outcome, _ = played(judge, falling(pool), rules)
    assert judge.calls <= most_calls(pool, rules)
    assert len(outcome.scores) == pool
    assert all(map(math.isfinite, outcome.scores))


def test_the_largest_groups_and_a_judge_without_noise_give_finite_scores():
    judge = SimulatedJudge(ME, authors(700, pool=800), 9, seed=0, fixed_share=1)
    outcome, _ = played(judge, falling(800), Rules(group_size=MAX_GROUP_SIZE))
    assert outcome.rounds
    assert all(map(math.isfinite, outcome.scores))


def test_the_order_in_which_replies_arrive_changes_nothing():
    class Slow:
        def __init__(self, timing):
            self.delays = random.Random(timing)

        async def rank(self, group, places):
            return await self.rank_for(50, group, places)

        async def rank_for(self, target, group, places):
            for _ in range(self.delays.randrange(6)):
                await asyncio.sleep(0)
            return sorted(group, key=lambda c: (c // 2 != target // 2, c * 37 % 101))

    assert played(Slow(1))[0].rounds
    assert played(Slow(1)) == played(Slow(2))


@pytest.mark.parametrize("pool", [2, 30, 300])
def test_priors_follow_the_scores_but_not_their_scale_or_offset(pool):
    scores = np.array(falling(pool))
    log_odds = priors.from_scores(scores)
    assert all(np.diff(log_odds) < 0)
    assert priors.from_scores(scores / 50 - 7) == pytest.approx(log_odds)
    assert np.isfinite(priors.from_scores([1.0] * pool)).all()


def test_a_clear_lead_gives_a_greater_prior():
    far_ahead = priors.from_scores([9, *falling()[1:]])
    assert far_ahead[0] > priors.from_scores(falling())[0] + 0.5


@pytest.mark.parametrize("winners", [[1], [3, 0], [3, 0, 2]])
def test_one_verdict_moves_the_odds_as_it_does_in_a_million_simulated_groups(winners):
    chance = np.random.default_rng(0)
    prior = np.array([0.1, 0.3, 0.5, 0.2])
    same_author = chance.random((1_000_000, 4)) < prior
    orders = np.argsort(-2 * same_author - chance.normal(size=same_author.shape))
    expected = same_author[(orders[:, : len(winners)] == winners).all(axis=1)].mean(axis=0)

    evidence = Evidence(np.log(prior / (1 - prior)), SKILLS == 2)
    evidence.add([0, 1, 2, 3], winners)
    assert evidence.probabilities() == pytest.approx(expected, abs=0.01)


def test_without_retrieval_the_judge_is_not_tested_and_sees_everyone():
    judge = SimulatedJudge(ME, authors(0, 150), 5, seed=0)
    outcome, skill = played(judge, [0.0] * POOL, Rules(retrieved=False))
    assert skill is None
    assert set(outcome.points) == set(range(POOL))
    assert set(order(outcome)[:2]) == {0, 150}


async def test_probes_pair_only_those_whom_retrieval_is_sure_of_and_hide_the_answers_slot():
    probes = await all_probes(POOL, finder())
    assert all(probe.answer == probe.target ^ 1 for probe in probes)
    assert len({probe.target // 2 for probe in probes}) == 34
    assert len({probe.group.index(probe.answer) for probe in probes}) > 7
    for probe in probes:
        near = {(probe.target + step) % POOL for step in range(NEIGHBOURS)}
        assert near.intersection(probe.group) <= {probe.answer}


@pytest.mark.parametrize("pool", [8, 12, POOL])
async def test_where_retrieval_is_never_sure_a_candidate_is_its_own_answer(pool):
    probes = await all_probes(pool, finder(pool, lead=0))
    assert len({probe.answer for probe in probes}) == len(probes) == min(pool, 34)
    assert all(probe.target == probe.answer and probe.answer in probe.group for probe in probes)
    assert {len(set(probe.group)) for probe in probes} == {min(pool, 10)}
