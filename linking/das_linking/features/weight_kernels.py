"""The compiled loops that weigh features. Most of their time goes to looking up large tables."""

import numpy as np

from das_linking.compiling import kernel
from das_linking.sparse import Floats, Indices, Mask, Positions


@kernel
def weigh(
    bounds: Positions,
    features: Indices,
    counts: Floats,
    rarity: Floats,
    counted: Mask,
    slot_bits: int,
) -> tuple[Positions, Floats]:
    """Cut each row into its views, and give each of those unit length. Return the bounds and values.

    A value is the feature's rarity, times 1 + log count in a view that is `counted`.
    """
    values = np.empty(len(features), np.float32)
    for at, feature in enumerate(features):
        values[at] = rarity[feature]
    views = len(counted)
    parts = np.zeros((len(bounds) - 1) * views + 1, np.intp)
    for part in range(len(parts) - 1):
        row, view = divmod(part, views)
        start = parts[part]
        end = start + np.searchsorted(features[start : bounds[row + 1]], (view + 1) << slot_bits)
        parts[part + 1] = end
        own = values[start:end]
        if counted[view]:
            for at, count in enumerate(counts[start:end]):
                if count != 1:
                    own[at] *= 1 + np.log(count)
        squares = 0.0
        for value in own:
            squares += value * value
        own /= np.float32(np.sqrt(squares))
    return parts, values


@kernel
def weighted_sums(bounds: Positions, features: Indices, values: Floats, table: Floats) -> Floats:
    """Multiply each row with a dense vector."""
    sums = np.empty(len(bounds) - 1, np.float32)
    for row in range(len(sums)):
        own = values[bounds[row] : bounds[row + 1]]
        total = 0.0
        for at, feature in enumerate(features[bounds[row] : bounds[row + 1]]):
            total += own[at] * table[feature]
        sums[row] = total
    return sums


@kernel
def add_up(features: Indices, values: Floats, totals: Floats) -> None:
    """Add each value to its feature's total."""
    for at, feature in enumerate(features):
        totals[feature] += values[at]


@kernel
def count_up(features: Indices, counts: Indices) -> None:
    """Add one to the count of each of the features."""
    for feature in features:
        counts[feature] += 1
