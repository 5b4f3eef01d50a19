"""Runs the first stage, which finds each target's nearest candidates."""

import random
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from das import Corpus, Document, Retrieval, Target
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_orchestrator.corpora.recipes import check_recipe
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.overlap import overlapped
from das_orchestrator.search.plan import Plan
from das_orchestrator.search.stages.base import Ranking
from das_serving.wire.messages import NO_ENTRIES, CandidateFilter, Entries, Hit, QueryRequest

_BATCH_HITS = 50_000
_BATCH_TARGETS = 512
_BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class RetrieveStage:
    """Embeds targets and queries the retriever, a batch at a time."""

    embedder: EmbedderGateway
    retriever: RetrieverGateway
    corpus: Corpus
    plan: Plan
    extras: Sequence[Document]

    async def run(self, rankings: AsyncIterator[Ranking]) -> AsyncGenerator[Ranking, None]:
        extras = NO_ENTRIES
        if self.extras:
            texts = [extra.text for extra in self.extras]
            extras = Entries(self.extras, await self._embed(texts, self.plan.needs_dense))
        retrieve = partial(self._retrieve, extras=extras)
        async with aclosing(overlapped(retrieve, self._batches(rankings))) as batches:
            async for batch in batches:
                for ranking in batch:
                    yield ranking

    async def _batches(self, rankings: AsyncIterator[Ranking]) -> AsyncIterator[list[Ranking]]:
        most = max(1, min(_BATCH_TARGETS, _BATCH_HITS // self.plan.depth))
        batch = []
        characters = 0
        async for ranking in rankings:
            batch.append(ranking)
            characters += len(ranking.text)
            if len(batch) == most or characters >= _BATCH_CHARACTERS:
                yield batch
                batch = []
                characters = 0
        if batch:
            yield batch

    async def _retrieve(self, batch: Sequence[Ranking], extras: Entries) -> list[Ranking]:
        embeddings = await self._embed_targets(batch)
        request = QueryRequest(
            generation=self.corpus.generation,
            targets=embeddings,
            filters=[_candidates_of(ranking.target) for ranking in batch],
            limit=self.plan.depth,
            retrieval=self.plan.retrieval,
            extras=extras,
        )
        retrieved = []
        for row, found in enumerate(await self.retriever.query(request)):
            hits = self._ordered(found, batch[row].text)
            scores = [hit.score for hit in hits]
            retrieved.append(
                replace(
                    batch[row],
                    embedding=embeddings.take([row]),
                    hits=hits,
                    scores=scores,
                    extras=extras,
                )
            )
        return retrieved

    def _ordered(self, hits: list[Hit], target: str) -> list[Hit]:
        if self.plan.retrieval == Retrieval.NONE:
            # Ties go by this order, so it must owe nothing to the input's.
            random.Random(f"{self.plan.options.seed}/{digest(target)}").shuffle(hits)
        return hits

    async def _embed_targets(self, batch: Sequence[Ranking]) -> Embeddings:
        """Embed a batch of targets.

        Stored targets bring their dense vectors, so that searching by id loads no encoder.
        """
        stored = [ranking.embedding.dense for ranking in batch]
        all_stored = all(dense.size for dense in stored)
        texts = [ranking.text for ranking in batch]
        embeddings = await self._embed(texts, self.plan.needs_dense and not all_stored)
        if all_stored and self.plan.needs_dense:
            return replace(embeddings, dense=np.concatenate(stored))
        return embeddings

    async def _embed(self, texts: Sequence[str], with_encoder: bool) -> Embeddings:
        encoder = self.corpus.contents.recipe.encoder if with_encoder else ""
        embedded = await self.embedder.embed(texts, encoder)
        check_recipe(self.corpus, embedded.recipe)
        return embedded.embeddings


def _candidates_of(target: Target) -> CandidateFilter:
    itself = [target.id] if target.text is None else []
    return CandidateFilter(target.only, [*target.exclude, *itself], target.exclude_metadata)
