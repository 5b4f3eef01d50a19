"""Rank@k, Precision@k and MRR, what chance gives for each, and how sure they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from das._audit.outcome import CUTOFFS, Intervals, Stage, Variant
from das._measure import shares
from das_linking.evaluation.intervals import paired_interval

DEPTH = max(CUTOFFS)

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


def _stage(values: NDArray[np.float64], authors: NDArray[np.intp], *, paired: bool) -> Stage:
    means = values.mean(axis=0).tolist()
    if paired:
        intervals = [paired_interval(column, authors) for column in values.T]
    else:
        intervals = shares.intervals(values, authors)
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
