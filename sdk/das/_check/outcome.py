"""What a check finds. Other people's documents are only counted, never named."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from das._identifiers import Identifier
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
    """The result of `check`: how a writer's earlier texts rank for a draft, beside chance."""

    #: "linked", "not linked" or "cannot tell", and why, as a sentence.
    verdict: str = CANNOT_TELL
    reason: str = ""
    #: The longest first. Any of them links the draft.
    passages: Sequence[Passage] = ()
    #: The direct identifiers in the draft, in order. Contact details link it.
    identifiers: Sequence[Identifier] = ()
    candidates: int
    #: The writer's texts, nearest first.
    mine: Sequence[Placing]
    #: The rank of the nearest for someone who evens out all texts first. None where the draft was
    #: linked without that, or the background could not be read.
    evened_rank: int | None = None
    #: A text in the top `within` links the draft. A random order puts one there with this chance.
    within: int
    chance: float
    #: The mean rank of the writer's first text in a random order.
    chance_rank: float
    #: What the draft shares with the writer's nearest texts, strongest first.
    habits: Sequence[Habit]
    #: How unlike the background the writer's texts are. Above 1 it is of another kind.
    mismatch: float | None = None
    judge_model: str
    judge_calls: int
    warnings: Sequence[str]

    def __repr__(self) -> str:
        return f"<Check: {self.verdict}>"


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A draft that is evened out and masked, and how it fares when all other texts are evened out."""

    text: str = field(repr=False)
    #: The share of its words that were masked.
    changed: float
    #: Of the writer's nearest text, among `candidates`. None below the top 100.
    rank: int | None
    candidates: int
    #: Whether that rank or a shared passage still links it.
    linked: bool
    passages: Sequence[Passage]
