"""What a protection made, and what it found. Shares run from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from das._audit.outcome import Adversary, Interval
from das._readers.source import ReadSummary
from das._types import Document


@dataclass(frozen=True, kw_only=True)
class Risk:
    """How often a text has one by its author among its ten nearest. None could not be measured."""

    #: Among the other released texts.
    within: float | None
    #: Among texts that the protector never saw.
    outside: float | None
    #: Among the texts that were given as public.
    public: float | None = None
    #: For each of those three by its name: what guessing gives, the 95% interval, and the number
    #: of authors that it rests on.
    chance: Mapping[str, float] = field(default_factory=dict)
    intervals: Mapping[str, Interval] = field(default_factory=dict)
    authors: Mapping[str, int] = field(default_factory=dict)
    #: The audit's adversaries, by name.
    adversaries: Mapping[str, Adversary] = field(default_factory=dict)
    #: `within` again, by rankers that guided no change.
    other_rankers: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Step:
    """The release after one round: "original", "evened", "edited" or "withheld"."""

    stage: str
    changed: float
    withheld: int
    within: float | None
    #: It is measured for some steps only.
    outside: float | None = None


@dataclass(frozen=True, kw_only=True)
class Meaning:
    """An encoder's cosine between released texts and their originals."""

    model: str
    texts: int
    mean: float
    #: One text in twenty is lower.
    low: float
    #: The mean between a released text and the original of another.
    unrelated: float


@dataclass(frozen=True)
class Conclusion:
    """A protection's answer in plain words, and what to do next."""

    sentence: str
    advice: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Protection:
    """All that a protection found. Aggregates only: no text, id or label."""

    verdict: Conclusion = Conclusion("", ())
    #: The columns that were read, and the counts of texts and authors.
    read: ReadSummary
    documents: int
    released: int
    withheld: int
    #: The share of the released texts' words that were masked or rewritten, and the most in one.
    changed: float
    most_changed: float
    #: Whether `after.within`, and any `after.public`, are at most `max_linked`.
    met: bool
    #: Why no release may be written, and what to run next. It is empty where one may.
    refusal: str = ""
    before: Risk
    after: Risk
    #: The released texts whose case, punctuation or spacing changed. That is not in `changed`.
    evened: int
    #: The released texts with no other by their author in the input, whose risk is unknown.
    unmeasured: int
    #: The median number of texts by one author that the outside adversary held.
    outside_texts: int
    meaning: Meaning | None
    steps: Sequence[Step]
    max_linked: float
    max_change: float
    max_withheld: float
    #: Its name, or nothing where masks were used.
    rewriter: str
    warnings: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Protected:
    """The result of `protect`: the documents to release, the way back, and what was measured."""

    #: With random ids, in random order.
    documents: Sequence[Document]
    #: The same as a table: `id`, the text columns, and the kept values in their own types.
    rows: Sequence[Mapping[str, object]] = ()
    text_columns: Sequence[str] = ("text",)
    #: Each original id by its new one. It undoes the protection, so keep it private.
    key: Mapping[str, str]
    #: The original ids of the rows that were left out.
    withheld: Sequence[str]
    #: The share of its words that each document lost, by its new id.
    changed: Mapping[str, float]
    summary: Protection
