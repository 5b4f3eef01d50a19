"""Retrieves within one pool, with some of its own candidates as the targets."""

from collections.abc import Sequence
from dataclasses import dataclass

from das import Corpus, Retrieval
from das_orchestrator.corpora.recipes import check_recipe
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.tournament.probes import NEIGHBOURS, Neighbour
from das_serving.wire.messages import CandidateFilter, Hit, QueryRequest


@dataclass(frozen=True)
class PoolNeighbours:
    """Finds candidates' neighbours by style, whatever retrieved the pool: it needs no encoder."""

    embedder: EmbedderGateway
    retriever: RetrieverGateway
    corpus: Corpus

    async def find(
        self, pool: Sequence[Hit], texts: Sequence[str], targets: Sequence[int]
    ) -> list[list[Neighbour]]:
        """Return each target's neighbours within the pool.

        An extra candidate is not stored, so it has neighbours but is nobody's.
        """
        embedded = await self.embedder.embed([texts[target] for target in targets])
        check_recipe(self.corpus, embedded.recipe)
        filters = [
            CandidateFilter(only=[hit.id for hit in pool if hit.digest != pool[target].digest])
            for target in targets
        ]
        request = QueryRequest(
            generation=self.corpus.generation,
            targets=embedded.embeddings,
            filters=filters,
            limit=NEIGHBOURS,
            retrieval=Retrieval.STYLE,
        )
        places = {hit.id: place for place, hit in enumerate(pool)}
        return [
            [Neighbour(places[hit.id], hit.score) for hit in hits]
            for hits in await self.retriever.query(request)
        ]
