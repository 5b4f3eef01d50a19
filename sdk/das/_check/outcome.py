"""What a check finds. Other people's documents are only counted, never named."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from das._identifiers import Identifier
from das._rewriting.outcome import Rewriting
from das_linking import Habit, Span

LINKED = "linked"
NOT_LINKED = "not linked"
CANNOT_TELL = "cannot tell"


@dataclass(frozen=True)
class Placing:
    """One of the writer's earlier texts, and its rank for the draft."""

    id: str
    #: Among the background and the writer's other texts. None below the top 1,000.
    rank: int | None


@dataclass(frozen=True)
class Passage:
    """A stretch of the draft that one of the writer's earlier texts has too."""

    #: That text's id.
    id: str
    span: Span
    text: str = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Check:
    """The result of `check`: how a writer's earlier texts rank for a draft, beside chance.

    Without a background nothing is ranked, so every rank and chance is None.
    """

    #: "linked", "not linked" or "cannot tell", and why, as a sentence.
    verdict: str = CANNOT_TELL
    reason: str = ""
    #: The longest first. Any of them links the draft.
    passages: Sequence[Passage] = ()
    #: The direct identifiers in the draft, in order. Contact details link it.
    identifiers: Sequence[Identifier] = ()
    candidates: int | None = None
    #: The writer's texts, nearest first.
    mine: Sequence[Placing]
    #: The rank of the nearest for someone who evens out all texts first. None where the draft was
    #: linked without that, or the background could not be read.
    evened_rank: int | None = None
    #: A text in the top `within` links the draft. A random order puts one there with this chance.
    within: int | None = None
    chance: float | None = None
    #: The mean rank of the writer's first text in a random order.
    chance_rank: float | None = None
    #: What the draft shares with the writer's nearest texts, strongest first.
    habits: Sequence[Habit]
    #: Without a background: the points for shared rare words and habits, and how many link a draft.
    points: float | None = None
    linking_points: float | None = None
    #: How unlike the background the writer's texts are. Above 1 it is of another kind.
    mismatch: float | None = None
    judge_model: str = ""
    judge_calls: int = 0
    warnings: Sequence[str]

    def __repr__(self) -> str:
        return f"<Check: {self.verdict}>"

    def _repr_html_(self) -> str:
        from das._check.display import check_html

        return check_html(self)


@dataclass(frozen=True)
class Change:
    """A form or a sentence of the draft, and what took its place. Nothing did where it was dropped."""

    old: str = field(repr=False)
    new: str = field(repr=False)
    times: int = 1


@dataclass(frozen=True)
class Giveaway:
    """A sentence that still points to the writer, and its most revealing words."""

    sentence: str = field(repr=False)
    words: Sequence[str] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A revised draft, and how it fares against someone who makes the same changes in all texts."""

    text: str = field(repr=False)
    #: The share of its words that were replaced or dropped. Identifiers and evening are not in it.
    changed: float
    #: Of the writer's nearest text, among `candidates`. None below the top 1,000.
    rank: int | None
    candidates: int
    #: Whether that rank, a shared passage or a check of `text` still links it.
    linked: bool
    passages: Sequence[Passage]
    #: The worse of that adversary's verdict and a check's. Only "not linked" is a success.
    verdict: str = CANNOT_TELL
    reason: str = ""
    changes: Sequence[Change] = ()
    #: What the writer must still put in other words, worst first. It is empty after a success.
    to_reword: Sequence[Giveaway] = ()
    #: How many of the writer's texts guided no change, and the rank of the nearest of those.
    unseen: int = 0
    unseen_rank: int | None = None
    #: What a judge's rewriting cost, and how often it failed.
    rewriting: Rewriting | None = None
