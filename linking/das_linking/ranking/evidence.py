"""Compares targets with their nearest candidates, view by view and in both directions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from das_linking.compiling import kernel
from das_linking.features.views import ALL_FEATURES, MODEL_VIEW, VIEW_COUNT
from das_linking.features.weights import UnitVectors, Weights
from das_linking.ranking.calibration import Calibration
from das_linking.sparse import Floats, Indices, Positions, SparseRows

# Most features fail a test of their last bits, whose table fits the processor's cache.
_ENDINGS = 1 << 15


@dataclass(frozen=True)
class Measured:
    """Texts with all that the second stage reads of them. Each array has a row for each text."""

    units: UnitVectors
    mean_similarity: Floats
    calibration: Calibration
    crowding: Floats

    @classmethod
    def of(
        cls, units: UnitVectors, calibration: Calibration, crowding: Floats, weights: Weights
    ) -> "Measured":
        return cls(units, weights.mean_similarities(units), calibration, crowding)

    @classmethod
    def concatenate(cls, batches: Sequence["Measured"]) -> "Measured":
        return cls(
            UnitVectors(SparseRows.concatenate([one.units.parts for one in batches])),
            np.concatenate([one.mean_similarity for one in batches]),
            Calibration.concatenate([one.calibration for one in batches]),
            np.concatenate([one.crowding for one in batches]),
        )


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
    #: How many features the target has in each view.
    target_sizes: Positions
    view_weights: Floats


def compare(
    targets: Measured, candidates: Measured, shortlists: Sequence[Positions], view_weights: Floats
) -> Iterator[Evidence]:
    """Compare each target with the rows of `candidates` that are on its shortlist.

    Copies of a text must be one row. It then counts once, or its features would look common.
    """
    if len(shortlists) != len(targets.units):
        raise ValueError("Each target needs a shortlist.")
    distinct = [np.unique(rows, return_inverse=True) for rows in shortlists]
    bounds = np.cumsum([0, *(len(rows) for rows, _ in distinct)])
    rows = np.concatenate([np.zeros(0, np.intp), *(rows for rows, _ in distinct)])
    # This also checks the rows, which the kernel does not.
    sizes = candidates.units.sizes_of(rows)
    cosines, exclusive = shared_sums(
        *targets.units.rows.arrays,
        *candidates.units.parts.arrays,
        bounds,
        rows,
        VIEW_COUNT,
        np.zeros(ALL_FEATURES, np.uint32),
    )
    all_sizes = targets.units.sizes_of(np.arange(len(shortlists)))
    owners = np.arange(len(shortlists)).repeat(np.diff(bounds))
    in_both = (sizes > 0) & (all_sizes[owners] > 0)
    mine = targets.calibration.take(owners)
    theirs = candidates.calibration.take(rows)
    forward = in_both * (cosines - targets.mean_similarity[owners] - theirs.mean) / theirs.deviation
    backward = in_both * (cosines - candidates.mean_similarity[rows] - mine.mean) / mine.deviation
    exclusive /= theirs.deviation
    lengths = _length(sizes)
    for target, (_, places) in enumerate(distinct):
        pairs = bounds[target] + places
        yield Evidence(
            forward=forward[pairs],
            backward=backward[pairs],
            exclusive=exclusive[pairs],
            crowding=candidates.crowding[rows[pairs]],
            length=lengths[pairs],
            target_length=float(_length(all_sizes[target])),
            target_sizes=all_sizes[target],
            view_weights=view_weights,
        )


@kernel
def shared_sums(
    target_bounds: Positions,
    target_features: Indices,
    target_values: Floats,
    parts: Positions,
    features: Indices,
    values: Floats,
    bounds: Positions,
    rows: Positions,
    views: int,
    places: Indices,
) -> tuple[Floats, Floats]:
    """Sum the products of each pair's shared features by view: as they are, and discounted.

    Target `t` has the candidates `rows[bounds[t]:bounds[t + 1]]`. The discount is the root of how many
    of those have the feature. `places` is room, with a zero for each feature.
    """
    cosines = np.zeros((len(rows), views), np.float32)
    exclusive = np.zeros((len(rows), views), np.float32)
    endings = np.zeros(_ENDINGS, np.uint8)
    for target in range(len(bounds) - 1):
        start, end = target_bounds[target], target_bounds[target + 1]
        # Place 0 stands for the features that the target lacks, and has the value zero.
        own = np.zeros(end - start + 1, np.float32)
        own[1:] = target_values[start:end]
        for at, feature in enumerate(target_features[start:end]):
            places[feature] = at + 1
            endings[feature % _ENDINGS] = 1

        shortlist = rows[bounds[target] : bounds[target + 1]]
        room = 1
        for row in shortlist:
            room += parts[(row + 1) * views] - parts[row * views]
        likely = np.empty(room, np.uint64)
        ends = np.empty(len(shortlist) * views, np.uint64)
        count = np.uint64(0)
        for part in range(len(ends)):
            first = shortlist[part // views] * views + part % views
            for at in range(np.uint64(parts[first]), np.uint64(parts[first + 1])):
                likely[count] = at
                count += endings[features[at] % _ENDINGS]
            ends[part] = count

        holders = np.zeros(len(own), np.float32)
        found = np.empty(np.intp(count), np.uint32)
        products = np.empty(len(found), np.float32)
        for number in range(len(found)):
            found[number] = places[features[likely[number]]]
            products[number] = values[likely[number]] * own[found[number]]
            holders[found[number]] += 1
        discounts = 1 / np.sqrt(np.maximum(holders, np.float32(1)))
        for part in range(len(ends)):
            plain = 0.0
            discounted = 0.0
            for number in range(ends[part - 1] if part else np.uint64(0), ends[part]):
                plain += products[number]
                discounted += products[number] * discounts[found[number]]
            cosines[bounds[target] + part // views, part % views] = plain
            exclusive[bounds[target] + part // views, part % views] = discounted

        for feature in target_features[start:end]:
            places[feature] = 0
            endings[feature % _ENDINGS] = 0
    return cosines, exclusive


def _length(sizes: Positions) -> Floats:
    """Beyond these bounds, more text or less tells no more."""
    features = sizes[..., :MODEL_VIEW].sum(axis=-1)
    return np.asarray(np.log(np.clip(features, 200, 8000)), np.float32)
