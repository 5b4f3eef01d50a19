"""Makes probes out of one pool, so that testing a judge shows it no text but the candidates'.

The best probe is a pair of candidates that retrieval is sure have one author. Where a pool has too
few, a candidate is its own answer. That is easier, but a judge that guesses fails it all the same.
"""

import random
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from das_orchestrator.tournament.skill import Probe

#: How many neighbours of a candidate are looked at.
NEIGHBOURS = 40
# Pairs are sought among this many of the nearest candidates, a part at a time and only as needed.
_SEARCHED = 256
_SEARCHED_AT_ONCE = 32
# A neighbour is sure if it leads the tenth by this many times the tenth's lead over the last.
_SURE_LEAD = 5.5
_PROBES_AT_ONCE = 4


@dataclass(frozen=True)
class Neighbour:
    """Holds a candidate of the pool, and its retrieval score with another one as the target."""

    candidate: int
    score: float


#: For each of these candidates, up to `NEIGHBOURS` others of the pool, nearest first.
FindNeighbours = Callable[[Sequence[int]], Awaitable[Sequence[Sequence[Neighbour]]]]


async def probe_batches(
    pool_size: int, find: FindNeighbours, *, group_size: int, most: int, seed: str
) -> AsyncGenerator[list[Probe], None]:
    """Yield up to `most` probes, in batches that can be judged at once."""
    chance = random.Random(f"{seed}/probes")
    size = min(group_size, pool_size)
    batch = []
    left = most
    async with aclosing(_known_pairs(pool_size, find, chance)) as pairs:
        async for target, answer, near in pairs:
            rivals = _rivals(pool_size, [target, answer, *near], size - 1, chance)
            batch.append(Probe(target, chance.sample([answer, *rivals], len(rivals) + 1), answer))
            left -= 1
            if not left:
                break
            if len(batch) == _PROBES_AT_ONCE:
                yield batch
                batch = []
    if batch:
        yield batch


async def _known_pairs(
    pool_size: int, find: FindNeighbours, chance: random.Random
) -> AsyncGenerator[tuple[int, int, list[int]], None]:
    """Yield a target, its answer, and its neighbours from nearest to farthest.

    No text is in two pairs: a judge with a liking for it would pass both by one stroke of luck.
    """
    used: set[int] = set()
    near: dict[int, list[int]] = {}
    # Shuffled, or the targets of a small corpus would all share their first probes, and their luck.
    searched = list(range(min(pool_size, _SEARCHED)))
    chance.shuffle(searched)
    for start in range(0, len(searched), _SEARCHED_AT_ONCE):
        targets = searched[start : start + _SEARCHED_AT_ONCE]
        for target, neighbours in zip(targets, await find(targets), strict=True):
            near[target] = [neighbour.candidate for neighbour in neighbours]
            if _is_sure(neighbours) and used.isdisjoint([target, near[target][0]]):
                used.update([target, near[target][0]])
                yield target, near[target][0], near[target]
    for target in searched:
        if target not in used:
            yield target, target, near[target]


def _is_sure(neighbours: Sequence[Neighbour]) -> bool:
    if len(neighbours) < NEIGHBOURS:
        return False
    tenth = neighbours[9].score
    return neighbours[0].score - tenth > _SURE_LEAD * (tenth - neighbours[-1].score)


def _rivals(pool_size: int, near: Sequence[int], count: int, chance: random.Random) -> list[int]:
    """Choose candidates far from a probe's target: a near one might be a second right answer.

    `near` begins with the target and the answer. A small pool has to use the last of the others.
    """
    far = sorted(set(range(pool_size)).difference(near))
    spare = [candidate for candidate in reversed(near) if candidate not in near[:2]]
    return [*chance.sample(far, min(count, len(far))), *spare][:count]
