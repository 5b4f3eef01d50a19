"""Measures whether one writer's texts are of another kind than a background's.

Among another kind, any two texts of the writer's kind find each other, whoever wrote them. Nothing
but the writer's own texts shows that kind, so a very unusual writer looks the same. The measure is
a weighted sum of four signs, by TF-IDF of words. docs/benchmarks.md says how often it is right.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from das_linking.passages import words_of

#: Above this, the background is taken to be of another kind, and above the other it may be.
MISMATCHED = 1.0
DOUBTFUL = 0.0
#: With fewer texts in the background, the signs cannot be measured.
FEWEST_TEXTS = 40

_MAX_CHARACTERS = 20_000
# A logistic regression on blogs, product reviews and email, each as the writer and as the background.
_INTERCEPT = 2.0
_FAR_FROM_ALL = 0.85
_FAR_FROM_NEAREST = 2.25
_NEAR_EACH_OTHER = 3.0
_RARITY_OF_SHARED_WORDS = -2.9
# It was fitted on backgrounds of this size and more. In a smaller one, every newcomer looks strange.
_FITTED_TEXTS = 300
_SMALLNESS = -0.8


def mismatch(own: Sequence[str], background: Sequence[str]) -> float:
    """`own` has the draft and at least one more text. Higher means less alike."""
    size = len(background)
    has_word = _words_by_text([*background, *own])
    holders = has_word[:size].sum(axis=0)
    vectors = has_word.multiply(np.log((size + 1) / (holders + 1))).tocsr()
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors = vectors.multiply(1 / np.maximum(lengths, 1e-9)[:, None]).tocsr()
    cosines = (vectors @ vectors[:size].T).toarray()
    np.fill_diagonal(cosines, 0)
    cosines.sort(axis=1)

    words = has_word.sum(axis=1)
    far_from_all = -_standardised(cosines.mean(axis=1), words, size)
    far_from_nearest = -_standardised(cosines[:, -3:].mean(axis=1), words, size)

    among_own = (vectors[size:] @ vectors[size:].T).toarray()
    near_own = among_own[~np.eye(len(own), dtype=bool)].mean()
    near_crowd = cosines[size:, -30:-10].mean()
    near_each_other = np.log((near_own + 1e-3) / (near_crowd + 1e-3))

    # One writer's texts share rare words, such as names. Texts of one kind share ordinary ones.
    uses = has_word[size:].sum(axis=0)
    pairs = uses * (uses - 1)
    rarity = (pairs * np.log(size / (holders + 0.5))).sum() / (pairs.sum() + 1)

    return float(
        _INTERCEPT
        + _FAR_FROM_ALL * far_from_all
        + _FAR_FROM_NEAREST * far_from_nearest
        + _NEAR_EACH_OTHER * near_each_other
        + _RARITY_OF_SHARED_WORDS * rarity
        + _SMALLNESS * np.log(max(_FITTED_TEXTS / size, 1))
    )


def _words_by_text(texts: Sequence[str]) -> csr_array:
    columns: dict[str, int] = {}
    rows = []
    for text in texts:
        words = dict.fromkeys(words_of(text[:_MAX_CHARACTERS].replace("'", " ")))
        rows.append([columns.setdefault(w, len(columns)) for w in words if not w.isdigit()])
    indices = np.array([column for row in rows for column in row], np.intp)
    bounds = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(indices)), indices, bounds), (len(texts), max(len(columns), 1)))


def _standardised(values: np.ndarray, words: np.ndarray, size: int) -> float:
    """The writer's mean, in deviations from what the first `size` texts have at the same length."""
    length = np.log(words + 1)
    terms = np.column_stack([np.ones(len(words)), length, length**2])
    line = np.linalg.lstsq(terms[:size], values[:size])[0]
    # The curve says nothing beyond the background's own lengths.
    length = length.clip(length[:size].min(), length[:size].max())
    residues = values - np.column_stack([np.ones(len(words)), length, length**2]) @ line
    return float(residues[size:].mean() / max(residues[:size].std(), 1e-6))
