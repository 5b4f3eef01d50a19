"""Measures whether one writer's texts are of another kind than a background's.

Among another kind, any two texts of the writer's kind find each other, whoever wrote them. Nothing
but the writer's own texts shows that kind, so a very unusual writer looks the same. So there are two
measures, by words and by form, and the lower counts: a quirk of punctuation is not another kind.
docs/benchmarks.md says how often it is right.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from das_linking.explaining.passages import words_of
from das_linking.features.counts import count_features, in_view
from das_linking.sparse import SparseRows

#: Above this, the background is taken to be of another kind, and above the other it may be.
MISMATCHED = 1.0
DOUBTFUL = 0.0
#: With fewer texts in the background, the signs cannot be measured.
FEWEST_TEXTS = 40

_MAX_CHARACTERS = 20_000
# Both measures were fitted on backgrounds of this size and more. In a smaller one, anyone looks strange.
_FITTED_TEXTS = 400
_SMALLNESS = -0.8


def mismatch(own: Sequence[str], background: Sequence[str]) -> float:
    """Measure how unlike the background a writer's texts are.

    `own` has the draft and at least one more text. Higher means less alike.
    """
    size = len(background)
    texts = [text[:_MAX_CHARACTERS] for text in (*background, *own)]
    counts = count_features(texts)
    words = _Cosines(_words_by_text(texts), size)
    pairs = _Cosines(_features_by_text(in_view(counts, "token pairs")), size)
    short_shapes = _Cosines(_features_by_text(in_view(counts, "short shapes")), size)
    long_shapes = _Cosines(_features_by_text(in_view(counts, "long shapes")), size)
    # Each is a logistic regression on blogs, product reviews and email, as writer and as background.
    by_words = (
        2.75
        - 0.85 * words.near_all()
        - 2.25 * words.near_nearest()
        + 3.0 * words.near_each_other()
        - 2.9 * words.shared_rarity
    )
    # The shapes work as a contrast: unusual marks, in sentences of the usual build, are another medium.
    by_form = (
        -3.1
        - 1.7 * words.near_all()
        - 3.7 * pairs.near_nearest()
        - 3.9 * short_shapes.near_all()
        + 3.5 * long_shapes.near_all()
        + 0.9 * short_shapes.near_each_other()
    )
    return float(min(by_words, by_form) + _SMALLNESS * np.log(max(_FITTED_TEXTS / size, 1)))


class _Cosines:
    """Every text against the background, which is the first `size` of them, in one kind of feature."""

    def __init__(self, has_feature: csr_array, size: int) -> None:
        holders = has_feature[:size].sum(axis=0)
        vectors = has_feature.multiply(np.log((size + 1) / (holders + 1))).tocsr()
        lengths = np.sqrt(vectors.power(2).sum(axis=1))
        vectors = vectors.multiply(1 / np.maximum(lengths, 1e-9)[:, None]).tocsr()
        uses = has_feature[size:].sum(axis=0)
        pairs = uses * (uses - 1)
        #: One writer's texts share rare words, such as names. Texts of one kind share ordinary ones.
        self.shared_rarity = float(pairs @ np.log(size / (holders + 0.5)) / (pairs.sum() + 1))
        self._size = size
        self._features = has_feature.sum(axis=1)
        self._among_own = (vectors[size:] @ vectors[size:].T).toarray()
        self._ascending = (vectors @ vectors[:size].T).toarray()
        np.fill_diagonal(self._ascending, 0)
        self._ascending.sort(axis=1)

    def near_all(self) -> float:
        return self._standardised(self._ascending.mean(axis=1))

    def near_nearest(self) -> float:
        return self._standardised(self._ascending[:, -3:].mean(axis=1))

    def near_each_other(self) -> float:
        """Against how near they are to their neighbours in the background."""
        near_own = self._among_own[~np.eye(len(self._among_own), dtype=bool)].mean()
        near_crowd = self._ascending[self._size :, -30:-10].mean()
        return float(np.log((near_own + 1e-3) / (near_crowd + 1e-3)))

    def _standardised(self, values: np.ndarray) -> float:
        """Express the writer's mean in deviations from the background's texts of the same length."""
        size = self._size
        length = np.log(self._features + 1)
        # The curve says nothing beyond the background's own lengths.
        length = length.clip(length[:size].min(), length[:size].max())
        terms = np.column_stack([np.ones(len(length)), length, length**2])
        residues = values - terms @ np.linalg.lstsq(terms[:size], values[:size])[0]
        return float(residues[size:].mean() / max(residues[:size].std(), 1e-6))


def _features_by_text(rows: SparseRows) -> csr_array:
    distinct, columns = np.unique(rows.indices, return_inverse=True)
    return _presence(columns, rows.bounds, len(distinct))


def _words_by_text(texts: Sequence[str]) -> csr_array:
    numbers: dict[str, int] = {}
    rows = []
    for text in texts:
        words = dict.fromkeys(words_of(text.replace("'", " ")))
        rows.append([numbers.setdefault(w, len(numbers)) for w in words if not w.isdigit()])
    columns = np.array([column for row in rows for column in row], np.intp)
    return _presence(columns, np.cumsum([0, *map(len, rows)]), len(numbers))


def _presence(columns: np.ndarray, bounds: np.ndarray, width: int) -> csr_array:
    return csr_array((np.ones(len(columns)), columns, bounds), (len(bounds) - 1, max(width, 1)))
