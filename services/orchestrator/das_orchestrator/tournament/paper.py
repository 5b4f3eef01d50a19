"""Plays the tournament of the paper's Algorithm 2, as a pure function of seed and verdicts.

A candidate is its position in the pool, nearest first. No id or text reaches this module.
The formats here follow a fixed schedule. `adaptive.py` holds the one that follows the verdicts.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from das import Round, Tournament
from das.limits import MAX_GROUP_SIZE, MAX_POOL, MAX_TRIALS, check_range

T = TypeVar("T")

# With groups of two, an odd candidate would advance without a contest.
MIN_GROUP_SIZE = 3
SURVIVORS = 2
_GROWTH = 5  # alpha: how much more each round of the paper's tournament weighs than the last.


class Referee(Protocol):
    """Ranks a group. It is a judge, or a test's stand-in."""

    async def rank(self, group: Sequence[int], places: int) -> Sequence[int] | None:
        """Name at least the group's best `places`, likeliest first, or None for no verdict."""


@dataclass(frozen=True)
class Rules:
    """Holds the parameters of a tournament."""

    format: Tournament = Tournament.ADAPTIVE
    group_size: int = 10  # l
    top_k: int = 20  # k
    trials: int = 5  # m
    #: Whether the pool's order is evidence. Without retrieval it is a shuffle.
    retrieved: bool = True

    def __post_init__(self) -> None:
        check_range("The group size", self.group_size, MIN_GROUP_SIZE, MAX_GROUP_SIZE)
        check_range("Top-k", self.top_k, 1, MAX_POOL)
        check_range("The number of trials", self.trials, 1, MAX_TRIALS)


@dataclass(frozen=True)
class Outcome:
    """Holds what a tournament gave each candidate of the pool."""

    #: For each candidate, its points and any prior log odds.
    scores: list[float]
    points: Mapping[int, float]
    rounds: list[Round]


async def play(pool_size: int, referee: Referee, rules: Rules, seed: str) -> Outcome:
    runs = await concurrently(
        _run(run, pool_size, referee, rules, f"{seed}/{number}")
        for number, run in enumerate(_schedule(pool_size, rules), start=1)
    )
    rounds = [played for run in runs for played in run]
    points = total_points(rounds)
    return Outcome([float(points[candidate]) for candidate in range(pool_size)], points, rounds)


def planned_groups(pool_size: int, rules: Rules) -> Counter[int]:
    """Count how many groups of each size `play` will have judged. No verdict changes that."""
    runs = _schedule(pool_size, rules)
    return Counter(size for run in runs for planned in run for size in planned.sizes)


@dataclass(frozen=True)
class _Planned:
    trial: int
    #: The size of each group of this round.
    sizes: list[int]
    weight: float  # phi


def _schedule(pool_size: int, rules: Rules) -> list[list[_Planned]]:
    """Return runs of rounds. The runs are independent, and are played side by side."""
    if pool_size < 2:
        return []
    trials = range(1, rules.trials + 1)
    match rules.format:
        case Tournament.PAPER:
            return [_knockout(trial, pool_size, rules, until=rules.top_k) for trial in trials]
        case Tournament.NO_ELIMINATION:
            return [_knockout(trial, pool_size, rules, until=pool_size) for trial in trials]
        case Tournament.ONE_PROMPT:
            return [[_Planned(1, [pool_size], 1)]]
        case Tournament.ADAPTIVE:
            raise ValueError("The adaptive tournament has no fixed schedule.")


def _knockout(trial: int, entrants: int, rules: Rules, until: int) -> list[_Planned]:
    """Schedule rounds until no more than `until` are left. There is always one."""
    rounds: list[_Planned] = []
    while not rounds or entrants > until:
        sizes = _group_sizes(entrants, rules.group_size)
        rounds.append(_Planned(trial, sizes, _GROWTH ** len(rounds)))
        entrants = sum(map(survivors, sizes))
    return rounds


def _group_sizes(entrants: int, largest: int) -> list[int]:
    """Return nearly equal group sizes, so that no small last group hands out points without a contest."""
    count = -(-entrants // largest)
    return [len(range(index, entrants, count)) for index in range(count)]


async def _run(
    schedule: list[_Planned], pool_size: int, referee: Referee, rules: Rules, seed: str
) -> list[Round]:
    rounds: list[Round] = []
    advancing = set(range(pool_size))
    for number, planned in enumerate(schedule, start=1):
        chance = random.Random(f"{seed}/{number}")
        groups = draw_groups(sorted(advancing), len(planned.sizes), chance, seeded=False)
        places = [_places(len(group), rules) for group in groups]
        verdicts = await concurrently(map(referee.rank, groups, places))

        points: dict[int, float] = {}
        advancing = set()
        for group, verdict, count in zip(groups, verdicts, places, strict=True):
            # A missing verdict is never made up: the nearest by retrieval go on, without points.
            winners = (verdict or sorted(group))[:count]
            advancing.update(winners)
            for place, winner in enumerate(winners if verdict else ()):
                points[winner] = (max(count, SURVIVORS) - place) * planned.weight
        rounds.append(Round(planned.trial, number, points))
    return rounds


def draw_groups(
    standing: list[int], count: int, chance: random.Random, *, seeded: bool
) -> list[list[int]]:
    """Draw `count` groups.

    Seeded ones each take one from the best `count`, one from the next, and so on.
    So the favourites do not knock one another out in the first round.
    """
    pot = count if seeded else len(standing)
    pots = (standing[start : start + pot] for start in range(0, len(standing), pot))
    drawn = [candidate for members in pots for candidate in chance.sample(members, len(members))]
    # Models favour certain slots, so a candidate's slot must say nothing about it.
    groups = (drawn[index::count] for index in range(count))
    return [chance.sample(group, len(group)) for group in groups]


def _places(group_size: int, rules: Rules) -> int:
    if rules.format == Tournament.ONE_PROMPT:
        return min(rules.top_k, group_size)
    return survivors(group_size)


def survivors(group_size: int) -> int:
    """Return how many members of a group go on. Every group loses someone, so every trial ends."""
    return min(SURVIVORS, group_size - 1)


def total_points(rounds: Iterable[Round]) -> Counter[int]:
    points: Counter[int] = Counter()
    for played in rounds:
        points.update(played.points)
    return points


async def concurrently(steps: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Run concurrently, and return results in the order given, whatever order they came in."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(step) for step in steps]
    return [task.result() for task in tasks]
