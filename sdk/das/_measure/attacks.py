"""What an adversary's guesses add up to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from das._measure.exposed import PRECISION, SurestGuesses
from das._measure.guesses import Guess
from das._measure.shares import Interval, Share, share
from das._measure.thresholds import FalseLinks, Scores, fit_threshold

#: A text is linked when another by its author is among this many nearest.
LINKED_WITHIN = 10


@dataclass(frozen=True)
class Rate(Share):
    """A share of an adversary's targets or of their authors, beside what guessing would give."""

    chance: float = 0.0
    targets: int = 0

    @property
    def above_chance(self) -> float:
        return self.value - self.chance


@dataclass(frozen=True, kw_only=True)
class AdversaryResult:
    """How well one kind of adversary does, as a report gives it."""

    #: How often its first guess is the right author, and how often guessing would be.
    first: float
    interval: Interval
    chance: float
    targets: int
    #: Those of the targets.
    authors: int
    #: The median number of texts, profiles or accounts that it chooses from.
    candidates: int
    #: What it does when the true author is absent. None with too few targets to tell.
    false_accusations: FalseLinks | None = None
    #: The median number of texts that it holds of each suspect.
    texts_each: int | None = None
    #: The share of the authors whom it names among its surest guesses, nine in ten of them right.
    exposed: float = 0.0
    exposed_interval: Interval = (0.0, 1.0)
    exposed_chance: float = 0.0


@dataclass(frozen=True)
class Attack:
    """One adversary's guesses."""

    guesses: Sequence[Guess]
    #: What it does when the true author is absent. None with too few targets to tell.
    false_accusations: FalseLinks | None = None
    #: The median number of texts that it held of each suspect.
    texts_each: int | None = None

    @classmethod
    def of(cls, guesses: Sequence[Guess], seed: int, texts_each: int | None = None) -> "Attack":
        return cls(guesses, fit_threshold(scores_of(guesses), None, seed), texts_each)

    def on(self, positions: Collection[int]) -> "Attack":
        """Keep its guesses for these targets alone."""
        guesses = [guess for guess in self.guesses if guess.position in positions]
        return Attack(guesses, None, self.texts_each)

    def right(self, within: int = 1) -> Rate:
        """How often one of its first `within` choices is right."""
        hits = [guess.rank <= within for guess in self.guesses]
        found = share(hits, [guess.author for guess in self.guesses])
        chance = fmean(guess.chance_within(within) for guess in self.guesses)
        return Rate(found.value, found.interval, found.authors, chance, len(hits))

    def exposed(self, precision: float = PRECISION) -> Rate:
        """The share of authors whom it names among its surest guesses, while `precision` holds."""
        surest = SurestGuesses(self.guesses)
        found = surest.exposed(precision)
        chance = surest.chance(precision)
        return Rate(found.value, found.interval, found.authors, chance, len(self.guesses))

    @cached_property
    def result(self) -> AdversaryResult:
        first = self.right()
        exposed = self.exposed()
        return AdversaryResult(
            first=first.value,
            interval=first.interval,
            chance=first.chance,
            targets=first.targets,
            authors=first.authors,
            candidates=round(float(np.median([guess.candidates for guess in self.guesses]))),
            false_accusations=self.false_accusations,
            texts_each=self.texts_each,
            exposed=exposed.value,
            exposed_interval=exposed.interval,
            exposed_chance=exposed.chance,
        )


def scores_of(guesses: Sequence[Guess]) -> Scores:
    """Gather what a threshold is fitted on. Without its author, a target goes to its best stranger."""
    return Scores(
        authors=np.array([guess.author for guess in guesses]),
        strangers=np.array([guess.best_stranger for guess in guesses]),
        own=np.array([guess.own_score for guess in guesses]),
        odds=np.array([g.right_choices / max(g.candidates - g.right_choices, 1) for g in guesses]),
    )
