"""Plays the adaptive tournament, which tests the judge and then spends its calls where there is doubt.

Like `tournament.py`, it is a pure function of seed, scores and verdicts, and sees no id or text.
"""

import math
import random
from collections.abc import Sequence
from contextlib import aclosing
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from das import Round
from das_orchestrator.tournament import priors
from das_orchestrator.tournament.evidence import Evidence
from das_orchestrator.tournament.paper import (
    Outcome,
    Referee,
    Rules,
    concurrently,
    draw_groups,
    total_points,
)
from das_orchestrator.tournament.performance import places
from das_orchestrator.tournament.probes import FindNeighbours, probe_batches
from das_orchestrator.tournament.skill import ProbeReferee, Skill, estimate_skill

MOST_PROBES = 34
# A smaller pool makes too few probes for even a good judge to pass.
_SMALLEST_TESTED_POOL = 8
_CALLS_PER_TRIAL = 2
_ROUNDS_PER_TRIAL = 4
_GROUPS_A_ROUND = 6
# A round judges at most about this share of the pool, so that a small pool has several rounds too.
_ROUND_SHARE = 1 / 3
# The search has done its job once one of this many leaders is by the target's author.
_LEADERS = 5
# It stops once another group promises less than this. A better judge is worth more calls.
_LEAST_GAIN = 0.096
_SKILL_POWER = 5


class AdaptiveReferee(Referee, ProbeReferee, Protocol):
    """Ranks both the target's groups and the probes."""


def most_calls(pool_size: int, rules: Rules) -> int:
    """Count the calls to test the judge, show it every candidate, and compare the leaders again."""
    if pool_size < 2:
        return 0
    everyone_once = math.ceil(pool_size / rules.group_size)
    return min(MOST_PROBES, pool_size) + everyone_once + _CALLS_PER_TRIAL * rules.trials


def most_probes(pool_size: int, rules: Rules) -> int:
    """Return the most probes for a pool.

    Without retrieval the judge is not tested, since there would be nothing to fall back on.
    """
    if not rules.retrieved or pool_size < _SMALLEST_TESTED_POOL:
        return 0
    return min(MOST_PROBES, pool_size)


async def play(
    scores: Sequence[float], referee: AdaptiveReferee, find: FindNeighbours, rules: Rules, seed: str
) -> tuple[Outcome, Skill | None]:
    """Order a pool that has these retrieval scores, and say what a test showed of the judge.

    A judge that fails the test plays no round, and the scores stay retrieval's.
    """
    pool_size = len(scores)
    tested = await _test_judge(pool_size, referee, find, rules, seed)
    if pool_size < 2 or (tested and not tested.trusted):
        return Outcome(list(scores), {}, []), tested
    return await _play_rounds(scores, referee, tested or Skill(), rules, seed), tested


async def _test_judge(
    pool_size: int, referee: ProbeReferee, find: FindNeighbours, rules: Rules, seed: str
) -> Skill | None:
    most = most_probes(pool_size, rules)
    if not most:
        return None
    batches = probe_batches(pool_size, find, group_size=rules.group_size, most=most, seed=seed)
    async with aclosing(batches):
        return await estimate_skill(batches, referee)


async def _play_rounds(
    scores: Sequence[float], referee: Referee, skill: Skill, rules: Rules, seed: str
) -> Outcome:
    pool_size = len(scores)
    prior_log_odds = priors.from_scores(scores) if rules.retrieved else priors.all_equal(pool_size)
    evidence = Evidence(prior_log_odds, skill.weights)
    appearances = np.zeros(pool_size)
    calls_left = most_calls(pool_size, rules) - skill.probes
    rounds: list[Round] = []
    while calls_left:
        number = len(rounds) + 1
        count = min(calls_left, _groups_in_round(number, pool_size, rules))
        worth = _worth_judging(evidence, appearances, skill)
        chosen = np.argsort(-worth, kind="stable")[: count * rules.group_size]
        if rounds and _expected_gain(evidence, worth[chosen].sum() / count, skill) < _LEAST_GAIN:
            break
        groups = draw_groups(chosen.tolist(), count, random.Random(f"{seed}/{number}"), seeded=True)
        points = await _play_round(groups, referee, evidence)
        trial = min(math.ceil(number / _ROUNDS_PER_TRIAL), rules.trials)
        rounds.append(Round(trial, number, points))
        appearances[chosen] += 1
        calls_left -= count
    # No score is negative, so that the pool stays above the candidates beyond it.
    log_odds = evidence.log_odds()
    return Outcome((log_odds - log_odds.min()).tolist(), total_points(rounds), rounds)


async def _play_round(
    groups: Sequence[Sequence[int]], referee: Referee, evidence: Evidence
) -> dict[int, float]:
    """Judge the groups, and return the points that each candidate won or lost.

    A missing verdict gives none.
    """
    verdicts = await concurrently(referee.rank(group, places(len(group))) for group in groups)
    before = evidence.points.copy()
    judged: list[int] = []
    for group, verdict in zip(groups, verdicts, strict=True):
        if verdict:
            evidence.add(group, verdict[: places(len(group))])
            judged += group
    return {
        candidate: float(evidence.points[candidate] - before[candidate]) for candidate in judged
    }


def _groups_in_round(number: int, pool_size: int, rules: Rules) -> int:
    """Return how many groups a round has.

    Without retrieval no candidate is likelier than another, so the first round includes all.
    """
    everyone = math.ceil(pool_size / rules.group_size)
    if number == 1 and not rules.retrieved:
        return everyone
    return min(_GROUPS_A_ROUND, math.ceil(everyone * _ROUND_SHARE))


def _worth_judging(
    evidence: Evidence, appearances: NDArray[np.float64], skill: Skill
) -> NDArray[np.float64]:
    """Rate what judging each candidate again would tell.

    It is highest for one in doubt, and a good judge needs fewer looks.
    """
    probabilities = evidence.probabilities()
    return probabilities * (1 - probabilities) / (1 + appearances) ** (skill.mean / 2)


def _expected_gain(evidence: Evidence, group_worth: float, skill: Skill) -> float:
    """Estimate what another group may add. It is low once the leaders are clear."""
    leaders = np.sort(evidence.probabilities())[-_LEADERS:]
    all_leaders_wrong = np.prod(1 - leaders)
    return float(all_leaders_wrong * group_worth * skill.mean**_SKILL_POWER)
