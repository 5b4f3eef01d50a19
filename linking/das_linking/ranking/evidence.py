"""Compares a target with each of its nearest candidates, view by view and in both directions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from das_linking.features.views import ALL_FEATURES, MODEL_VIEW, VIEW_COUNT
from das_linking.features.weights import UnitVectors, Weights
from das_linking.ranking.calibration import Calibration
from das_linking.sparse import Floats, Positions, Row, SparseRows


class Measured(NamedTuple):
    """One text with all that the second stage reads of it. Arrays have a value for each view."""

    digest: str
    vector: Row
    sizes: Positions
    mean_similarity: Floats
    mean: Floats
    deviation: Floats
    crowding: float


def measure(
    digests: Sequence[str],
    units: UnitVectors,
    calibration: Calibration,
    crowding: Floats,
    weights: Weights,
) -> list[Measured]:
    columns = (
        digests,
        units.rows,
        units.parts.sizes.reshape(-1, VIEW_COUNT),
        weights.mean_similarities(units),
        calibration.mean,
        calibration.deviation,
        crowding.tolist(),
    )
    return [Measured(*text) for text in zip(*columns, strict=True)]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What speaks for each candidate: a row for each, and in a matrix a column for each view."""

    #: The first stage's z, and the same with target and candidate swapped.
    forward: Floats
    backward: Floats
    #: The forward similarity in deviations, each feature over the root of how many candidates have it.
    exclusive: Floats
    crowding: Floats
    #: The logarithm of a text's number of features.
    length: Floats
    target_length: float
    view_weights: Floats


class Comparer:
    """Gathers evidence for one target after another. It serves one thread at a time."""

    def __init__(self, weights: Weights) -> None:
        self._view_weights = weights.view_weights
        #: By feature: its place in the current target's vector, counted from one, or else zero.
        self._places = np.zeros(ALL_FEATURES, np.uint32)

    def compare(self, target: Measured, candidates: Sequence[Measured]) -> Evidence:
        """Compare a target with its candidates. Copies count once, or their features would look common."""
        distinct = {one.digest: one for one in candidates}
        evidence = self._compare(target, list(distinct.values()))
        if len(distinct) == len(candidates):
            return evidence
        places = {digest: place for place, digest in enumerate(distinct)}
        rows = [places[one.digest] for one in candidates]
        return replace(
            evidence,
            forward=evidence.forward[rows],
            backward=evidence.backward[rows],
            exclusive=evidence.exclusive[rows],
            crowding=evidence.crowding[rows],
            length=evidence.length[rows],
        )

    def _compare(self, target: Measured, candidates: Sequence[Measured]) -> Evidence:
        sizes = np.array([one.sizes for one in candidates])
        shared = self._shared(target.vector, candidates, sizes)
        places = shared.indices.astype(np.intp)
        products = shared.values * target.vector.values[places]
        holders = np.bincount(places, minlength=len(target.vector.values))
        discounts = np.maximum(holders, 1).astype(np.float32) ** -0.5
        cosines = shared.sums(products).reshape(sizes.shape)
        exclusive = shared.sums(products * discounts[places]).reshape(sizes.shape)

        mean_similarity = np.array([one.mean_similarity for one in candidates])
        mean = np.array([one.mean for one in candidates])
        deviation = np.array([one.deviation for one in candidates])
        in_both = (sizes > 0) & (target.sizes > 0)
        return Evidence(
            forward=in_both * (cosines - target.mean_similarity - mean) / deviation,
            backward=in_both * (cosines - mean_similarity - target.mean) / target.deviation,
            exclusive=exclusive / deviation,
            crowding=np.array([one.crowding for one in candidates], np.float32),
            length=_length(sizes),
            target_length=float(_length(target.sizes)),
            view_weights=self._view_weights,
        )

    def _shared(self, target: Row, candidates: Sequence[Measured], sizes: Positions) -> SparseRows:
        """Collect, by candidate and view, the values that the target has too, by their place there."""
        vectors = SparseRows.of([one.vector for one in candidates])
        joined = SparseRows(np.append(0, sizes.cumsum()), vectors.indices, vectors.values)
        # Most features fail a test of their last 16 bits, whose table fits the processor's cache.
        endings = np.zeros(1 << 16, bool)
        endings[target.indices.astype(np.uint16)] = True
        likely = joined.where(endings.take(joined.indices.astype(np.uint16)))

        self._places[target.indices] = np.arange(1, len(target.indices) + 1)
        places = self._places.take(likely.indices)
        self._places[target.indices] = 0
        return SparseRows(likely.bounds, places - 1, likely.values).where(places != 0)


def _length(sizes: Positions) -> Floats:
    """Beyond these bounds, more text or less tells no more."""
    features = sizes[..., :MODEL_VIEW].sum(axis=-1)
    return np.asarray(np.log(np.clip(features, 200, 8000)), np.float32)
