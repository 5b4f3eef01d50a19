"""Pools each author's texts into a profile, and scores texts or other profiles against those."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from das_linking.batching import OnProgress, ignore_progress, map_in_threads
from das_linking.features.views import SLOTS
from das_linking.features.weight_kernels import add_up, weighted_sums
from das_linking.ranking.layout import Group, Layout
from das_linking.ranking.products import ProductTable
from das_linking.ranking.reranking import softened
from das_linking.sparse import Floats, Mask, SparseRows

_BACKGROUND_TEXTS = 500
# Profiles are made a block at a time and then dropped, so that memory does not grow with the corpus.
_BLOCK_PROFILES = 1024
_BLOCK_CHARACTERS = 8 << 20
_BATCH_SCORES = 250_000
_REMEMBERED_SCORES = 64_000_000
_MIN_DEVIATION = 1e-3
# A profile is discounted by this share of its best scores with strangers.
_CROWDING_WEIGHT = 0.4
_ACCOUNT_CROWDING_WEIGHT = 0.6
_NEAREST = 10


class Pooler:
    """Pools any groups of a layout's texts, and compares them."""

    def __init__(self, layout: Layout, on_progress: OnProgress = ignore_progress) -> None:
        self.layout = layout
        self.on_progress = on_progress
        # The classifier asks for the same scores as the adversary before it.
        self._remembered: dict[object, Floats] = {}

    def scores(self, targets: Sequence[Group], profiles: Sequence[Group]) -> Floats:
        """Score each target (a row) with each profile. No text may be on both sides.

        As in the first stage, a score is a weighted sum of z. Each profile is calibrated against
        texts of the other profiles: the first by position, so the texts must be in random order.
        """
        key = (tuple(map(tuple, targets)), tuple(map(tuple, profiles)))
        if key in self._remembered:
            return self._remembered[key]
        scores = self._scores(targets, profiles)
        if scores.size + sum(one.size for one in self._remembered.values()) <= _REMEMBERED_SCORES:
            self._remembered[key] = scores
        return scores

    def account_scores(self, firsts: Sequence[Group], seconds: Sequence[Group]) -> Floats:
        """Score each of `firsts` with `seconds`. A second that is near many firsts is discounted."""
        scores = self._scores(firsts, seconds)
        if len(firsts) <= 2 * _NEAREST:
            return scores
        # Each one's best is left out, since that may well be its mate.
        runners_up = np.sort(scores, axis=0)[-_NEAREST - 1 : -1]
        return np.asarray(scores - _ACCOUNT_CROWDING_WEIGHT * runners_up.mean(axis=0), np.float32)

    def _scores(self, targets: Sequence[Group], profiles: Sequence[Group]) -> Floats:
        layout = self.layout
        background = sorted(set(chain(*profiles)))[:_BACKGROUND_TEXTS]
        strangers = layout.profiles([[place] for place in background])
        asked = layout.profiles(targets)
        views = [
            _View.of(weight, strangers.in_view(view), asked.in_view(view))
            for view, weight in layout.view_weights.items()
        ]

        def score_block(block: Sequence[Group]) -> Floats:
            pooled = layout.profiles(block)
            outside = np.ones((len(background), len(block)), bool)
            row_of = {place: row for row, place in enumerate(background)}
            for column, group in enumerate(block):
                outside[[row_of[place] for place in row_of.keys() & group], column] = False
            total = np.zeros((len(targets), len(block)), np.float32)
            of_background = np.zeros(outside.shape, np.float32)
            for number, view in zip(layout.view_weights, views, strict=True):
                of_background += view.add_scores(pooled.in_view(number), outside, total)
            total -= _CROWDING_WEIGHT * _mean_of_best(of_background * outside, _NEAREST)
            return total

        characters = sum(map(layout.characters, profiles))
        count = max(len(profiles) // _BLOCK_PROFILES, characters // _BLOCK_CHARACTERS) + 1
        count = min(count, len(profiles))
        scores = np.empty((len(targets), len(profiles)), np.float32)
        blocks = map_in_threads(score_block, (profiles[first::count] for first in range(count)))
        for first, own in enumerate(blocks):
            scores[:, first::count] = own
            self.on_progress("comparing profiles", first + 1, count)
        return scores


@dataclass(frozen=True)
class _View:
    """The background texts and the targets in one view, each with its blandness.

    That is its mean similarity to the background, from which a line predicts a stranger's cosine with
    a profile. So a bland text matches nothing.
    """

    weight: float
    background: SparseRows
    background_blandness: Floats
    targets: SparseRows
    target_blandness: Floats

    @classmethod
    def of(cls, weight: float, background: SparseRows, targets: SparseRows) -> "_View":
        total = np.zeros(SLOTS, np.float32)
        add_up(background.indices, background.values, total)
        # A background text is left out of its own mean, as a target is.
        with_others = weighted_sums(*background.arrays, total) - (background.sizes > 0)
        blandness = with_others / np.float32(max(len(background) - 1, 1))
        of_targets = weighted_sums(*targets.arrays, total) / np.float32(len(background))
        return cls(weight, background, blandness[:, None], targets, of_targets[:, None])

    def add_scores(self, profiles: SparseRows, outside: Mask, total: Floats) -> Floats:
        """Add this view's part in the targets' scores to `total`, and return that in the background's.

        `outside` says, by background text and profile, that the text is not in it.
        """
        table = ProductTable(profiles, SLOTS)
        cosines = table.products(self.background)
        blandness = self.background_blandness
        counts = np.maximum(outside.sum(axis=0), 1).astype(np.float32)

        def mean(values: np.ndarray) -> Floats:
            return np.asarray((values * outside).sum(axis=0) / counts, np.float32)

        centred = blandness - mean(blandness)
        slope = mean(centred * cosines) / (mean(centred * centred) + np.float32(1e-9))
        intercept = mean(cosines - slope * blandness)
        residues: Floats = cosines - intercept - slope * blandness
        deviation: Floats = np.sqrt(mean(residues**2))
        deviation = np.maximum(deviation, max(float(np.median(deviation)) / 2, _MIN_DEVIATION))

        step = max(1, _BATCH_SCORES // len(profiles))

        def add(start: int) -> None:
            end = min(start + step, len(total))
            targets = self.targets.between(start, end)
            expected = intercept + slope * self.target_blandness[start:end]
            z = np.divide(table.products(targets) - expected, deviation, dtype=np.float32)
            weights = np.float32(self.weight) * (targets.sizes > 0)
            total[start:end] += softened(z) * weights[:, None]

        list(map_in_threads(add, range(0, len(total), step)))
        return np.asarray(self.weight * softened(residues / deviation), np.float32)


def _mean_of_best(scores: Floats, count: int) -> Floats:
    """Average the highest `count` scores of each column."""
    return np.asarray(np.sort(scores, axis=0)[-count:].mean(axis=0), np.float32)
