"""Adds a judge's pair scores to retrieval's."""

from collections.abc import Sequence
from statistics import pstdev

# The judge's weight, once both scores have the same spread over the pool.
JUDGE_WEIGHT = 0.5


def fuse(retrieval: Sequence[float], judged: Sequence[float]) -> list[float]:
    """Add the judge's scores to retrieval's, on retrieval's scale.

    None falls, so the pool stays above those who were not judged.
    """
    spread = pstdev(retrieval)
    judged_spread = pstdev(judged)
    # Without retrieval there is no spread to match, and the judge decides alone.
    scale = JUDGE_WEIGHT * spread / judged_spread if spread and judged_spread else 1.0
    lowest = min(judged)
    return [base + scale * (score - lowest) for base, score in zip(retrieval, judged, strict=True)]
