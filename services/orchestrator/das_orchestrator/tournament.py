"""Tournament-style attribution: the paper's Algorithm 2, as a pure function of seed and verdicts.

A candidate is its position in the pool, nearest first. No id or text reaches this module.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Coroutine, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from das import Round, Tournament
from das.limits import MAX_GROUP_SIZE, MAX_POOL, MAX_TRIALS, check_range

T = TypeVar("T")

# With groups of two, an odd candidate would advance without a contest.
MIN_GROUP_SIZE = 3
SURVIVORS = 2


class Referee(Protocol):
    async def rank(self, group: Sequence[int], places: int) -> Sequence[int] | None:
        """Name at least the group's best `places`, likeliest first, or None for no verdict."""


@dataclass(frozen=True)
class Rules:
    format: Tournament = Tournament.PAPER
    group_size: int = 10  # l
    top_k: int = 20  # k
    trials: int = 5  # m
    growth: int = 5  # alpha

    def __post_init__(self) -> None:
        check_range("The group size", self.group_size, MIN_GROUP_SIZE, MAX_GROUP_SIZE)
        check_range("Top-k", self.top_k, 1, MAX_POOL)
        check_range("The number of trials", self.trials, 1, MAX_TRIALS)


@dataclass(frozen=True)
class Outcome:
    #: Every candidate, by points and then by retrieval rank.
    order: list[int]
    points: Counter[int]
    rounds: list[Round]


async def play(pool_size: int, referee: Referee, rules: Rules, seed: str) -> Outcome:
    pool = range(pool_size)
    trials = await _together(
        _trial(trial, pool, referee, rules, seed) for trial in range(1, rules.trials + 1)
    )
    rounds = [played for trial in trials for played in trial]
    points = _total(rounds)
    return Outcome(sorted(pool, key=lambda candidate: -points[candidate]), points, rounds)


def planned_groups(pool_size: int, rules: Rules) -> Counter[int]:
    """How many groups of each size `play` will have judged. No verdict changes that."""
    return Counter(size for sizes in _schedule(pool_size, rules) for size in sizes * rules.trials)


async def _trial(
    trial: int, entrants: Sequence[int], referee: Referee, rules: Rules, seed: str
) -> list[Round]:
    rounds = []
    alive = list(entrants)
    for number, sizes in enumerate(_schedule(len(alive), rules), start=1):
        chance = random.Random(f"{seed}/{trial}/{number}")
        chance.shuffle(alive)
        groups = [alive[index :: len(sizes)] for index in range(len(sizes))]
        verdicts = await _together(referee.rank(group, _survivors(len(group))) for group in groups)

        weight = rules.growth ** (number - 1)  # phi
        points: dict[int, float] = {}
        alive = []
        for group, verdict in zip(groups, verdicts, strict=True):
            # A missing verdict is never made up: the nearest by retrieval go on, without points.
            winners = (verdict or sorted(group))[: _survivors(len(group))]
            alive += winners
            if verdict:
                points.update(zip(winners, (2 * weight, weight), strict=False))
        rounds.append(Round(trial, number, points))
    return rounds


def _schedule(entrants: int, rules: Rules) -> list[list[int]]:
    """The group sizes of each round of a trial. Even a pool within top-k plays one round."""
    rounds: list[list[int]] = []
    while entrants > 1 and (not rounds or entrants > rules.top_k):
        count = -(-entrants // rules.group_size)
        # Nearly equal groups, so that no small last one hands out points without a contest.
        rounds.append([len(range(index, entrants, count)) for index in range(count)])
        entrants = sum(map(_survivors, rounds[-1]))
    return rounds


def _survivors(group_size: int) -> int:
    """Every group loses someone, so every trial ends."""
    return min(SURVIVORS, group_size - 1)


def _total(rounds: Iterable[Round]) -> Counter[int]:
    points: Counter[int] = Counter()
    for played in rounds:
        points.update(played.points)
    return points


async def _together(steps: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run concurrently, and return results in the order given, whatever order they came in."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(step) for step in steps]
    return [task.result() for task in tasks]
