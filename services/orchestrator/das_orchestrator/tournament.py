"""Tournament-style attribution: the paper's Algorithm 2, as a pure function of seed and verdicts.

A candidate is its position in the pool, nearest first. No id or text reaches this module.
"""

import asyncio
import math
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
# After its first trial, the adaptive tournament goes on with the best third.
_LEADERS_PART = 3


class Referee(Protocol):
    async def rank(self, group: Sequence[int], places: int) -> Sequence[int] | None:
        """Name at least the group's best `places`, likeliest first, or None for no verdict."""


@dataclass(frozen=True)
class Rules:
    format: Tournament = Tournament.ADAPTIVE
    group_size: int = 10  # l
    top_k: int = 20  # k
    trials: int = 5  # m
    growth: int = 5  # alpha
    #: Whether the pool's order is evidence. Without retrieval it is a shuffle.
    retrieved: bool = True

    def __post_init__(self) -> None:
        check_range("The group size", self.group_size, MIN_GROUP_SIZE, MAX_GROUP_SIZE)
        check_range("Top-k", self.top_k, 1, MAX_POOL)
        check_range("The number of trials", self.trials, 1, MAX_TRIALS)


@dataclass(frozen=True)
class Outcome:
    #: Every candidate, by score and then by retrieval rank.
    order: list[int]
    #: For each candidate, its points and any head start.
    scores: list[float]
    points: Counter[int]
    rounds: list[Round]


async def play(pool_size: int, referee: Referee, rules: Rules, seed: str) -> Outcome:
    rounds: list[Round] = []
    standing = list(range(pool_size))
    for phase in _phases(pool_size, rules):
        trials = await _together(
            _trial(trial, standing[: phase.entrants], phase.rounds, referee, rules, seed)
            for trial in phase.trials
        )
        rounds += [played for trial in trials for played in trial]
        standing = _by(_total(rounds), pool_size)
    points = _total(rounds)
    scores = [
        points[candidate] + start for candidate, start in enumerate(_head_starts(pool_size, rules))
    ]
    return Outcome(_by(scores, pool_size), scores, points, rounds)


def planned_groups(pool_size: int, rules: Rules) -> Counter[int]:
    """How many groups of each size `play` will have judged. No verdict changes that."""
    phases = _phases(pool_size, rules)
    return Counter(
        size for phase in phases for sizes in phase.rounds for size in sizes * len(phase.trials)
    )


@dataclass(frozen=True)
class _Phase:
    """Trials that run side by side, among the best `entrants` so far."""

    trials: range
    entrants: int
    #: The group sizes of each round.
    rounds: list[list[int]]


def _phases(pool_size: int, rules: Rules) -> list[_Phase]:
    trials, size = range(1, rules.trials + 1), rules.group_size
    match rules.format:
        case Tournament.PAPER:
            return [_Phase(trials, pool_size, _rounds(pool_size, size, until=rules.top_k))]
        case Tournament.NO_ELIMINATION:
            return [_Phase(trials, pool_size, _rounds(pool_size, size, until=pool_size))]
        case Tournament.ONE_PROMPT:
            return [_Phase(trials[:1], pool_size, [[pool_size]] if pool_size > 1 else [])]
        case Tournament.ADAPTIVE:
            leaders = min(pool_size, max(pool_size // _LEADERS_PART, 3 * size))
            # The first trial only picks the leaders, unless it is the only one.
            until = 2 * size if rules.trials > 1 else None
            return [
                _Phase(trials[:1], pool_size, _rounds(pool_size, size, until)),
                _Phase(trials[1:], leaders, _rounds(leaders, size, until=None)),
            ]


def _rounds(entrants: int, group_size: int, until: int | None) -> list[list[int]]:
    """Rounds until no more than `until` are left, or else down to one group. There is always one."""
    rounds: list[list[int]] = []
    while entrants > 1 and (not rounds or (entrants > until if until else len(rounds[-1]) > 1)):
        count = -(-entrants // group_size)
        # Nearly equal groups, so that no small last one hands out points without a contest.
        rounds.append([len(range(index, entrants, count)) for index in range(count)])
        entrants = sum(map(_survivors, rounds[-1]))
    return rounds


async def _trial(
    trial: int,
    entrants: list[int],
    schedule: list[list[int]],
    referee: Referee,
    rules: Rules,
    seed: str,
) -> list[Round]:
    rounds = []
    alive = entrants
    for number, sizes in enumerate(schedule, start=1):
        chance = random.Random(f"{seed}/{trial}/{number}")
        groups = _deal(alive, len(sizes), chance, seeded=rules.format == Tournament.ADAPTIVE)
        places = [_places(len(group), rules) for group in groups]
        verdicts = await _together(map(referee.rank, groups, places))

        weight = rules.growth ** (number - 1)  # phi
        points: dict[int, float] = {}
        advancing: set[int] = set()
        for group, verdict, count in zip(groups, verdicts, places, strict=True):
            # A missing verdict is never made up: the nearest by retrieval go on, without points.
            winners = (verdict or sorted(group))[:count]
            advancing.update(winners)
            if verdict:
                points.update(
                    {
                        winner: (max(count, SURVIVORS) - place) * weight
                        for place, winner in enumerate(winners)
                    }
                )
        alive = [candidate for candidate in alive if candidate in advancing]
        rounds.append(Round(trial, number, points))
    return rounds


def _deal(
    standing: list[int], count: int, chance: random.Random, *, seeded: bool
) -> list[list[int]]:
    """Seeded groups each draw one from the best `count`, one from the next, and so on.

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
    return _survivors(group_size)


def _head_starts(pool_size: int, rules: Rules) -> list[float]:
    """The adaptive tournament keeps retrieval's evidence, or a weak judge would do harm.

    The nearest candidate starts ahead by a little less than winning every final gains over coming
    second, so one that always wins comes first from anywhere in the pool.
    """
    if rules.format != Tournament.ADAPTIVE or not rules.retrieved or pool_size < 2:
        return [0.0] * pool_size
    last = [phase for phase in _phases(pool_size, rules) if phase.trials][-1]
    lead = 0.9 * len(last.trials) * rules.growth ** (len(last.rounds) - 1)
    return [lead * (1 - math.log(rank, pool_size)) for rank in range(1, pool_size + 1)]


def _by(scores: Sequence[float] | Counter[int], pool_size: int) -> list[int]:
    return sorted(range(pool_size), key=lambda candidate: -scores[candidate])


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
