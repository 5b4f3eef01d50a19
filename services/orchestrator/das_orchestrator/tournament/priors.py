"""Turns retrieval's scores into each candidate's prior log odds of sharing the target's author."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Scores are measured from the hundredth candidate's, in units of the twentieth's lead over it.
_BASE_RANK = 100
_UNIT_RANK = 20
# Tuned on blogs. They are flatter than the true odds, as the judge matters where retrieval errs.
_INTERCEPT = -3.4
_RANK_WEIGHT = 0.35
_LEAD_WEIGHT = 1.25
# However far ahead a candidate is, a good judge can overrule it.
_MOST_LEAD = 50
# Without retrieval, a pool is taken to hold this many texts by the target's author.
_EXPECTED_MATCHES = 1


def from_scores(scores: Sequence[float]) -> NDArray[np.float64]:
    """Return the prior log odds for scores in descending order.

    Neither their scale nor their offset matters.
    """
    ranks = np.arange(1, len(scores) + 1)
    leads = np.clip(_leads(np.asarray(scores, np.float64)), 0, _MOST_LEAD)
    return _INTERCEPT - _RANK_WEIGHT * np.log(ranks) + _LEAD_WEIGHT * np.log1p(leads)


def all_equal(pool_size: int) -> NDArray[np.float64]:
    return np.full(pool_size, math.log(_EXPECTED_MATCHES / pool_size))


def _leads(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Measure each score's lead over the one at the base rank.

    A pool that ends before the base rank is continued as if its scores fell with log rank.
    """
    base_rank = min(len(scores), _BASE_RANK)
    unit_rank = math.ceil(base_rank * _UNIT_RANK / _BASE_RANK)
    base = scores[base_rank - 1]
    unit = scores[unit_rank - 1] - base
    if unit <= 0:
        # So many ties leave nothing to measure by, except who is ahead of them.
        return np.where(scores > base, 1.0, 0.0)
    leads: NDArray[np.float64] = (scores - base) / unit
    return leads + math.log(_BASE_RANK / base_rank, _BASE_RANK / _UNIT_RANK)
