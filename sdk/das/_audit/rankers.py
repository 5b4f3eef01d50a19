"""An audit's temporary index, in this process or at the services, and what a server may see of it."""

import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from das._measure.in_memory import InMemoryRanker, InProcess
from das._types import (
    NO_JUDGE,
    Document,
    Estimate,
    GenerationInfo,
    OnProgress,
    Retrieval,
    SearchOptions,
    SearchResult,
    Target,
)
from das.errors import DasError
from das_linking.features.counts import RememberedCounts

if TYPE_CHECKING:
    from das._client.client import Client

# Enough to hold any judge's usual pool.
_FILTERED_DEPTH = 2000
# The features of about 2,500 blog posts.
_REMEMBERED_BYTES = 32 << 20


class AuditRanker(Protocol):
    """Documents that are indexed for one audit."""

    @property
    def contents(self) -> GenerationInfo: ...

    @property
    def library(self) -> InMemoryRanker:
        """The same documents in this process, for all that needs their labels."""

    @property
    def ranks_here(self) -> bool:
        """Whether `library` has the models that `search` uses."""

    def search(self, targets: Sequence[Target], options: SearchOptions) -> list[SearchResult]: ...

    def estimate(self, targets: Sequence[Target], options: SearchOptions) -> Estimate: ...

    def without(self, ids: Collection[str]) -> AbstractContextManager["AuditRanker"]:
        """The other documents, indexed anew. Only its first stage may be used."""


class ServedRanker:
    """A temporary corpus at the services.

    A one-to-many test's candidates are a few authors' texts, which would show a server who wrote
    what. So retrieval among them is done here, and a judge ranks the whole corpus, of which the
    candidates' order is kept. Only services in this process are told the candidates.
    """

    def __init__(
        self,
        client: "Client",
        documents: Sequence[Document],
        models: InProcess,
        on_progress: OnProgress | None,
    ) -> None:
        self._client = client
        self._documents = documents
        self._models = models
        self._on_progress = on_progress
        self._name = f"audit-{uuid.uuid4().hex}"
        summary = client.index(self._name, documents, temporary=True, on_progress=on_progress)
        self.contents = summary.corpus.contents

    def close(self) -> None:
        # If the service is away, the corpus expires by itself, and the first error matters more.
        with suppress(DasError):
            self._client.delete_corpus(self._name)

    @cached_property
    def library(self) -> InMemoryRanker:
        return ranker_beside_a_server(self._documents, self._models, self._on_progress)

    @property
    def ranks_here(self) -> bool:
        served = (self.contents.style_model, self.contents.recipe.encoder_fingerprint)
        return served == self._models.fingerprints

    def search(self, targets: Sequence[Target], options: SearchOptions) -> list[SearchResult]:
        chosen = any(target.only is not None for target in targets)
        # Only the services may have the encoder that the search needs.
        by_encoder = options.retrieval in (Retrieval.DENSE, Retrieval.BOTH)
        can_here = self.ranks_here or not (by_encoder or self._client.embedded)
        if chosen and options.judge == NO_JUDGE and can_here:
            return self.library.search(targets, options)
        if not chosen or self._client.embedded:
            return self._search(targets, options)
        judged = self._search(*_unrestricted(targets, options))
        by_style = replace(options, judge=NO_JUDGE, retrieval=None, pool=None)
        retrieved = self.library.search(targets, by_style)
        return list(map(_filtered, targets, judged, retrieved))

    def estimate(self, targets: Sequence[Target], options: SearchOptions) -> Estimate:
        if any(target.only is not None for target in targets) and not self._client.embedded:
            targets, options = _unrestricted(targets, options)
        return self._client.estimate(self._name, targets, options)

    @contextmanager
    def without(self, ids: Collection[str]) -> Iterator[AuditRanker]:
        if self.ranks_here:
            with self.library.without(ids) as here:
                yield here
            return
        rest = [document for document in self._documents if document.id not in ids]
        with closing(ServedRanker(self._client, rest, self._models, self._on_progress)) as served:
            yield served

    def _search(self, targets: Sequence[Target], options: SearchOptions) -> list[SearchResult]:
        progress = self._on_progress
        return list(self._client.search_many(self._name, targets, options, on_progress=progress))


def ranker_beside_a_server(
    documents: Sequence[Document], models: InProcess, on_progress: OnProgress | None
) -> InMemoryRanker:
    """Rank in this process, in memory that does not grow with the features. It counts them for each pass."""
    counts = RememberedCounts(_REMEMBERED_BYTES)
    return InMemoryRanker(documents, models, on_progress, counts=counts, keep_vectors=False)


def _unrestricted(
    targets: Sequence[Target], options: SearchOptions
) -> tuple[list[Target], SearchOptions]:
    retrieval = None if options.retrieval == Retrieval.NONE else options.retrieval
    deep = replace(options, top_k=_FILTERED_DEPTH, retrieval=retrieval, trace=False)
    return [replace(target, only=None) for target in targets], deep


def _filtered(target: Target, judged: SearchResult, retrieved: SearchResult) -> SearchResult:
    """The candidates in the server's order, and then those beyond its depth in the client's."""
    allowed = set(target.only or ())
    matches = {match.id: match for match in judged.matches if match.id in allowed}
    for match in retrieved.matches:
        matches.setdefault(match.id, match)
    best = list(matches.values())[: len(retrieved.matches)]
    ranked = [replace(match, rank=rank) for rank, match in enumerate(best, start=1)]
    return replace(judged, matches=ranked, pool=[match.id for match in ranked])
