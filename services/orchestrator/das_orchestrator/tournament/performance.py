"""Models a judge's behaviour as a Thurstone model, on a grid of numbers.

The judge forms one impression of each candidate: its skill if the candidate shares the target's
author, or else zero, plus an error that stays the same for that pair of texts. In each call, a
candidate's performance is that impression plus fresh noise, and the best performances win.

Error and noise have a variance of one half each, so skill is in standard deviations: the d' of
signal detection. A judge of skill zero guesses.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: Holds a number for each point of `GRID` along its last axis.
Curve = NDArray[np.float64]

#: The values that an impression or a performance can take.
GRID = np.arange(-5, 8.6, 0.25)
#: The skills that a judge who does not guess may have. All are equally likely at first.
#: None is higher, since probes are easier than a hard target and would flatter the judge.
SKILLS = np.arange(1, 3.1, 0.5)
# Lower places cost a few tokens more, and tell a weak judge's near misses from its rejections.
_MOST_PLACES = 5


def places(group_size: int) -> int:
    """Return how many of a group's members the judge is asked to name."""
    return min(_MOST_PLACES, group_size - 1)


def bell(centres: ArrayLike) -> Curve:
    """Return, for each centre, the normal distribution around it with a variance of one half."""
    heights = np.exp(-(np.subtract.outer(centres, GRID) ** 2))
    return normalised(heights)


def normalised(curves: Curve) -> Curve:
    totals: Curve = curves.sum(axis=-1, keepdims=True)
    return curves / totals


def mass_below(curves: Curve) -> Curve:
    """Sum a curve below each point of the grid. A tie counts half."""
    up_to: Curve = curves.cumsum(axis=-1)
    return up_to - curves / 2


def mass_above(curves: Curve) -> Curve:
    return mass_below(curves[..., ::-1])[..., ::-1]


#: For each impression, the distribution of the performance in one call.
NOISE = bell(GRID)
