"""Rank@k and Precision@k, and what chance gives for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from statistics import fmean

CUTOFFS = (1, 3, 5, 10, 15, 20)


@dataclass(frozen=True)
class Stage:
    """How well one ranking did, as shares from 0 to 1, by cutoff."""

    rank_at: Mapping[int, float]
    precision_at: Mapping[int, float]


def measure(rankings: Sequence[Sequence[bool]]) -> Stage:
    """Each ranking says, place by place, whether the candidate shares an author with the target."""
    return Stage(
        {k: fmean(any(hits[:k]) for hits in rankings) for k in CUTOFFS},
        {k: fmean(sum(hits[:k]) / k for hits in rankings) for k in CUTOFFS},
    )


def chance(pools: Sequence[tuple[int, int]]) -> Stage:
    """For each target: how many candidates it has, and how many of them share an author."""
    return Stage(
        {k: fmean(chance_of_a_hit(n, m, k) for n, m in pools) for k in CUTOFFS},
        {k: fmean(m / n * min(k, n) / k for n, m in pools) for k in CUTOFFS},
    )


def chance_of_a_hit(candidates: int, siblings: int, k: int) -> float:
    """The paper's equation 3: 1 - C(N - m, k) / C(N, k)."""
    draws = range(min(k, candidates))
    return 1 - prod(max(candidates - siblings - drawn, 0) / (candidates - drawn) for drawn in draws)
