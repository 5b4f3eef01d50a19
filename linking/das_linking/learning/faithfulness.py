"""Learns how faithfully authors keep each feature: a habit returns in their other texts, a topic less."""

from collections.abc import Iterable

import numpy as np

from das_linking.features.views import SLOT_BITS, STYLE_FEATURES
from das_linking.sparse import Row, SparseRows

# A feature counts as usual for its view and frequency until about this many texts say otherwise.
_PSEUDO_COUNTS = 150
_LOWEST = 0.1
_HIGHEST = 6
_POWER = 0.35
# Factors nearer to one are left out. Those that stay belong to features that many authors use.
_LEAST_CHANGE = 0.02
_FEWEST_AUTHORS = 5
_BANDS_IN_A_VIEW = 64


def fit_faithfulness(works: Iterable[SparseRows]) -> Row:
    """Fit a factor for each feature's value. `works` has each author's counts, a row to a text."""
    uses = np.zeros(STYLE_FEATURES)
    returns = np.zeros(STYLE_FEATURES)
    users = np.zeros(STYLE_FEATURES, np.int32)
    texts = 0
    for own in works:
        if len(own) > 1:
            features, holders = np.unique(own.indices, return_counts=True)
            uses[features] += holders
            # For each text that has the feature, the share of the author's others that have it too.
            returns[features] += holders * (holders - 1) / (len(own) - 1)
            users[features] += 1
            texts += len(own)

    repeated = np.flatnonzero(uses > 1)
    uses = uses[repeated]
    excess = returns[repeated] - uses * (uses - 1) / max(texts, 1)
    band = (repeated >> SLOT_BITS) * _BANDS_IN_A_VIEW + (2 * np.log2(uses)).astype(int)
    usual = np.bincount(band, excess)[band] / np.bincount(band, uses)[band]
    usual = np.maximum(usual, 1e-4)
    faithfulness = (excess + _PSEUDO_COUNTS * usual) / (uses + _PSEUDO_COUNTS) / usual
    factors = np.clip(faithfulness, _LOWEST, _HIGHEST) ** _POWER
    kept = (abs(factors - 1) > _LEAST_CHANGE) & (users[repeated] >= _FEWEST_AUTHORS)
    return Row(repeated[kept].astype(np.uint32), factors[kept].astype(np.float32))
