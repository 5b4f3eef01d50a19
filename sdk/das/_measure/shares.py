"""Shares with their 95% intervals. One author's texts succeed or fail together, so authors are the units."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc

from das_linking.evaluation.intervals import paired_interval

Interval = tuple[float, float]

#: With fewer, an interval or a verdict is too few to tell.
MIN_AUTHORS = 5
#: Several tests are made, and together they must seldom cry wolf.
SIGNIFICANCE = 0.002

_RESAMPLES = 1000


@dataclass(frozen=True)
class Share:
    """A share from 0 to 1, with its 95% interval."""

    value: float
    interval: Interval
    #: How many authors it rests on.
    authors: int = 0


def share(values: ArrayLike, authors: ArrayLike) -> Share:
    """The mean of `values`, each of which belongs to the author at its place."""
    column = np.asarray(values, float)[:, None]
    (interval,) = intervals(column, np.asarray(authors))
    return Share(float(column.mean()), interval, len(np.unique(authors)))


def gain(differences: ArrayLike, authors: ArrayLike) -> Share:
    """The mean of paired differences, from -1 to 1."""
    mean = float(np.mean(np.asarray(differences, float)))
    return Share(mean, paired_interval(differences, authors), len(np.unique(authors)))


def beats_chance(value: float, chance: float, targets: int, level: float = SIGNIFICANCE) -> bool:
    """Test a share binomially, at half the count: two texts that find each other are one event."""
    trials = targets / 2
    hits = value * trials
    return bool(value > chance and betainc(hits, trials - hits + 1, chance) < level)


def intervals(values: NDArray[np.float64], authors: NDArray[np.intp]) -> list[tuple[float, float]]:
    """A percentile bootstrap over authors, for the mean of each column."""
    _, author, sizes = np.unique(authors, return_inverse=True, return_counts=True)
    count = len(sizes)
    sums = np.zeros((count, values.shape[1]))
    np.add.at(sums, author, values)
    draws = resamplings(count)
    low, high = np.quantile(draws @ sums / (draws @ sizes)[:, None], [0.025, 0.975], axis=0)
    # Where all authors hit or all miss, resampling shows no doubt. The rule of three does.
    doubt = 3 / count * ((count == 1) | ((low == high) & np.isin(low, (0, 1))))
    # With few authors, resampling can be surer than independent targets would allow.
    binary = np.isin(values, (0, 1)).all(axis=0) & (doubt == 0)
    least, most = _wilson(values)
    low = np.where(binary, np.minimum(low, least), low)
    high = np.where(binary, np.maximum(high, most), high)
    return list(
        zip(
            np.maximum(low - doubt, 0).tolist(),
            np.minimum(high + doubt, 1).tolist(),
            strict=True,
        )
    )


@lru_cache(maxsize=2)
def resamplings(count: int) -> NDArray[np.uint8]:
    """A row for each resampling, with how often it drew each author."""
    generator = np.random.default_rng(0)
    draws = (generator.integers(count, size=count) for _ in range(_RESAMPLES))
    return np.array([np.bincount(drawn, minlength=count) for drawn in draws], np.uint8)


def _wilson(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    mean = values.mean(axis=0)
    pull = 1.96**2 / len(values)
    centre = mean + pull / 2
    reach = np.sqrt(pull * np.abs(mean * (1 - mean)) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
