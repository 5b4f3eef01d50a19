"""Runs the second stage, in which the retriever scores each target's nearest candidates anew."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from das import Corpus
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_linking.ranking.reranking import Reranked, depth
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.overlap import overlapped
from das_orchestrator.search.stages.base import Ranking
from das_serving.wire.messages import Hit, RerankRequest

_BATCH_TARGETS = 512
# Of distinct candidates, which take the retriever about fifteen times as much memory.
_BATCH_BYTES = 20 << 20
# Of targets, whose features travel in one message.
_BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class RerankStage:
    """Has the retriever rerank, a batch of targets at a time."""

    retriever: RetrieverGateway
    corpus: Corpus

    async def run(self, rankings: AsyncIterator[Ranking]) -> AsyncGenerator[Ranking, None]:
        async with aclosing(overlapped(self._rerank, _batches(rankings))) as batches:
            async for batch in batches:
                for ranking in batch:
                    yield ranking

    async def _rerank(self, batch: Sequence[Ranking]) -> list[Ranking]:
        shortlists = [[hit.id for hit in _shortlist(ranking)] for ranking in batch]
        asked = [ranking for ranking, ids in zip(batch, shortlists, strict=True) if ids]
        if not asked:
            return list(batch)
        wanted = {name for ids in shortlists for name in ids}
        extras = batch[0].extras
        request = RerankRequest(
            generation=self.corpus.generation,
            targets=Embeddings.concatenate([ranking.embedding for ranking in asked]),
            digests=[digest(ranking.text) for ranking in asked],
            shortlists=[ids for ids in shortlists if ids],
            extras=extras.take([n for n, one in enumerate(extras.documents) if one.id in wanted]),
        )
        answers = iter(await self.retriever.rerank(request))
        return [
            _reordered(ranking, next(answers)) if ids else ranking
            for ranking, ids in zip(batch, shortlists, strict=True)
        ]


def _shortlist(ranking: Ranking) -> Sequence[Hit]:
    return ranking.hits[: depth([hit.size_bytes for hit in ranking.hits])]


async def _batches(rankings: AsyncIterator[Ranking]) -> AsyncIterator[list[Ranking]]:
    batch = []
    sizes: dict[str, int] = {}
    characters = 0
    async for ranking in rankings:
        batch.append(ranking)
        sizes.update((hit.id, hit.size_bytes) for hit in _shortlist(ranking))
        characters += len(ranking.text)
        full = characters >= _BATCH_CHARACTERS or sum(sizes.values()) >= _BATCH_BYTES
        if full or len(batch) == _BATCH_TARGETS:
            yield batch
            batch = []
            sizes = {}
            characters = 0
    if batch:
        yield batch


def _reordered(ranking: Ranking, reranked: Reranked) -> Ranking:
    order, scores = reranked.merged(ranking.scores)
    probabilities = {}
    # Among chosen candidates the odds are others than in the whole corpus.
    if reranked.probabilities is not None and ranking.target.only is None:
        ids = (hit.id for hit in ranking.hits)
        probabilities = dict(zip(ids, reranked.probabilities.tolist(), strict=False))
    hits = [ranking.hits[place] for place in order.tolist()]
    return replace(ranking, hits=hits, scores=scores.tolist(), probabilities=probabilities)
