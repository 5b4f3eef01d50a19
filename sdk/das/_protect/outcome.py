"""What a protection made, and what it found. Shares run from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from das._measure.attacks import AdversaryResult
from das._measure.shares import Interval
from das._protect.columns import ColumnRisk
from das._protect.settings import as_keywords
from das._readers.frames import FrameKind
from das._readers.source import ReadSummary
from das._release_files.frames import to_frame
from das._release_files.table import ReleaseTable
from das._rewriting.outcome import Rewriting
from das._types import Document
from das.errors import Refused
from das.wording import count


@dataclass(frozen=True, kw_only=True)
class Risk:
    """What the adversaries achieve against one set of texts. None could not be measured."""

    #: How often the strongest outsider's first guess is a row's author.
    named: float | None = None
    #: The share of authors whom it names among its surest guesses, while nine in ten are right, and
    #: while half are.
    exposed: float | None = None
    exposed_at_half: float | None = None
    #: How often a row has one by its author among its `linked_within` nearest: of the release, of
    #: the texts that were given as public, and of earlier releases.
    within: float | None = None
    public: float | None = None
    previous: float | None = None
    linked_within: int = 10
    #: How often it has one among the ten nearest of the outsider's texts.
    outside: float | None = None
    #: For each of those by its name: what guessing gives, the 95% interval, and the number of
    #: authors that it rests on.
    chance: Mapping[str, float] = field(default_factory=dict)
    intervals: Mapping[str, Interval] = field(default_factory=dict)
    authors: Mapping[str, int] = field(default_factory=dict)
    #: The name of the strongest outsider.
    named_by: str = ""
    #: The audit's adversaries within the release, by name.
    adversaries: Mapping[str, AdversaryResult] = field(default_factory=dict)
    #: `within` again, by rankers that guided no change.
    other_rankers: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Step:
    """The release after one stage: "original", "evened", "cut", "edited", "rewritten" or "withheld"."""

    stage: str
    changed: float
    withheld: int
    #: Each is measured for some steps only.
    within: float | None
    outside: float | None = None
    named: float | None = None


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


@dataclass(frozen=True, kw_only=True)
class Task:
    """How well a plain classifier of one column does on other authors' originals, by its AUC."""

    field: str
    #: Trained on the originals, and on the release. Guessing gives a half.
    original: float
    release: float
    guessing: float
    #: The share of the originals' gain over guessing that the release keeps, with its 95% interval.
    #: None where the originals gain nothing.
    kept: float | None
    interval: Interval | None


@dataclass(frozen=True, kw_only=True)
class Usefulness:
    """What a release is still good for, and who lost most."""

    #: The share of the commonest terms that are still among the commonest.
    terms_kept: float
    #: How far their frequencies moved: the share of their uses that would have to move back.
    terms_moved: float
    #: The share of their words that the median author keeps, and that the worst-off tenth keeps.
    median_author: float
    worst_tenth: float
    #: The authors who keep under half of their words, and those of them who keep none.
    authors_halved: int
    authors_silenced: int
    #: The share of words kept, by each common value of each column with few values.
    by_value: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    task: Task | None = None


@dataclass(frozen=True, kw_only=True)
class GateFinding:
    """One of the gate's tests: "within", "outside", "unmeasured" or "columns"."""

    name: str
    passed: bool
    #: Whether it failed, and the operator overrode it.
    accepted: bool
    figure: float
    chance: float | None = None
    limit: float | None = None
    sentence: str


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """One cure, as it did on a sample."""

    name: str
    #: What asks `das protect` for it. None for a baseline, which it does not release.
    options: Sequence[str] | None
    texts: int
    passes: bool
    risk: Risk
    words_kept: float
    task: Task | None = None


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The authors on whom the risk was measured, each with all of their texts."""

    authors: int
    of_authors: int
    texts: int


@dataclass(frozen=True)
class Conclusion:
    """A protection's answer in plain words, and what to do next."""

    sentence: str
    advice: Sequence[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Protection:
    """All that a protection found. Aggregates only: no text, id or label."""

    verdict: Conclusion = Conclusion("", ())
    #: Whether every test of the gate passed. Accepting a finding does not make it true.
    met: bool
    #: Whether the command wrote the release.
    written: bool = False
    #: The names of the findings that failed, and of those among them that were accepted.
    unmet: Sequence[str] = ()
    accepted: Sequence[str] = ()
    findings: Sequence[GateFinding] = ()
    #: Whether "unmeasured" failed since the labels explain nothing of texts that can be told apart.
    labels_in_doubt: bool = False
    #: Why no release may be written, and what to run next. It is empty where one may.
    refusal: str = ""
    #: The options to add for the next run, where some would pass. Any --keep-field among them, or
    #: the finding "columns", takes the place of all that were given.
    next_options: Sequence[str] | None = None
    #: The columns that were read, and the counts of texts and authors.
    read: ReadSummary
    documents: int
    #: Rows of the release, which are passages where `passage_words` is set.
    released: int = 0
    withheld: int = 0
    passage_words: int | None = None
    #: The share of the words that are neither withheld nor masked. Identifiers count as kept.
    words_kept: float = 0.0
    #: The share of the released words that were masked or paraphrased, and the most in one text.
    changed: float = 0.0
    most_changed: float = 0.0
    #: The released passages that a judge rewrote.
    rewritten: int = 0
    #: What the rewriting cost and how often it failed, with the passages of the rehearsal.
    rewriting: Rewriting | None = None
    #: The direct identifiers that were replaced, by kind, and the kinds that were allowed to stay.
    identifiers: Mapping[str, int] = field(default_factory=dict)
    allowed: Sequence[str] = ()
    #: The model that helped to find names, if any, and what DAS cannot find.
    name_model: str = ""
    not_found: Sequence[str] = ()
    columns: ColumnRisk = field(default_factory=ColumnRisk)
    #: None where the risk was measured on the whole corpus. Among fewer suspects it errs high.
    sample: Sample | None = None
    before: Risk = Risk()
    after: Risk = Risk()
    #: How often a passage's nearest is from the same text, and what guessing gives.
    rejoined: float | None = None
    rejoined_chance: float | None = None
    #: The texts whose case, punctuation or spacing changed. That is not in `changed`.
    evened: int = 0
    #: The released texts whose risk is unknown, and those whose risk is estimated from their halves.
    unmeasured: int = 0
    estimated: int = 0
    #: The rows that many authors share word for word. They count neither as linked nor as safe.
    shared: int = 0
    #: The median number of texts by one author that the outside adversary held.
    outside_texts: int = 0
    usefulness: Usefulness | None = None
    meaning: Meaning | None = None
    steps: Sequence[Step] = ()
    #: The cures that were compared, or tried after a refusal.
    alternatives: Sequence[Alternative] = ()
    max_linked: float
    max_named: float
    max_change: float
    max_withheld: float
    #: Its name, or nothing where masks were used.
    rewriter: str = ""
    #: How many texts were given as public, and as released before.
    public_texts: int = 0
    previous_texts: int = 0
    seed: int = 0
    warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        state = "met" if self.met else f"not met ({', '.join(self.unmet)})"
        return f"<Protection: {state}, {count(self.released, 'row')} from {count(self.documents, 'text')}>"

    def _repr_html_(self) -> str:
        # Imported late: it draws charts, and it imports this module.
        from das.report.notebook import protection_html

        return protection_html(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class Protected:
    """The result of `protect`: what would be released, the way back, and what was measured.

    Release it through `to_frame` or `write_release`, which refuse what did not pass the gate.
    """

    #: With random ids, in random order.
    documents: Sequence[Document] = ()
    #: The same as a table: `id`, the text columns, and the kept values in their own types.
    rows: Sequence[Mapping[str, object]] = ()
    text_columns: Sequence[str] = ("text",)
    #: Each original id by its new one, and its labels. They undo the protection, so keep them private.
    key: Mapping[str, str] = field(default_factory=dict)
    authors: Mapping[str, frozenset[str]] = field(default_factory=dict)
    #: The original ids of the rows of which nothing is released.
    withheld: Sequence[str] = ()
    #: The share of its words that each document lost, by its new id.
    changed: Mapping[str, float] = field(default_factory=dict)
    summary: Protection
    #: The kind of table that `to_frame` makes.
    kind: FrameKind = field(default_factory=FrameKind)

    def to_frame(self) -> Any:
        """Return the release as the kind of table that came in, or for files as an Arrow table.

        It has the release's own ids, order and columns. A protection that was refused raises `Refused`.
        """
        return to_frame(passed_table(self), self.kind)

    def __repr__(self) -> str:
        return repr(self.summary).replace("<Protection", "<Protected")

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()


def passed_table(protected: Protected) -> ReleaseTable:
    """Give the release's table, or raise `Refused`. Every way out of a protection leads through here."""
    found = protected.summary
    if found.refusal:
        keywords = as_keywords(found.next_options or ())
        hint = f" In Python, give das.ProtectOptions {keywords}." if keywords else ""
        raise Refused(f"{found.refusal}{hint}")
    return ReleaseTable.from_records(protected.rows, protected.text_columns)
