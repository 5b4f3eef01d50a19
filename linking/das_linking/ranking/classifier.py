"""Learns to tell authors apart, by kernel ridge regression on the views.

In each view the kernel is the cosine, divided by its spread among strangers. The views are summed
by weight and centred, and a ridge is solved for centred one-hot labels. The kernel grows with the
square of the texts, so a large corpus is pooled and then learned in blocks of authors.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, hstack

from das_linking.batching import batched, map_in_threads
from das_linking.ranking.layout import Group, Layout, ViewMatrix, to_rows
from das_linking.ranking.products import ProductTable
from das_linking.ranking.profiles import Pooler
from das_linking.sparse import Floats

#: The most rows that are learned at once. Beyond them, an author's texts share rows.
MAX_ROWS = 4000
_FEWEST_ROWS_EACH = 4
# Where even that is too many, blocks of this size keep the work linear in the corpus.
_BLOCK_ROWS = 1000
_SPREAD_TEXTS = 400
_BATCH_TARGETS = 1000
# As a share of the kernel's mean diagonal.
_RIDGE = 0.12
# The profiles are surer where an author has few texts, so they have a say too.
_PROFILE_WEIGHT = 0.35


class Classifier:
    """Trains on any groups of a layout's texts, and says which group other texts are like."""

    def __init__(self, layout: Layout, rows: int = MAX_ROWS) -> None:
        """With fewer `rows` it pools more texts, and is quicker and a little weaker."""
        self._layout = layout
        self._rows = rows

    def scores(self, targets: Sequence[Group], authors: Sequence[Group]) -> Iterator[Floats]:
        """For each target in turn, its score with each author. No text may be on both sides."""
        sample = sorted(set(chain(*authors)))[:_SPREAD_TEXTS]
        scales = [view.weight / _spread(view, sample) for view in self._layout.views]
        rows_each = max(_FEWEST_ROWS_EACH, self._rows // len(authors))
        pooled = [[own[n::rows_each] for n in range(min(len(own), rows_each))] for own in authors]
        asked = [
            to_rows(self._means(targets[start : start + _BATCH_TARGETS], scales))
            for start in range(0, len(targets), _BATCH_TARGETS)
        ]

        def score_block(block: Sequence[Sequence[Group]]) -> Floats:
            rows = list(chain(*block))
            vectors = self._means(rows, scales)
            table = ProductTable(to_rows(vectors), vectors.shape[1])
            kernel = table.products(to_rows(vectors))
            kernel[np.diag_indices(len(rows))] += self._unshared(rows, scales)
            labels = np.repeat(np.arange(len(block)), [len(own) for own in block])
            ridge = _Ridge(kernel, labels, np.array([len(row) for row in rows], np.float32))
            return np.vstack([ridge.scores(table.products(batch)) for batch in asked])

        learned = np.hstack(list(map_in_threads(score_block, _blocks(pooled))))
        profiles = Pooler(self._layout).scores(targets, authors)
        for own, by_profile in zip(learned, profiles, strict=True):
            yield _standardised(own) + _PROFILE_WEIGHT * _standardised(by_profile)

    def _means(self, groups: Sequence[Group], scales: Sequence[float]) -> csr_array:
        """Make each group's mean vector, such that a dot product is the kernel."""
        members = self._members(groups)
        views = zip(self._layout.views, scales, strict=True)
        return hstack([members * np.float32(s**0.5) @ view.matrix for view, s in views], "csr")

    def _unshared(self, groups: Sequence[Group], scales: Sequence[float]) -> Floats:
        """Find what each mean's squared length owes to the features that the layout left out."""
        texts = np.fromiter(chain(*groups), np.intp)
        lacking = np.zeros(len(self._layout.sizes), np.float32)
        lacking[texts] = sum(
            scale * (view.present[texts] - view.matrix[texts].power(2).sum(axis=1))
            for view, scale in zip(self._layout.views, scales, strict=True)
        )
        return np.asarray(self._members(groups).power(2) @ lacking, np.float32)

    def _members(self, groups: Sequence[Group]) -> csr_array:
        sizes = np.array([len(group) for group in groups])
        shares = np.repeat(1 / sizes, sizes).astype(np.float32)
        arrays = (shares, np.fromiter(chain(*groups), np.int32), np.r_[0, sizes.cumsum()])
        return csr_array(arrays, (len(groups), len(self._layout.sizes)))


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


def _spread(view: ViewMatrix, sample: Sequence[int]) -> float:
    """Measure how widely the centred cosine varies between two texts."""
    rows = view.matrix[sample]
    cosines = (rows @ rows.T).toarray()
    cosines -= cosines.mean(axis=0)
    cosines -= cosines.mean(axis=1, keepdims=True)
    return max(float(cosines[np.triu_indices(len(sample), 1)].std()), 1e-3)


def _standardised(scores: Floats) -> Floats:
    return np.asarray((scores - scores.mean()) / (scores.std() + 1e-9), np.float32)
