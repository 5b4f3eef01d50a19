"""Weighs a judge's verdicts on one pool against what retrieval says of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from das_orchestrator.tournament.performance import (
    NOISE,
    SKILLS,
    Curve,
    bell,
    mass_above,
    mass_below,
    normalised,
)

_STRANGER = bell(0.0)


class Evidence:
    """Tracks how likely each candidate is to share the target's author, given the verdicts so far.

    Verdicts tell of the judge's impression of a candidate, and that in turn of its author. So the
    tenth win of one candidate counts for less than its first: the judge may have misread it.
    """

    def __init__(self, prior_log_odds: NDArray[np.float64], skill_weights: Sequence[float]) -> None:
        """Start from `prior_log_odds`, which are retrieval's.

        `skill_weights` has a share for each of `SKILLS`.
        """
        self._prior_log_odds = prior_log_odds
        self._prior_odds = np.exp(prior_log_odds)
        self._same_author = np.asarray(skill_weights) @ bell(SKILLS)
        # For each candidate and each impression of it, the likelihood of its verdicts.
        self._likelihoods = np.ones((len(prior_log_odds), len(_STRANGER)))
        #: What the verdicts add to each candidate's log odds.
        self.points = np.zeros(len(prior_log_odds))

    def log_odds(self) -> NDArray[np.float64]:
        return self._prior_log_odds + self.points

    def probabilities(self) -> NDArray[np.float64]:
        odds_against: NDArray[np.float64] = np.exp(-self.log_odds())
        return 1 / (1 + odds_against)

    def add(self, members: Sequence[int], winners: Sequence[int]) -> None:
        """Take in a verdict on a group: its best few in order, but never all of it."""
        group = [*winners, *(member for member in members if member not in winners)]
        priors = _STRANGER + np.outer(self._prior_odds[group], self._same_author)
        performances = normalised(self._likelihoods[group] * priors) @ NOISE
        of_this_verdict = _verdict_likelihoods(performances, len(winners)) @ NOISE.T
        likelihoods = self._likelihoods[group] * of_this_verdict
        self._likelihoods[group] = normalised(likelihoods)
        self.points[group] = np.log(likelihoods @ self._same_author / (likelihoods @ _STRANGER))


def _verdict_likelihoods(performances: Curve, named: int) -> Curve:
    """Return the chance of the verdict, for each member of a group and each performance of it.

    The first `named` rows are the winners' in order, and the rest are those of the others.
    """
    winners = performances[:named]
    each_is_below = mass_below(performances[named:])
    all_are_below = each_is_below.prod(axis=0)
    # For each winner, the chance that those before it are in their order and above it.
    above = [np.ones_like(all_are_below)]
    for winner in winners[:-1]:
        above.append(mass_above(winner * above[-1]))
    # And the chance that those after it are in their order and below it.
    below = [all_are_below]
    for winner in winners[:0:-1]:
        below.insert(0, mass_below(winner * below[0]))
    others = mass_above(winners[-1] * above[-1] * all_are_below / each_is_below)
    return np.vstack([np.multiply(above, below), others])
