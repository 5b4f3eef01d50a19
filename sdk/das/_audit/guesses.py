"""What an adversary guessed for each of its targets, and what that adds up to."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from das._audit.metrics import share
from das._audit.outcome import Adversary, FalseLinks
from das._audit.thresholds import Scores, fit_threshold
from das_linking.sparse import Floats


@dataclass(frozen=True, kw_only=True)
class Guess:
    """How an adversary ranked the suspects for one target."""

    #: The target's place among the documents. For an account, that of its first text.
    position: int
    author: int
    #: The true author's place, from 1. Ties count against the adversary.
    rank: float
    #: How often a guess that ignores the text would be right, and among how many.
    chance: float
    candidates: int
    own_score: float = -math.inf
    best_stranger: float = -math.inf


def guess_among(
    scores: Floats,
    suspects: np.ndarray,
    authors: Sequence[int],
    position: int,
    among: Collection[int] | None,
    sizes: np.ndarray,
) -> Guess:
    """`suspects` has the author of each score, and `among` those who come into question, or None.

    `sizes` has each suspect's number of texts. Naming a prolific one is often right for no better
    reason, so chance is at least the named one's share of them.
    """
    if among is not None:
        allowed = np.isin(suspects, list(among))
        scores = scores[allowed]
        suspects = suspects[allowed]
        sizes = sizes[allowed]
    own = np.isin(suspects, authors)
    own_score = float(scores[own].max())
    strangers = scores[~own]
    return Guess(
        position=position,
        author=authors[0],
        rank=1 + int((strangers >= own_score).sum()),
        chance=max(float(own.mean()), float(sizes[scores.argmax()] / sizes.sum())),
        candidates=len(suspects),
        own_score=own_score,
        best_stranger=float(strangers.max(initial=-math.inf)),
    )


def false_accusations(guesses: Sequence[Guess], seed: int) -> FalseLinks | None:
    """With its author's profile taken away, a target is given to its best stranger."""
    scores = Scores(
        authors=np.array([guess.author for guess in guesses]),
        strangers=np.array([guess.best_stranger for guess in guesses]),
        own=np.array([guess.own_score if guess.rank == 1 else -math.inf for guess in guesses]),
        odds=np.array([1 / max(guess.candidates - 1, 1) for guess in guesses]),
    )
    return fit_threshold(scores, None, seed)


def summarise(guesses: Sequence[Guess], accusations: FalseLinks | None) -> Adversary:
    right = share([guess.rank == 1 for guess in guesses], [guess.author for guess in guesses])
    return Adversary(
        first=right.value,
        interval=right.interval,
        chance=float(np.mean([guess.chance for guess in guesses])),
        targets=len(guesses),
        authors=right.authors,
        candidates=round(float(np.median([guess.candidates for guess in guesses]))),
        false_accusations=accusations,
    )
