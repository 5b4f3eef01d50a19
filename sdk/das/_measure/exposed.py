"""How many authors an adversary names among its surest guesses.

Cutting texts up lowers the share of right guesses by dilution alone. This figure does not fall with
it, since one sure guess is enough to name an author.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from das._measure.guesses import Guess
from das._measure.shares import Share, resamplings, share

#: An adversary stops where fewer than this share of its guesses so far are right.
PRECISION = 0.9

_RESAMPLES = 200
_LUCKY_DRAWS = 200
# Luck never keeps up a high precision for longer.
_LUCKY_GUESSES = 500


class SurestGuesses:
    """An adversary's guesses in the order of its confidence."""

    def __init__(self, guesses: Sequence[Guess]) -> None:
        ordered = sorted(guesses, key=lambda guess: -guess.confidence)
        self._right = np.array([guess.rank == 1 for guess in ordered])
        self._chances = np.array([guess.chance for guess in ordered])
        distinct, self._authors = np.unique([one.author for one in ordered], return_inverse=True)
        self._everyone = np.ones(len(distinct))

    def exposed(self, precision: float) -> Share:
        """The share of the targets' authors who are rightly named while `precision` holds."""
        named = self._named(self._right, self._everyone, precision)
        plain = share(named, np.arange(len(named)))
        # Where the adversary must stop is uncertain too, so it is found anew for each resampling.
        draws = resamplings(len(named))[:_RESAMPLES]
        values = [
            self._named(self._right, drawn, precision) @ drawn / len(named) for drawn in draws
        ]
        low, high = np.quantile(values, [0.025, 0.975]).tolist()
        interval = (min(low, plain.interval[0]), max(high, plain.interval[1]))
        return Share(plain.value, interval, plain.authors)

    def chance(self, precision: float) -> float:
        """What `exposed` would be on average if each guess were right by luck alone."""
        chances = self._chances[:_LUCKY_GUESSES]
        draws = np.random.default_rng(0).random((_LUCKY_DRAWS, len(chances))) < chances
        return float(np.mean([self._named(lucky, self._everyone, precision) for lucky in draws]))

    def _named(self, right: NDArray[np.bool_], times: np.ndarray, precision: float) -> np.ndarray:
        """For each author, 1 where they are named. Each one's guesses count so many `times`."""
        authors = self._authors[: len(right)]
        weights = times[authors].astype(float)
        holds = np.flatnonzero((right * weights).cumsum() >= precision * weights.cumsum() - 1e-9)
        end = holds[-1] + 1 if len(holds) else 0
        named = np.zeros(len(times))
        named[authors[:end][right[:end]]] = 1
        return named
