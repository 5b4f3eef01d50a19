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
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from das_serving.features import SLOT_BITS, View
from das_serving.messages import Embedding

Floats = NDArray[np.float32]


class Weighing(NamedTuple):
    weight: float
    #: A feature's value is idf to this power, times 1 + log count where the count matters.
    idf_power: float = 0
    counted: bool = False


# Rare features tell by being there at all, and common ones by how often they are.
_STYLE = {
    View.RARE_TOKENS: Weighing(0.4, idf_power=2),
    View.COMMON_TOKENS: Weighing(1.1, counted=True),
    View.TOKEN_PAIRS: Weighing(0.3, idf_power=0.5),
    View.CHARACTERS: Weighing(1.05, idf_power=1),
    View.SHORT_SHAPES: Weighing(0.5, idf_power=1),
    View.LONG_SHAPES: Weighing(0.9, counted=True),
    View.EDGES: Weighing(0.24, idf_power=0.5),
}
# A style model's vector and an encoder's are two more views, so that the sum stays one exact query.
MODEL_VIEW, DENSE_VIEW = len(View), len(View) + 1
VIEWS = DENSE_VIEW + 1
_MODEL_WEIGHT, _DENSE_WEIGHT = 1.6, 0.5

FEATURES = VIEWS << SLOT_BITS
VIEW_BOUNDS = np.arange(VIEWS + 1, dtype=np.uint32) << SLOT_BITS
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

    @property
    def sizes(self) -> NDArray[np.intp]:
        """How many features each view has."""
        bounds = self.indices.searchsorted(VIEW_BOUNDS)
        return bounds[1:] - bounds[:-1]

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


def view_weights(model_share: float) -> Floats:
    """`model_share` is the part of its full size that a style model has: few authors teach less."""
    weights = [
        *(_STYLE[view].weight for view in View),
        _MODEL_WEIGHT * math.sqrt(model_share),
        _DENSE_WEIGHT,
    ]
    return np.array(weights, np.float32)


def rarities(frequencies: NDArray[np.uint32], documents: int) -> Floats:
    """Each feature's idf, to its view's power. Smoothed, so that it is finite for unseen ones."""
    idf = np.log((1 + documents) / (1 + np.arange(documents + 1))) + 1
    by_view = frequencies.reshape(len(View), -1)
    return np.concatenate(
        [(idf ** _STYLE[view].idf_power).astype(np.float32)[by_view[view]] for view in View]
    )


def unit_vector(embedding: Embedding, rarity: Floats, projected: Floats | None) -> Vector:
    """At unit length in each view."""
    features, counts = embedding.feature_array, embedding.count_array
    indices, values = [features], [rarity.take(features)]
    bounds = pairwise(features.searchsorted(VIEW_BOUNDS[: MODEL_VIEW + 1]).tolist())
    for weighing, (start, end) in zip(_STYLE.values(), bounds, strict=True):
        view = values[0][start:end]
        if weighing.counted:
            view *= 1 + np.log(counts[start:end], dtype=np.float32)
        view /= math.sqrt(view.dot(view))
    for number, dense in ((MODEL_VIEW, projected), (DENSE_VIEW, embedding.dense_array)):
        if dense is not None and len(dense):
            indices.append(VIEW_BOUNDS[number] + np.arange(len(dense), dtype=np.uint32))
            values.append(dense)
    return Vector(np.concatenate(indices), np.concatenate(values))


def mean_similarity(unit: Vector, centroid: Floats) -> Floats:
    """a(q), for each view."""
    return np.bincount(unit.views, unit.values * centroid[unit.indices], VIEWS).astype(np.float32)


def query_vector(unit: Vector, centroid: Floats, views: Collection[int]) -> Vector:
    used = _present(unit) & np.array([view in views for view in range(VIEWS)])
    kept = used.repeat(unit.sizes)
    subtracted = [-mean_similarity(unit, centroid) * used, -used.astype(np.float32)]
    return _extended(Vector(unit.indices[kept], unit.values[kept]), subtracted)


def stored_vector(unit: Vector, calibration: Calibration, weights: Floats) -> Vector:
    scales = weights / calibration.deviation * _present(unit)
    scaled = Vector(unit.indices, unit.values * scales.repeat(unit.sizes))
    return _extended(scaled, [scales, scales * calibration.mean])


def contributions(
    target: Vector, candidate: Vector, calibration: Calibration, centroid: Floats, weights: Floats
) -> Vector:
    """What each shared feature adds to the score, for both texts using it more than is usual."""

    def excess(unit: Vector) -> Vector:
        values = unit.values - centroid[unit.indices]
        return Vector(unit.indices[values > 0], values[values > 0])

    terms = excess(target).products(excess(candidate))
    return Vector(terms.indices, terms.values * (weights / calibration.deviation)[terms.views])


def _present(unit: Vector) -> NDArray[np.bool_]:
    """A very short text has empty views, and these get no weight."""
    return unit.sizes > 0


def _extended(vector: Vector, extra: list[Floats]) -> Vector:
    indices = np.concatenate([vector.indices, _EXTRA_DIMENSIONS])
    values = np.concatenate([vector.values, *extra, _NEVER_ZERO], dtype=np.float32)
    # An unused dimension would still cost Qdrant a pass over every document.
    used = values != 0
    return Vector(indices[used], values[used])
