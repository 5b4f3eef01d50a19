"""Learns to tell authors apart, by kernel ridge regression on the views.

In each view the kernel is the cosine, divided by its spread among strangers. The views are summed
by weight and centred, and a ridge is solved for centred one-hot labels. The kernel grows with the
square of the texts, so a large corpus is pooled and then learned in blocks of authors.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.linalg import inv

from das_linking.batching import batched, map_in_threads
from das_linking.features.views import ALL_FEATURES, SLOTS, VIEW_COUNT
from das_linking.ranking.layout import Group
from das_linking.ranking.products import ProductTable
from das_linking.ranking.profiles import Pooler
from das_linking.sparse import Floats, SparseRows

#: The most rows that are learned at once. Beyond them, an author's texts share rows.
MAX_ROWS = 4000
_FEWEST_ROWS_EACH = 4
# Where even that is too many, blocks of this size keep the work linear in the corpus.
_BLOCK_ROWS = 1000
_SPREAD_TEXTS = 400
_BATCH_ROWS = 512
# As a share of the kernel's mean diagonal.
_RIDGE = 0.12
# The profiles are surer where an author has few texts, so they have a say too.
_PROFILE_WEIGHT = 0.35


class Classifier:
    """Trains on any groups of a layout's texts, and says which group other texts are like."""

    def __init__(self, pooler: Pooler, rows: int = MAX_ROWS) -> None:
        """With fewer `rows` it pools more texts, and is quicker and a little weaker."""
        self._pooler = pooler
        self._layout = pooler.layout
        self._rows = rows

    def scores(self, targets: Sequence[Group], authors: Sequence[Group]) -> Floats:
        """Score each target (a row) with each author. No text may be on both sides."""
        scales = self._scales(sorted(set(chain(*authors)))[:_SPREAD_TEXTS])
        rows_each = max(_FEWEST_ROWS_EACH, self._rows // len(authors))
        pooled = [[own[n::rows_each] for n in range(min(len(own), rows_each))] for own in authors]
        asked = self._layout.means(targets).rows

        def score_block(block: Sequence[Sequence[Group]]) -> Floats:
            rows = list(chain(*block))
            means = self._layout.means(rows)
            scaled = means.rows.with_values(means.parts.scaled(np.tile(scales, len(rows))))
            table = ProductTable(scaled, ALL_FEATURES)
            kernel = np.vstack(list(map_in_threads(table.products, _in_batches(means.rows))))
            labels = np.repeat(np.arange(len(block)), [len(own) for own in block])
            ridge = _Ridge(kernel, labels, np.array([len(row) for row in rows], np.float32))
            scores = map_in_threads(
                lambda some: ridge.scores(table.products(some)), _in_batches(asked)
            )
            return np.vstack(list(scores))

        scores = np.empty((len(targets), len(authors)), np.float32)
        start = 0
        for own in map_in_threads(score_block, _blocks(pooled)):
            scores[:, start : start + own.shape[1]] = own
            start += own.shape[1]
            self._pooler.on_progress("training", start, len(authors))
        by_profile = self._pooler.scores(targets, authors)
        for start in range(0, len(targets), _BATCH_ROWS):
            some = slice(start, start + _BATCH_ROWS)
            scores[some] = _standardised(scores[some]) + _PROFILE_WEIGHT * _standardised(
                by_profile[some]
            )
        return scores

    def _scales(self, sample: Sequence[int]) -> Floats:
        """Find the factor of each view's cosine in the kernel."""
        units = self._layout.means([[place] for place in sample])
        scales = np.zeros(VIEW_COUNT, np.float32)
        for view, weight in self._layout.view_weights.items():
            scales[view] = weight / _spread(units.in_view(view))
        return scales


class _Ridge:
    """A ridge regression from a kernel to its rows' authors. A row may stand for several texts."""

    def __init__(self, kernel: Floats, labels: np.ndarray, texts: Floats) -> None:
        self._mean = kernel.mean(axis=0)
        centred = self._centred(kernel)
        diagonal = np.diag_indices(len(kernel))
        centred[diagonal] += (_RIDGE * centred[diagonal].mean() * texts.mean() + 1e-3) / texts
        inverse = inv(centred, overwrite_a=True, check_finite=False)
        own = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        wanted = own - own.mean(axis=0)
        weights = inverse @ wanted
        # What each row would score if it were left out shows how an author's score behaves.
        left_out = wanted - weights / inverse[diagonal][:, None]
        self._weights = weights / _score_units(left_out, own)

    def scores(self, kernel: Floats) -> Floats:
        return np.asarray(self._centred(kernel) @ self._weights, np.float32)

    def _centred(self, kernel: Floats) -> Floats:
        centred: Floats = kernel - self._mean
        centred -= centred.mean(axis=1, keepdims=True)
        return centred


def _score_units(left_out: Floats, own: Floats) -> Floats:
    """Find each author's unit: larger where strangers' scores vary, or their own texts score high."""
    strangers = 1 - own
    variance = (left_out**2 * strangers).sum(axis=0) / np.maximum(strangers.sum(axis=0), 1)
    variance = np.maximum(variance, np.median(variance) / 4 + 1e-12)
    usual = (left_out * own).sum(axis=0) / own.sum(axis=0)
    usual = np.where(own.sum(axis=0) > 1, usual, 0).clip(0)
    return np.asarray(variance**0.375 * (usual + np.median(usual) + 0.02) ** 0.5, np.float32)


def _blocks(authors: Sequence[Sequence[Group]]) -> list[Sequence[Sequence[Group]]]:
    """Cut the authors into runs of about equal size, so that their scores can be compared."""
    rows = sum(map(len, authors))
    if rows <= MAX_ROWS:
        return [authors]
    size = rows // -(-rows // _BLOCK_ROWS) + _FEWEST_ROWS_EACH
    *blocks, last = batched(authors, len, size, size)
    return [*blocks, last] if len(last) > 1 else [*blocks[:-1], blocks[-1] + last]


def _in_batches(rows: SparseRows) -> list[SparseRows]:
    starts = range(0, len(rows), _BATCH_ROWS)
    return [rows.between(start, min(start + _BATCH_ROWS, len(rows))) for start in starts]


def _spread(sample: SparseRows) -> float:
    """Measure how widely the centred cosine varies between two texts."""
    cosines = ProductTable(sample, SLOTS).products(sample)
    cosines -= cosines.mean(axis=0)
    cosines -= cosines.mean(axis=1, keepdims=True)
    return max(float(cosines[np.triu_indices(len(sample), 1)].std()), 1e-3)


def _standardised(scores: Floats) -> Floats:
    """Give each row the mean zero and the deviation one."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.asarray(centred / (scores.std(axis=1, keepdims=True) + 1e-9), np.float32)
