"""The first stage, for the targets of one search in one generation."""

import random
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from das import Corpus, Document, Habit, Retrieval, SearchRequest, Target
from das.errors import InvalidInput, NotFound
from das.transport.batching import batched
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.overlap import overlapped
from das_orchestrator.plan import Plan
from das_orchestrator.recipes import check_recipe
from das_serving.messages import (
    Embedding,
    Entry,
    ExplainRequest,
    Hit,
    LocateRequest,
    Query,
    QueryRequest,
    digest,
)

T = TypeVar("T")

_BATCH_HITS = 50_000
_BATCH_TARGETS = 512
_BATCH_CHARACTERS = 4_000_000
_EXPLAINED_FEATURES = 300
_HABITS = 12


@dataclass(frozen=True)
class Retrieved:
    """A target with its candidates, nearest first."""

    name: str
    text: str
    embedding: Embedding
    hits: Sequence[Hit]


class Finder:
    def __init__(
        self,
        embedder: EmbedderGateway,
        retriever: RetrieverGateway,
        corpus: Corpus,
        request: SearchRequest,
        plan: Plan,
    ) -> None:
        self._embedder = embedder
        self._retriever = retriever
        self._corpus = corpus
        self._targets = request.targets
        self._extras = {extra.id: extra for extra in request.extra_candidates}
        self._plan = plan

    async def retrieve(self) -> AsyncGenerator[Retrieved, None]:
        sizes = await self.check_ids()
        extras = await self._embed([Entry(extra, Embedding()) for extra in self._extras.values()])
        nearest = partial(self._nearest, extras=extras)
        async with aclosing(overlapped(nearest, self._batches(sizes))) as batches:
            async for batch in batches:
                for target in batch:
                    yield target

    async def read(self, ids: Sequence[str], keep: Callable[[str], T]) -> list[T]:
        """What `keep` makes of each candidate's text. A pool's whole texts might not fit in memory."""
        kept = {name: keep(self._extras[name].text) for name in ids if name in self._extras}
        stored = [name for name in ids if name not in kept]
        await self._visit(
            stored, lambda entry: kept.update({entry.document.id: keep(entry.document.text)})
        )
        return [kept[name] for name in ids]

    async def habits(self, target: Retrieved, candidate: str) -> list[Habit]:
        (text,) = await self.read([candidate], str)
        (embedding,) = (await self._embedder.embed([text])).embeddings
        entry = Entry(Document(candidate, text), embedding)
        request = ExplainRequest(
            self._corpus.generation, target.embedding, [entry], _EXPLAINED_FEATURES
        )
        (explanation,) = await self._retriever.explain(request)
        return await self._embedder.locate(
            LocateRequest(target.text, text, explanation.contributions, _HABITS)
        )

    async def check_ids(self) -> dict[str, int]:
        """Refuse a wrong id before any call is paid for. Returns the stored targets' lengths."""
        wanted = [target.id for target in self._targets if target.text is None]
        sizes: dict[str, int] = {}
        await self._visit(
            [*wanted, *self._extras],
            lambda entry: sizes.update({entry.document.id: len(entry.document.text)}),
        )
        for name in wanted:
            if name not in sizes:
                raise NotFound(f"The corpus {self._corpus.name} has no document {name!r}.")
        if clashes := sizes.keys() & self._extras.keys():
            raise InvalidInput(f"The extra candidate {min(clashes)!r} has a stored document's id.")
        return sizes

    async def _batches(self, sizes: dict[str, int]) -> AsyncIterator[list[Target]]:
        count = max(1, min(_BATCH_TARGETS, _BATCH_HITS // self._plan.depth))
        for targets in batched(
            self._targets, lambda t: len(t.text or "") or sizes[t.id], _BATCH_CHARACTERS, count
        ):
            yield targets

    async def _nearest(self, targets: Sequence[Target], extras: Sequence[Entry]) -> list[Retrieved]:
        stored: dict[str, Entry] = {}
        ids = [target.id for target in targets if target.text is None]
        await self._visit(ids, lambda entry: stored.update({entry.document.id: entry}))
        entries = await self._embed([_entry(target, stored) for target in targets])
        queries = list(map(_query, targets, entries))
        request = QueryRequest(
            self._corpus.generation, queries, self._plan.depth, self._plan.retrieval, extras
        )
        found = []
        for entry, hits in zip(entries, await self._retriever.query(request), strict=True):
            target = entry.document
            if self._plan.retrieval == Retrieval.NONE:
                # Ties go by this order, so it must owe nothing to the input's.
                random.Random(f"{self._plan.options.seed}/{digest(target.text)}").shuffle(hits)
            lowest = self._plan.options.min_score
            kept = hits if lowest is None else [hit for hit in hits if hit.score >= lowest]
            found.append(Retrieved(target.id, target.text, entry.embedding, kept))
        return found

    async def _visit(self, ids: Sequence[str], see: Callable[[Entry], object]) -> None:
        await self._retriever.visit(self._corpus.generation, ids, see)

    async def _embed(self, entries: Sequence[Entry]) -> list[Entry]:
        """Stored documents bring their dense vectors, so searching by id loads no encoder."""
        if not entries:
            return []
        lacking = self._plan.needs_dense and not all(entry.embedding.dense for entry in entries)
        encoder = self._corpus.contents.recipe.encoder if lacking else ""
        embedded = await self._embedder.embed([entry.document.text for entry in entries], encoder)
        check_recipe(self._corpus, embedded.recipe)
        return [
            Entry(entry.document, replace(new, dense=entry.embedding.dense or new.dense))
            for entry, new in zip(entries, embedded.embeddings, strict=True)
        ]


def _entry(target: Target, stored: dict[str, Entry]) -> Entry:
    return (
        stored[target.id]
        if target.text is None
        else Entry(Document(target.id, target.text), Embedding())
    )


def _query(target: Target, entry: Entry) -> Query:
    itself = [target.id] if target.text is None else []
    return Query(entry.embedding, target.only, [*target.exclude, *itself], target.exclude_metadata)
