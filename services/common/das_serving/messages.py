"""What the services send one another. Each class mirrors a message in proto/das/v1."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from das import Document, Recipe, Retrieval


def digest(text: str) -> str:
    """A text's identity, wherever neither its id nor its place in the input may count."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Embedding:
    features: bytes = b""
    counts: bytes = b""
    dense: bytes = b""

    @property
    def feature_array(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.features, "<u4")

    @property
    def count_array(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.counts, "<u4")

    @property
    def dense_array(self) -> NDArray[np.float32]:
        return np.frombuffer(self.dense, "<f4")


@dataclass(frozen=True)
class Embedded:
    embeddings: Sequence[Embedding]
    recipe: Recipe


@dataclass(frozen=True)
class Entry:
    document: Document
    embedding: Embedding


@dataclass(frozen=True)
class BuildBatch:
    generation: str
    recipe: Recipe
    entries: Sequence[Entry] = ()
    last: bool = False
    temporary: bool = False
    follows: str = ""


@dataclass(frozen=True)
class Query:
    embedding: Embedding
    only: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    exclude_metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class QueryRequest:
    generation: str
    queries: Sequence[Query]
    limit: int
    retrieval: Retrieval | None = None
    extras: Sequence[Entry] = ()


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    digest: str
    copies: int
    short: bool
    size_bytes: int


@dataclass(frozen=True)
class FetchRequest:
    generation: str
    only: Sequence[str] | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ExplainRequest:
    generation: str
    target: Embedding
    candidates: Sequence[Entry]
    limit: int


@dataclass(frozen=True)
class Contribution:
    feature: int
    weight: float


@dataclass(frozen=True)
class Explanation:
    contributions: Sequence[Contribution]


@dataclass(frozen=True)
class LocateRequest:
    target: str
    candidate: str
    contributions: Sequence[Contribution]
    limit: int


@dataclass(frozen=True)
class RankRequest:
    judge: str
    target: str
    candidates: Sequence[str]
    domain: str = ""
    places: int = 0
    no_cache: bool = False


@dataclass(frozen=True, kw_only=True)
class Verdict:
    order: Sequence[int] = ()
    failure: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    texts_cut: int = 0


@dataclass(frozen=True)
class ScoreCandidate:
    text: str
    baseline: float | None = None


@dataclass(frozen=True)
class ScoreRequest:
    judge: str
    target: str
    candidates: Sequence[ScoreCandidate]


@dataclass(frozen=True, kw_only=True)
class PairScore:
    position: int
    score: float
    baseline: float
    model: str
    input_tokens: int = 0
    texts_cut: int = 0
