"""The retrieval score, folded into one sparse dot product.

In each view, a target q and a candidate d are unit vectors, and

    z = (q . d - a(q) - mean(d)) / deviation(d)

where a(q) is the target's mean similarity to the corpus, and mean(d) and deviation(d) are those of
q . d - a(q) over a sample of targets. So a bland text, which is near everything, is near nothing.
The score is the weighted sum of z. The stored vector is d scaled by weight / deviation, with two
more dimensions a view that carry the subtracted terms.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from das_serving.features import SLOT_BITS, STYLE_FEATURES, View
from das_serving.messages import Embedding

Floats = NDArray[np.float32]

# An encoder's vector is one more view, so that the sum stays one exact query.
DENSE_VIEW = len(View)
VIEWS = DENSE_VIEW + 1
# Tokens, token pairs, characters, shape, encoder.
VIEW_WEIGHTS = np.array([1.0, 0.5, 1.3, 1.0, 0.5], np.float32)

FEATURES = VIEWS << SLOT_BITS
_VIEW_BOUNDS = np.arange(VIEWS + 1, dtype=np.uint32) << SLOT_BITS
# Qdrant leaves out a point that scores exactly zero, as one that shares nothing might.
_NEVER_ZERO = np.array([1e-4], np.float32)
_EXTRA_DIMENSIONS = FEATURES + np.arange(2 * VIEWS + 1, dtype=np.uint32)
DIMENSIONS = FEATURES + len(_EXTRA_DIMENSIONS)


@dataclass(frozen=True)
class Vector:
    """A sparse vector, with ascending indices."""

    indices: NDArray[np.uint32]
    values: Floats

    @property
    def views(self) -> NDArray[np.uint32]:
        return self.indices >> np.uint32(SLOT_BITS)

    def products(self, other: "Vector") -> "Vector":
        """The terms of the dot product."""
        shared, here, there = np.intersect1d(
            self.indices, other.indices, assume_unique=True, return_indices=True
        )
        return Vector(shared, self.values[here] * other.values[there])


@dataclass(frozen=True)
class Calibration:
    """A candidate's mean and deviation of similarity, for each view."""

    mean: Floats
    deviation: Floats


def inverse_frequencies(frequencies: NDArray[np.uint32], documents: int) -> Floats:
    """Smoothed, so that features seen nowhere or everywhere both keep a finite weight."""
    return (np.log((1 + documents) / (1 + frequencies)) + 1).astype(np.float32)


def unit_vector(embedding: Embedding, idf: Floats) -> Vector:
    """(1 + log count) x idf, at unit length in each view."""
    features, dense = embedding.feature_array, embedding.dense_array
    values = (1 + np.log(embedding.count_array, dtype=np.float32)) * idf.take(features)
    for start, end in pairwise(features.searchsorted(_VIEW_BOUNDS[:-1]).tolist()):
        view = values[start:end]
        view /= math.sqrt(view @ view)
    if not len(dense):
        return Vector(features, values)
    dense_features = STYLE_FEATURES + np.arange(len(dense), dtype=np.uint32)
    return Vector(np.concatenate([features, dense_features]), np.concatenate([values, dense]))


def mean_similarity(unit: Vector, centroid: Floats) -> Floats:
    """a(q), for each view."""
    return np.bincount(unit.views, unit.values * centroid[unit.indices], VIEWS).astype(np.float32)


def query_vector(unit: Vector, centroid: Floats, views: Collection[int]) -> Vector:
    used = _present(unit) & np.isin(np.arange(VIEWS), list(views))
    kept = used[unit.views]
    subtracted = [-mean_similarity(unit, centroid) * used, -used.astype(np.float32)]
    return _extended(Vector(unit.indices[kept], unit.values[kept]), subtracted)


def stored_vector(unit: Vector, calibration: Calibration) -> Vector:
    scales = VIEW_WEIGHTS / calibration.deviation * _present(unit)
    scaled = Vector(unit.indices, unit.values * scales[unit.views])
    return _extended(scaled, [scales, scales * calibration.mean])


def contributions(
    target: Vector, candidate: Vector, calibration: Calibration, centroid: Floats
) -> Vector:
    """What each shared feature adds to the score, for both texts using it more than is usual."""

    def excess(unit: Vector) -> Vector:
        values = unit.values - centroid[unit.indices]
        return Vector(unit.indices[values > 0], values[values > 0])

    terms = excess(target).products(excess(candidate))
    return Vector(terms.indices, terms.values * (VIEW_WEIGHTS / calibration.deviation)[terms.views])


def _present(unit: Vector) -> NDArray[np.bool_]:
    """A very short text has empty views, and these get no weight."""
    return np.bincount(unit.views, minlength=VIEWS) > 0


def _extended(vector: Vector, extra: list[Floats]) -> Vector:
    indices = np.concatenate([vector.indices, _EXTRA_DIMENSIONS])
    values = np.concatenate([vector.values, *extra, _NEVER_ZERO], dtype=np.float32)
    # An unused dimension would still cost Qdrant a pass over every document.
    return Vector(indices[values != 0], values[values != 0])
