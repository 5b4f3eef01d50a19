"""The retrieval score, folded into one sparse dot product.

In each view, a target q and a candidate d are unit vectors, and

    z = (q . d - a(q) - mean(d)) / deviation(d)

where a(q) is the target's mean similarity to the corpus, and mean(d) and deviation(d) are those of
q . d - a(q) over a sample of targets. So a bland text, which is near everything, is near nothing.
The score is the weighted sum of z. A candidate's vector is d scaled by weight / deviation, with two
more dimensions a view that carry the subtracted terms.
"""

import numpy as np

from das_linking.features.views import ALL_FEATURES, SLOT_BITS, STYLE_FEATURES, VIEW_COUNT
from das_linking.features.weights import UnitVectors, Weights
from das_linking.ranking.calibration import Calibration
from das_linking.sparse import Floats, Row, SparseRows

#: The width of a folded vector.
DIMENSIONS = ALL_FEATURES + 2 * VIEW_COUNT + 1
#: Scores are rounded to this many places. The last digits depend on the order of a sum, and must
#: not decide between equal texts.
DECIMALS = 5

# Qdrant leaves out a point that scores exactly zero, as one that shares nothing might.
_NEVER_ZERO = 1e-4


def query_vectors(units: UnitVectors, weights: Weights) -> SparseRows:
    present = units.present.astype(np.float32)
    return _folded(units.rows, -weights.mean_similarities(units), -present)


def candidate_vectors(units: UnitVectors, calibration: Calibration, weights: Weights) -> SparseRows:
    scales = weights.view_weights / calibration.deviation * units.present
    scaled = units.rows.with_values(units.parts.scaled(scales.ravel()))
    return _folded(scaled, scales, scales * calibration.mean)


def contributions(
    target: Row, candidates: UnitVectors, calibration: Calibration, weights: Weights, limit: int
) -> SparseRows:
    """Find the `limit` style features that add most to each candidate's score, strongest first.

    A feature adds to the score when both texts use it more than the corpus does.
    """
    target_excess = np.zeros(ALL_FEATURES, np.float32)
    target_excess[target.indices] = np.maximum(target.values - weights.centroid[target.indices], 0)
    target_excess[STYLE_FEATURES:] = 0
    all_scales = weights.view_weights / calibration.deviation
    strongest = []
    for candidate, scales in zip(candidates.rows, all_scales, strict=True):
        excess = candidate.values - weights.centroid[candidate.indices]
        products = target_excess[candidate.indices] * excess
        features = candidate.indices[products > 0]
        terms = products[products > 0] * scales[features >> SLOT_BITS]
        best = np.argsort(-terms, kind="stable")[:limit]
        strongest.append(Row(features[best], terms[best]))
    return SparseRows.of(strongest)


def _folded(rows: SparseRows, first: Floats, second: Floats) -> SparseRows:
    """Fold vectors for one dot product. Zeros are dropped: each costs Qdrant a pass over all documents."""
    never_zero = np.full((len(rows), 1), _NEVER_ZERO, np.float32)
    extra = np.hstack([first, second, never_zero])
    return rows.extended(SparseRows.from_dense(extra, ALL_FEATURES))
