"""Rank@k, Precision@k and MRR, what chance gives for each, and how sure they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from das._audit.outcome import CUTOFFS, Intervals, Share, Stage, Variant
from das_linking.intervals import paired_interval

DEPTH = max(CUTOFFS)

_RESAMPLES = 1000
_PLACES = np.arange(1, DEPTH + 1)
_COLUMNS = np.array(CUTOFFS) - 1


@dataclass(frozen=True)
class RankMetrics:
    """How well a ranking did for each target."""

    #: A row for each target: Rank@k, then Precision@k, then the reciprocal rank.
    values: NDArray[np.float64]
    #: Each target's author. One author's texts succeed or fail together, so they count as one.
    authors: NDArray[np.intp]

    @classmethod
    def of_hits(cls, rankings: Sequence[Sequence[bool]], authors: Sequence[int]) -> Self:
        """Each ranking says, place by place, whether the candidate shares an author."""
        hits = np.array([[*ranking, *[False] * DEPTH][:DEPTH] for ranking in rankings])
        found = hits.cumsum(axis=1)
        return cls._of((found > 0).astype(float), found, authors)

    @classmethod
    def of_chance(
        cls, candidates: Sequence[int], siblings: Sequence[int], authors: Sequence[int]
    ) -> Self:
        """The paper's equation 3, 1 - C(N - m, k) / C(N, k), with each target's own N and m."""
        total = np.array(candidates)[:, None]
        same = np.array(siblings)[:, None]
        left = total - _PLACES + 1
        misses = np.cumprod(np.maximum(left - same, 0) / np.maximum(left, 1), axis=1)
        return cls._of(1 - misses, same / total * np.minimum(_PLACES, total), authors)

    @classmethod
    def _of(
        cls, reached: NDArray[np.float64], found: NDArray[np.float64], authors: Sequence[int]
    ) -> Self:
        reciprocal = np.diff(reached, axis=1, prepend=0) @ (1 / _PLACES)
        columns = [reached[:, _COLUMNS], (found / _PLACES)[:, _COLUMNS], reciprocal]
        return cls(np.column_stack(columns), np.array(authors))

    def linked(self, within: int) -> NDArray[np.float64]:
        return self.values[:, CUTOFFS.index(within)]

    def first(self, targets: int) -> "RankMetrics":
        return RankMetrics(self.values[:targets], self.authors[:targets])

    def stage(self) -> Stage:
        return _stage(self.values, self.authors, paired=False)

    def against(self, base: "RankMetrics") -> Variant:
        return Variant(self.stage(), _stage(self.values - base.values, self.authors, paired=True))


def share(values: ArrayLike, authors: ArrayLike) -> Share:
    column = np.asarray(values, float)[:, None]
    (interval,) = _intervals(column, np.asarray(authors))
    return Share(float(column.mean()), interval, len(np.unique(authors)))


def gain(differences: ArrayLike, authors: ArrayLike) -> Share:
    """The mean of paired differences, from -1 to 1."""
    mean = float(np.mean(np.asarray(differences, float)))
    return Share(mean, paired_interval(differences, authors), len(np.unique(authors)))


def _stage(values: NDArray[np.float64], authors: NDArray[np.intp], *, paired: bool) -> Stage:
    means = values.mean(axis=0).tolist()
    if paired:
        intervals = [paired_interval(column, authors) for column in values.T]
    else:
        intervals = _intervals(values, authors)
    count = len(CUTOFFS)
    return Stage(
        targets=len(values),
        rank_at=dict(zip(CUTOFFS, means, strict=False)),
        precision_at=dict(zip(CUTOFFS, means[count:], strict=False)),
        mrr=means[-1],
        miss_rate=(0 if paired else 1) - means[count - 1],
        authors=len(np.unique(authors)),
        intervals=Intervals(
            dict(zip(CUTOFFS, intervals, strict=False)),
            dict(zip(CUTOFFS, intervals[count:], strict=False)),
            intervals[-1],
        ),
    )


def _intervals(values: NDArray[np.float64], authors: NDArray[np.intp]) -> list[tuple[float, float]]:
    """A percentile bootstrap over authors, for the mean of each column."""
    _, author, sizes = np.unique(authors, return_inverse=True, return_counts=True)
    count = len(sizes)
    sums = np.zeros((count, values.shape[1]))
    np.add.at(sums, author, values)
    draws = _resamplings(count)
    low, high = np.quantile(draws @ sums / (draws @ sizes)[:, None], [0.025, 0.975], axis=0)
    # Where all authors hit or all miss, resampling shows no doubt. The rule of three does.
    doubt = 3 / count * ((count == 1) | ((low == high) & np.isin(low, (0, 1))))
    # With few authors, resampling can be surer than independent targets would allow.
    binary = np.isin(values, (0, 1)).all(axis=0) & (doubt == 0)
    least, most = _wilson(values)
    low = np.where(binary, np.minimum(low, least), low)
    high = np.where(binary, np.maximum(high, most), high)
    return list(
        zip(
            np.maximum(low - doubt, 0).tolist(),
            np.minimum(high + doubt, 1).tolist(),
            strict=True,
        )
    )


@lru_cache(maxsize=2)
def _resamplings(count: int) -> NDArray[np.uint8]:
    """A row for each resampling, with how often it drew each author."""
    generator = np.random.default_rng(0)
    draws = (generator.integers(count, size=count) for _ in range(_RESAMPLES))
    return np.array([np.bincount(drawn, minlength=count) for drawn in draws], np.uint8)


def _wilson(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    mean = values.mean(axis=0)
    pull = 1.96**2 / len(values)
    centre = mean + pull / 2
    reach = np.sqrt(pull * np.abs(mean * (1 - mean)) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
