"""What an adversary guessed for one target."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from das_linking import chance_in_top
from das_linking.sparse import Floats


@dataclass(frozen=True, kw_only=True)
class Guess:
    """How an adversary ranked its choices, which are texts, authors or accounts, for one target."""

    #: The target's place among the documents. For an account, that of its first text.
    position: int
    author: int
    #: The place of the first right choice, from 1. Ties count against the adversary.
    rank: float
    #: How often a guess that ignores the text would be right, and among how many choices.
    chance: float
    candidates: int
    #: How many of the choices are right.
    right_choices: int = 1
    #: How sure the adversary is of its first choice. It does not know whether that is right.
    confidence: float = 0.0
    #: For a threshold: the score of a right choice that it would name, and of the best wrong one.
    own_score: float = -math.inf
    best_stranger: float = -math.inf
    #: Where the choices are texts: the rank of each by the author that was found, by position.
    found: Mapping[int, int] = field(default_factory=dict)

    def chance_within(self, cutoff: int) -> float:
        """How often guessing would put a right choice among the first `cutoff`."""
        if cutoff == 1:
            return self.chance
        return chance_in_top(cutoff, candidates=self.candidates, same_author=self.right_choices)


def guess_among(
    scores: Floats,
    suspects: np.ndarray,
    authors: Sequence[int],
    position: int,
    among: Collection[int] | None,
    sizes: np.ndarray,
) -> Guess:
    """Turn a target's score with each of the `suspects` into a guess. `authors` are the true ones.

    `among` has those who come into question, or None. `sizes` has each suspect's number of texts.
    Naming a prolific one is often right for no better reason, so chance is at least the named one's
    share of them.
    """
    if among is not None:
        allowed = np.isin(suspects, list(among))
        scores = scores[allowed]
        suspects = suspects[allowed]
        sizes = sizes[allowed]
    own = suspects == authors[0]
    for author in authors[1:]:
        own |= suspects == author
    own_score = float(scores[own].max())
    strangers = scores[~own]
    rank = 1 + int(np.count_nonzero(strangers >= own_score))
    return Guess(
        position=position,
        author=authors[0],
        rank=rank,
        chance=max(np.count_nonzero(own) / len(own), float(sizes[scores.argmax()] / sizes.sum())),
        candidates=len(suspects),
        confidence=float(np.ptp(np.partition(scores, max(len(scores) - 2, 0))[-2:])),
        own_score=own_score if rank == 1 else -math.inf,
        best_stranger=float(strangers.max(initial=-math.inf)),
    )
