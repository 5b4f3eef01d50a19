"""Gives a second opinion on a defence, by well-known rankers that share no weights with ours."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from das_linking.features.counts import count_features, in_view
from das_linking.features.views import STYLE_FEATURES
from das_linking.sparse import Floats, Positions

_DELTA_WORDS = 500
_BATCH_SCORES = 8_000_000
_WORD = re.compile(r"[\w']+")


def character_tfidf(texts: Sequence[str]) -> csr_array:
    """Unit vectors of character 4-grams, by sublinear frequency times idf."""
    grams = in_view(count_features(texts), "characters")
    frequencies = np.bincount(grams.indices, minlength=STYLE_FEATURES)[grams.indices]
    idf = np.log((1 + len(texts)) / (1 + frequencies)) + 1
    weighed = grams.with_values(((1 + np.log(grams.values)) * idf).astype(np.float32))
    distinct, columns = np.unique(grams.indices, return_inverse=True)
    shape = (len(texts), max(len(distinct), 1))
    return csr_array((weighed.normalised(), columns, grams.bounds), shape)


def cosine_delta(texts: Sequence[str]) -> Floats:
    """Unit vectors of the commonest words' standardised frequencies: the cosine form of Burrows's Delta."""
    counts = [Counter(_WORD.findall(text.lower())) for text in texts]
    total: Counter[str] = Counter()
    for own in counts:
        total.update(own)
    words = sorted(total, key=lambda word: (-total[word], word))[:_DELTA_WORDS]
    table = np.array([[own.get(word, 0) for word in words] for own in counts], np.float32)
    table /= np.array([[max(own.total(), 1)] for own in counts])
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-9)
    units: Floats = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-9)
    return units


def nearest_others(vectors: csr_array | Floats, rows: Sequence[int], limit: int) -> list[Positions]:
    """Find for each of `rows` the other rows with the highest products, nearest first."""
    size = vectors.shape[0]
    limit = min(limit, size - 1)
    transposed = vectors.T.tocsr() if isinstance(vectors, csr_array) else vectors.T
    step = max(1, _BATCH_SCORES // size)
    nearest: list[Positions] = []
    for start in range(0, len(rows), step):
        asked = list(rows[start : start + step])
        products = vectors[asked] @ transposed
        scores = products.toarray() if isinstance(products, csr_array) else products
        scores[np.arange(len(asked)), asked] = -np.inf
        best = np.argpartition(-scores, limit, axis=1)[:, :limit]
        order = np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1, kind="stable")
        nearest += [row[places] for row, places in zip(best, order, strict=True)]
    return nearest
