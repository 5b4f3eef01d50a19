"""Measures how crowded each text's neighbourhood is, so that one near everything can be discounted.

A text's crowding is the mean of its own best scores as a target. They are taken among a fixed
number of reference texts, and not among all, so that indexing stays linear.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from das_linking.batching import batched
from das_linking.ranking.products import ProductTable
from das_linking.ranking.scoring import DIMENSIONS
from das_linking.sparse import Floats, Row, SparseRows

REFERENCE_SIZE = 4000
NEAREST = 25
# A pasted passage scores in the hundreds, and says nothing of a neighbourhood.
HIGHEST_SCORE = 25

# A corpus of whole books gets fewer reference texts.
_REFERENCE_VALUES = 16_000_000


class Reference:
    """The candidates among which every text's best scores are taken."""

    def __init__(self, candidates: Iterable[tuple[str, Row]]) -> None:
        """Take the first of `candidates` as the reference. Each is a text's digest and folded vector."""
        first = next(
            batched(candidates, lambda one: len(one[1].values), _REFERENCE_VALUES, REFERENCE_SIZE)
        )
        self._places = {digest: place for place, (digest, _) in enumerate(first)}
        self._table = ProductTable(SparseRows.of([row for _, row in first]), DIMENSIONS)

    def crowding(self, digests: Sequence[str], queries: SparseRows) -> Floats:
        """Measure each text's crowding. One that is in the reference leaves its own score out."""
        nearest = min(NEAREST, len(self._places) - 1)
        if not nearest:
            return np.zeros(len(digests), np.float32)
        scores = self._table.products(queries)
        for row, digest in enumerate(digests):
            if digest in self._places:
                scores[row, self._places[digest]] = -np.inf
        best = np.partition(scores, -nearest, axis=1)[:, -nearest:]
        return np.asarray(np.minimum(best, HIGHEST_SCORE).mean(axis=1), np.float32)


@dataclass(frozen=True)
class CrowdingLine:
    """Estimates the crowding of a text that came after the fit, when the reference is gone.

    A text whose similarities vary widely has high best scores, so the estimate is a straight line
    in that spread.
    """

    intercept: float = 0.0
    slope: float = 0.0

    @classmethod
    def fit(cls, spread: Floats, crowding: Floats) -> "CrowdingLine":
        # The small term keeps the line flat where all texts have one spread.
        slope = np.mean((spread - spread.mean()) * crowding) / (spread.var() + 0.01)
        return cls(float(crowding.mean() - slope * spread.mean()), float(slope))

    def estimate(self, spread: Floats) -> Floats:
        return np.minimum(self.intercept + self.slope * spread, HIGHEST_SCORE, dtype=np.float32)
