"""Pools each author's texts into a profile, and scores texts or other profiles against those.

In a style view a profile is the root of the sum of its texts' squared values, so that a feature
counts for being there and only a little more for returning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from das_linking.batching import map_in_threads
from das_linking.ranking.layout import Group, Layout, ViewMatrix, to_rows
from das_linking.ranking.products import ProductTable
from das_linking.ranking.reranking import softened
from das_linking.sparse import Floats, Mask

_BACKGROUND_TEXTS = 500
_BATCH_SCORES = 4_000_000
_MIN_DEVIATION = 1e-3
# A profile is discounted by this share of its best scores with strangers.
_CROWDING_WEIGHT = 0.4
_ACCOUNT_CROWDING_WEIGHT = 0.6
_NEAREST = 10


class Pooler:
    """Pools any groups of a layout's texts, and compares them."""

    def __init__(self, layout: Layout) -> None:
        # A longer text says more about its author, though not in proportion.
        self._text_weights = np.sqrt(np.maximum(layout.sizes, 1))
        self._views = layout.views

    def scores(self, targets: Sequence[Group], profiles: Sequence[Group]) -> Iterator[Floats]:
        """Yield each target's score with each profile. No text may be on both sides.

        As in the first stage, a score is a weighted sum of z. Each profile is calibrated against
        texts of the other profiles: the first by position, so the texts must be in random order.
        """
        members = self._membership(profiles)
        background = np.flatnonzero(members.sum(axis=0))[:_BACKGROUND_TEXTS]
        outside = members[:, background].toarray().T == 0

        def calibrate(view: ViewMatrix) -> _Profiles:
            return _Profiles.of(view, members, view.matrix[background], outside)

        calibrated = list(map_in_threads(calibrate, self._views))
        of_background = np.sum([one.of_background for one in calibrated], axis=0)
        discount = _CROWDING_WEIGHT * _mean_of_best(of_background * outside, _NEAREST)
        size = max(1, _BATCH_SCORES // len(profiles))
        for start in range(0, len(targets), size):
            asked = self._membership(targets[start : start + size])
            total = np.zeros((asked.shape[0], len(profiles)), np.float32)
            for scores in map_in_threads(partial(_Profiles.scores, members=asked), calibrated):
                total += scores
            yield from total - discount

    def account_scores(self, firsts: Sequence[Group], seconds: Sequence[Group]) -> Floats:
        """Score each of `firsts` with `seconds`. A second that is near many firsts is discounted."""
        scores = np.array(list(self.scores(firsts, seconds)))
        if len(firsts) <= 2 * _NEAREST:
            return scores
        # Each one's best is left out, since that may well be its mate.
        runners_up = np.sort(scores, axis=0)[-_NEAREST - 1 : -1]
        return np.asarray(scores - _ACCOUNT_CROWDING_WEIGHT * runners_up.mean(axis=0), np.float32)

    def _membership(self, groups: Sequence[Group]) -> csr_array:
        """Make a row for each group, with a weight for each of its texts."""
        positions = np.fromiter(chain(*groups), np.int32)
        bounds = np.cumsum([0, *map(len, groups)], dtype=np.int32)
        return csr_array(
            (self._text_weights[positions], positions, bounds),
            (len(groups), len(self._text_weights)),
        )


def _pool(view: ViewMatrix, members: csr_array) -> csr_array:
    """Make a unit vector for each row of `members`. Values with signs are pooled by their sum."""
    if view.signed:
        pooled = members @ view.matrix
        squared_lengths = pooled.power(2).sum(axis=1)
    else:
        used = np.unique(members.indices)
        pooled = (members[:, used] @ view.matrix[used].power(2)).sqrt()
        # Each text had unit length, with the features that no other shares.
        squared_lengths = members @ view.present
    lengths = np.sqrt(np.maximum(squared_lengths, 1e-12))
    pooled.data /= lengths.repeat(np.diff(pooled.indptr))
    return pooled


@dataclass(frozen=True)
class _Profiles:
    """The profiles in one view, and for each the line that predicts a stranger's cosine with it.

    It predicts from the stranger's mean similarity to all texts, so that a bland one matches nothing.
    """

    view: ViewMatrix
    centroid: Floats
    table: ProductTable
    intercept: Floats
    slope: Floats
    deviation: Floats
    #: The view's part in each background text's score with each profile.
    of_background: Floats

    @classmethod
    def of(
        cls, view: ViewMatrix, members: csr_array, background: csr_array, outside: Mask
    ) -> "_Profiles":
        """Calibrate profiles. `outside` says, by background text and profile, that the text is not in it."""
        table = ProductTable(to_rows(_pool(view, members)), view.matrix.shape[1])
        cosines = table.products(to_rows(background))
        centroid = view.matrix.mean(axis=0)
        blandness = (background @ centroid)[:, None]
        counts = np.maximum(outside.sum(axis=0), 1).astype(np.float32)

        def mean(values: np.ndarray) -> Floats:
            return np.asarray((values * outside).sum(axis=0) / counts, np.float32)

        centred = blandness - mean(blandness)
        slope = mean(centred * cosines) / (mean(centred * centred) + np.float32(1e-9))
        intercept = mean(cosines - slope * blandness)
        residues = cosines - intercept - slope * blandness
        deviation = np.sqrt(mean(residues**2))
        floor = max(float(np.median(deviation)) / 2, _MIN_DEVIATION)
        deviation = np.maximum(deviation, floor)
        of_background = view.weight * softened(residues / deviation)
        return cls(view, centroid, table, intercept, slope, deviation, of_background)

    def scores(self, members: csr_array) -> Floats:
        pooled = _pool(self.view, members)
        expected = self.intercept + self.slope * (pooled @ self.centroid)[:, None]
        z = (self.table.products(to_rows(pooled)) - expected) / self.deviation
        present = (members @ self.view.present > 0)[:, None]
        return np.asarray(self.view.weight * softened(z) * present, np.float32)


def _mean_of_best(scores: Floats, count: int) -> Floats:
    """Average the highest `count` scores of each column."""
    return np.asarray(np.sort(scores, axis=0)[-count:].mean(axis=0), np.float32)
