"""Picks a target's best candidates from its scores."""

import numpy as np
from numpy.typing import NDArray

from das_linking.ranking.scoring import DECIMALS
from das_linking.sparse import Floats, Positions


def best_scores(
    scores: Floats, allowed: Positions, limit: int, tie_order: Positions
) -> tuple[Positions, NDArray[np.float64]]:
    """Return the allowed positions that score highest, best first, and their rounded scores.

    Ties go by `tie_order`, which has a number for each score, and then by position.
    """
    if len(allowed) > limit:
        own = scores[allowed]
        last = np.partition(own, -limit)[-limit]
        allowed = allowed[own >= last - 2 * 10**-DECIMALS]
    rounded = scores[allowed].astype(np.float64).round(DECIMALS) + 0.0
    best = np.lexsort((allowed, tie_order[allowed], -rounded))[:limit]
    return allowed[best], rounded[best]
