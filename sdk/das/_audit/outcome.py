"""What an audit finds. Aggregates only: no text, id or label. Shares run from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from das._measure.attacks import AdversaryResult
from das._measure.shares import Interval, Share
from das._measure.thresholds import FalseLinks
from das._readers.source import ReadSummary

CUTOFFS = (1, 3, 5, 10, 15, 20)


@dataclass(frozen=True)
class Intervals:
    """The 95% intervals of a stage's figures."""

    rank_at: Mapping[int, Interval]
    precision_at: Mapping[int, Interval]
    mrr: Interval


@dataclass(frozen=True, kw_only=True)
class Stage:
    """How well one ranking did, by cutoff; or the paired difference between two."""

    targets: int
    rank_at: Mapping[int, float]
    precision_at: Mapping[int, float]
    #: Of the first hit within the top 20.
    mrr: float
    miss_rate: float
    intervals: Intervals
    #: Those of the targets.
    authors: int = 0


@dataclass(frozen=True)
class Variant:
    """Another ranking of the same targets, and what it gains on the audit's own."""

    stage: Stage
    gain: Stage
    #: On its own targets and candidates.
    chance: Stage | None = None


@dataclass(frozen=True, kw_only=True)
class Headline:
    """The text adversary's result: over all of the queries, by retrieval, without near-duplicates.

    It is for the texts as they were given, and leaves out a style model that does harm.
    """

    #: The documents that have another by their author to be linked to.
    eligible: int
    within: int
    texts_linked: Share
    #: Those with any tested text linked. It grows with the number of queries.
    authors_linked: Share
    #: What guessing gives for the texts, and for the authors.
    chance: float
    authors_chance: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Pool:
    """How often the judge's pool holds a true match at all."""

    size: int
    targets: int
    holds_match: Share
    chance: float = 0.0


@dataclass(frozen=True)
class Verdict:
    """The audit's answer, for the release as it would go out."""

    #: "chance", "weak", "strong" or "unmeasured".
    level: str
    sentence: str
    advice: Sequence[str]
    #: The name of the adversary that the sentence is about.
    adversary: str = ""
    #: The level is "chance", and nothing shows that the labels are the true authors. Wrong ones
    #: would give the same figures, so DAS cannot tell.
    labels_in_doubt: bool = False

    @property
    def cannot_tell(self) -> bool:
        """Whether the risk is unknown, for lack of texts or of trust in the labels."""
        return self.level == "unmeasured" or self.labels_in_doubt


@dataclass(frozen=True, kw_only=True)
class ModelGain:
    """Retrieval without the style model, and what the model gains on the same targets."""

    without: Stage
    gain: Stage
    #: By the mean reciprocal rank. Where it is not, the headline and the adversaries do without it.
    stronger: bool


@dataclass(frozen=True, kw_only=True)
class Band:
    """The targets from `lowest` up to the next band, in length or in their author's texts."""

    lowest: int
    highest: int | None
    targets: int
    linked: Share
    chance: float


@dataclass(frozen=True, kw_only=True)
class MeanRanks:
    """The mean rank of the same-author texts in the judge's pool. Each list starts with retrieval's."""

    by_round: Sequence[float]
    by_trial: Sequence[float]


@dataclass(frozen=True, kw_only=True)
class Defended:
    """One ranking of the same targets before a defence, and after it in both ways."""

    before: Stage
    target_only: Variant
    whole_corpus: Variant
    #: The higher of the two shares linked.
    risk: Share
    chance: Stage | None = None


@dataclass(frozen=True)
class DefendedAdversary:
    """One adversary before a defence, and the paired change in how often its first guess is right."""

    before: AdversaryResult
    change: Share | None


@dataclass(frozen=True, kw_only=True)
class Defence:
    """What a defence changed, and what it did to the risk."""

    name: str
    documents: int
    #: The share of the originals' words that remain, in any case or order.
    words_kept: float
    length_ratio: float
    #: On targets from the whole release, rewritten or not.
    retrieval: Defended
    judged: Defended | None = None
    #: On the rewritten rows alone, where not all were.
    rewritten_rows: Defended | None = None
    withheld: int = 0
    adversaries: Mapping[str, DefendedAdversary] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The rankings in one setting: in the whole corpus, or among a few authors."""

    queries: int
    judged: int
    chance: Stage
    retrieval: Stage
    #: On the judged targets alone, or the same as `retrieval` without a judge.
    final: Stage
    #: With a judge: retrieval and chance on its targets, and what it gains on retrieval.
    retrieval_on_judged: Stage | None = None
    chance_on_judged: Stage | None = None
    judge_gain: Stage | None = None
    variants: Mapping[str, Variant] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class _Answer:
    """An audit's first fields, so that its JSON opens with them."""

    verdict: Verdict = Verdict("unmeasured", "No adversary was tried.", ())
    #: By name. With a defence, they attack the release.
    adversaries: Mapping[str, AdversaryResult] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Scenario, _Answer):
    """All that an audit found. Its own scenario is the first one."""

    documents: int
    headline: Headline
    #: The documents that have a near-duplicate, and retrieval when those count.
    near_duplicates: int
    with_near_duplicates: Stage
    pool: Pool
    #: None with too few authors or targets to fit a threshold.
    false_links: FalseLinks | None
    by_length: Sequence[Band]
    by_author_texts: Sequence[Band]
    mean_ranks: MeanRanks | None
    defence: Defence | None
    #: By the number of authors.
    one_to_many: Mapping[int, Scenario]
    judge_model: str
    judge_calls: int
    cached_calls: int
    failed_calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    warnings: Sequence[str]
    settings: Mapping[str, object]
    chance_with_near_duplicates: Stage | None = None
    style_model: ModelGain | None = None
    #: The columns and the counts of the whole input, before any sample was drawn.
    read: ReadSummary | None = None

    def __repr__(self) -> str:
        return f"<Audit: {self.verdict.level}. {self.verdict.sentence}>"

    def _repr_html_(self) -> str:
        """Show the verdict and its chart in a notebook."""
        from das.report.notebook import audit_html

        return audit_html(self)
