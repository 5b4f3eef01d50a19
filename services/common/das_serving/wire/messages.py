"""Defines what the services send one another.

Texts and vectors travel as batches, which `das_serving.wire.arrays` converts. Each of the other classes
mirrors a message in proto/das/v1, field for field.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from das import Document, GenerationInfo, Recipe, Retrieval
from das_linking.features.counts import Embeddings
from das_linking.sparse import SparseRows

#: Generations of an earlier format lack what the second stage reads.
FIRST_RERANKED_FORMAT = 2


@dataclass(frozen=True)
class Embedded:
    """Holds the embedder's answer for a batch of texts."""

    embeddings: Embeddings
    recipe: Recipe


@dataclass(frozen=True)
class Entries:
    """Holds a batch of documents with their embeddings. Stored ones come with the dense part alone."""

    documents: Sequence[Document]
    embeddings: Embeddings

    @property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    def take(self, rows: Sequence[int]) -> "Entries":
        return Entries([self.documents[row] for row in rows], self.embeddings.take(rows))


NO_ENTRIES = Entries((), Embeddings.blank(0))


@dataclass(frozen=True)
class BuildBatch:
    """Holds a batch of the documents of a generation that is being built."""

    generation: str
    recipe: Recipe
    entries: Entries = NO_ENTRIES
    last: bool = False
    temporary: bool = False
    follows: str = ""
    extends: str = ""
    corpus: str = ""
    sequence: int = 0


@dataclass(frozen=True)
class RetrieverInfo:
    """Says what a retriever gives the generations that it builds."""

    format_version: int
    style_model: str


@dataclass(frozen=True)
class Manifest:
    """Describes a finished generation. One of format 1 knows its contents alone."""

    contents: GenerationInfo
    corpus: str = ""
    sequence: int = 0
    created_unix_seconds: float = 0.0
    temporary: bool = False
    extends: str = ""


@dataclass(frozen=True)
class StoreMarker:
    """Records what a store knows of its catalog. A damaged one has no `deployment`."""

    deployment: str
    sequence: int = 0
    #: By generation, the corpus that means it.
    names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Inventory:
    """Lists the generations that a store holds, and its marker if it has one."""

    generations: Sequence[str]
    marker: StoreMarker | None


@dataclass(frozen=True)
class StoreFaults:
    """Says what is amiss in a store that still answers, and how to mend it."""

    general: Sequence[str] = ()
    by_generation: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CandidateFilter:
    """Says which documents are one target's candidates."""

    only: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    exclude_metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class QueryRequest:
    """Asks for the nearest candidates of a batch of targets, with a filter for each."""

    generation: str
    targets: Embeddings
    filters: Sequence[CandidateFilter]
    limit: int
    retrieval: Retrieval | None = None
    extras: Entries = NO_ENTRIES


@dataclass(frozen=True)
class Hit:
    """Describes a candidate that retrieval found."""

    id: str
    score: float
    digest: str
    copies: int
    short: bool
    size_bytes: int


@dataclass(frozen=True)
class RerankRequest:
    """Asks to rerank a batch of targets, given each one's digest and the ids of its nearest candidates."""

    generation: str
    targets: Embeddings
    digests: Sequence[str]
    shortlists: Sequence[Sequence[str]]
    extras: Entries = NO_ENTRIES


@dataclass(frozen=True)
class FetchRequest:
    """Says which stored documents to return."""

    generation: str
    only: Sequence[str] | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    parts: Sequence[str] = ()


@dataclass(frozen=True)
class ExplainRequest:
    """Asks for the `limit` strongest features that each text shares with one target."""

    generation: str
    target: Embeddings
    texts: Sequence[str]
    limit: int


@dataclass(frozen=True)
class LocateRequest:
    """Asks to turn each candidate's row of shared features into habits."""

    target: str
    candidates: Sequence[str]
    contributions: SparseRows
    limit: int


@dataclass(frozen=True)
class RankRequest:
    """Asks a judge to order a group."""

    judge: str
    target: str
    candidates: Sequence[str]
    domain: str = ""
    places: int = 0
    no_cache: bool = False


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Holds a judge's order for a group, or the `failure` that left it without one."""

    order: Sequence[int] = ()
    failure: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    texts_cut: int = 0


@dataclass(frozen=True)
class ScoreCandidate:
    """Holds a text to score, with its score without any target where that is known already."""

    text: str
    baseline: float | None = None


@dataclass(frozen=True)
class ScoreRequest:
    """Asks a judge to score candidates against one target."""

    judge: str
    target: str
    candidates: Sequence[ScoreCandidate]


@dataclass(frozen=True, kw_only=True)
class PairScore:
    """Holds a judge's score for the candidate at `position`."""

    position: int
    score: float
    baseline: float
    model: str
    input_tokens: int = 0
    texts_cut: int = 0


@dataclass(frozen=True)
class JudgeRewriteRequest:
    """Passages for a judge to rewrite, each by itself."""

    judge: str
    passages: Sequence[str] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Rewritten:
    """A passage in a judge's words, or the `failure` that left it without them."""

    text: str = field(default="", repr=False)
    failure: str = ""
    transient: bool = False
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
