"""What a client sends and gets. Each class mirrors a message in proto/das/v1, field for field."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from das_linking import Habit

#: The judge's name that asks for retrieval alone.
NO_JUDGE = "none"


class Retrieval(StrEnum):
    """How the first stage chooses a pool."""

    STYLE = "style"
    DENSE = "dense"
    BOTH = "both"
    NONE = "none"


class Rerank(StrEnum):
    """Whether a second stage orders the first stage's nearest hundred anew."""

    DEFAULT = "default"
    NONE = "none"


class Tournament(StrEnum):
    """How the judge's calls are arranged."""

    ADAPTIVE = "adaptive"
    PAPER = "paper"
    NO_ELIMINATION = "no-elimination"
    ONE_PROMPT = "one-prompt"


@dataclass(frozen=True)
class Document:
    """A text. It has no author: labels stay in the client."""

    id: str
    #: Neither is in the repr, which ends up in logs.
    text: str = field(repr=False)
    metadata: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, kw_only=True)
class Target:
    """A stored document by `id`, or an outside `text`, for which `id` is just a name."""

    id: str = ""
    text: str | None = field(default=None, repr=False)
    #: When given, only these stored documents are candidates.
    only: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    #: Documents with any of these metadata values are not candidates.
    exclude_metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """How to search. What is left out gets the orchestrator's default."""

    top_k: int | None = None
    #: The name of a configured judge, or "none".
    judge: str = ""
    retrieval: Retrieval | None = None
    tournament: Tournament | None = None
    pool: int | None = None
    group_size: int | None = None
    trials: int | None = None
    seed: int = 0
    domain: str = ""
    explain: bool = False
    excerpt_characters: int = 0
    no_cache: bool = False
    #: Whether results carry the whole pool, and its points by trial and round.
    trace: bool = False
    #: The most judge calls to pay for, over all targets.
    max_calls: int | None = None
    #: Candidates with a lower first-stage score are no matches. It holds for one corpus alone.
    min_score: float | None = None
    rerank: Rerank | None = None


@dataclass(frozen=True)
class SearchRequest:
    """A whole search: the corpus, the targets and how to rank for them."""

    corpus: str
    targets: Sequence[Target]
    options: SearchOptions = field(default_factory=SearchOptions)
    extra_candidates: Sequence[Document] = ()


@dataclass(frozen=True)
class Progress:
    """How far a long call has come. A `total` of zero means that it is not known."""

    stage: str
    done: int
    total: int = 0


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True, kw_only=True)
class Match:
    """A candidate in the final ranking: a lead, not proof."""

    id: str
    rank: int
    score: float
    retrieval_rank: int
    retrieval_score: float
    judge_score: float | None = None
    duplicate: bool = False
    short: bool = False
    excerpt: str = ""
    habits: Sequence[Habit] = ()
    #: That it shares the target's author, before any judge. It takes a style model from `das fit`,
    #: and a corpus like the one that it was fitted on.
    probability: float | None = None


@dataclass(frozen=True)
class Round:
    """The points won in one round of a tournament, by position in the pool."""

    trial: int
    number: int
    points: Mapping[int, float]


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """The ranking for one target, and what it cost."""

    target: str
    matches: Sequence[Match]
    judge_calls: int = 0
    cached_calls: int = 0
    failed_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    texts_cut: int = 0
    judge: str = NO_JUDGE
    judge_model: str = ""
    warnings: Sequence[str] = ()
    pool: Sequence[str] = ()
    rounds: Sequence[Round] = ()
    generation: str = ""
    cost: float | None = None
    pool_size: int = 0
    #: Whether the judge passed the adaptive tournament's test. None where it was not tested.
    judge_trusted: bool | None = None


@dataclass(frozen=True)
class Estimate:
    """What a search would cost if no verdict were cached. Token counts are approximate."""

    judge_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    pool_size: int = 0

    @classmethod
    def total(cls, parts: Sequence["Estimate"]) -> "Estimate":
        costs = [part.cost for part in parts if part.cost is not None]
        return cls(
            judge_calls=sum(part.judge_calls for part in parts),
            input_tokens=sum(part.input_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
            cost=sum(costs) if costs else None,
            pool_size=max((part.pool_size for part in parts), default=0),
        )


@dataclass(frozen=True)
class Recipe:
    """What made a set of embeddings."""

    feature_version: int
    encoder: str = ""
    encoder_fingerprint: str = ""


@dataclass(frozen=True, kw_only=True)
class GenerationInfo:
    """What one state of a corpus holds."""

    format_version: int
    recipe: Recipe
    documents: int
    duplicates: int = 0
    short: int = 0
    metadata_fields: Sequence[str] = ()
    #: A hash of its style model, and how many of its texts that model was fitted on.
    style_model: str = ""
    fitted: int = 0
    #: How many documents were added since its statistics were last fitted.
    added_since_fit: int = 0
    #: Whether its texts are of another kind than those that its style model was fitted on.
    unlike_style_model: bool = False


@dataclass(frozen=True)
class Corpus:
    """A named set of documents."""

    name: str
    generation: str
    contents: GenerationInfo
    updated_unix_seconds: float


@dataclass(frozen=True, kw_only=True)
class IndexSummary:
    """What an index call did. Documents are `skipped` when their text is empty."""

    corpus: Corpus
    added: int = 0
    replaced: int = 0
    removed: int = 0
    skipped: int = 0


@dataclass(frozen=True)
class Unclaimed:
    """A stored generation that belongs to no corpus. It is kept until it is named or discarded."""

    generation: str
    reason: str
    documents: int = 0
    sample_ids: Sequence[str] = ()


@dataclass(frozen=True)
class Recovered:
    """How the catalog stands after a recovery."""

    corpora: Sequence[Corpus]
    unclaimed: Sequence[Unclaimed] = ()
    #: Corpora that the catalog named before, and that the store does not hold.
    lost: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class JudgeInfo:
    """A judge that the operator has configured. Prices are for a million tokens."""

    name: str
    kind: str
    model: str
    scores_pairs: bool = False
    fingerprint: str = ""
    concurrency: int = 1
    context_tokens: int = 0
    target_tokens: int = 0
    candidate_tokens: int = 0
    instruction_tokens: int = 0
    input_price: float | None = None
    output_price: float | None = None
    domains: Sequence[str] = ()
    #: Whether it serves only searches that name it, or that cannot run without a judge.
    on_request: bool = False
    #: The most passages that it rewrites at once. Zero where it cannot rewrite.
    rewrite_batch: int = 0
    rewrite_fingerprint: str = ""
    rewrite_instruction_tokens: int = 0


@dataclass(frozen=True)
class RewriteRequest:
    """Passages for a judge to rewrite. Without a name, the first judge that can rewrite does."""

    passages: Sequence[str] = field(repr=False)
    judge: str = ""
    max_calls: int | None = None
    no_cache: bool = False


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """A judge's unchecked answer for the passage at `position`: a text, or why there is none."""

    position: int = 0
    text: str = field(default="", repr=False)
    failure: str = ""
    model: str = ""
    #: Whether it cost no call.
    cached: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None


@dataclass(frozen=True, kw_only=True)
class ServerInfo:
    """A deployment. The first judge is its default, unless that one is on request."""

    version: str
    encoder: str
    judges: Sequence[JudgeInfo]
    limits: Mapping[str, int]
    #: Of the token's daily budget, by UTC. None without one.
    judge_calls_left: int | None = None
    #: A hash of the style model that new corpora get.
    style_model: str = ""


class JobState(StrEnum):
    """Where a job stands."""

    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self not in (JobState.QUEUED, JobState.RUNNING)


@dataclass(frozen=True, kw_only=True)
class Job:
    """A search that outlives its caller. `results` of its `targets` are done."""

    id: str
    state: JobState
    corpus: str
    targets: int
    results: int
    progress: Progress
    error: str
    #: The name of a class in `das.errors`.
    error_kind: str
    created_unix_seconds: float
    expires_unix_seconds: float
    #: The name of the token or certificate that submitted it.
    owner: str = ""
    #: How many it has begun, without cached ones.
    judge_calls: int = 0


@dataclass(frozen=True)
class Purged:
    """How many jobs and cached verdicts a purge deleted."""

    jobs: int
    verdicts: int


@dataclass(frozen=True)
class Finding:
    """One part of a deployment, tried. Where it fails, `detail` says how to mend it."""

    part: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Export:
    """One state of a corpus, with all that a backup needs."""

    corpus: Corpus
    #: The file of its style model. Empty without one.
    style_model: bytes = field(repr=False)
    #: They arrive as they are read, once.
    documents: Iterator[Document] = field(repr=False)


@dataclass(frozen=True)
class Erasure:
    """The last removal of a document, or the last deletion of a corpus."""

    corpus: str
    #: The SHA-256 of CORPUS/ID. Empty where the whole corpus was deleted.
    id_hash: str
    unix_seconds: float
