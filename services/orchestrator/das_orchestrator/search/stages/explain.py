"""Adds each match's opening, and the habits that it shares with the target."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import dataclass, replace

from das import Corpus, Document, Habit
from das_linking.explaining.explanation import EXPLAINED_FEATURES, HABITS
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.search.plan import Plan
from das_orchestrator.search.stages.base import Ranking
from das_orchestrator.search.texts import SearchTexts
from das_serving.wire.messages import ExplainRequest, LocateRequest

# The target is read once for each batch of matches, so a batch is long beside any target.
_BATCH_CHARACTERS = 8_000_000


@dataclass(frozen=True)
class ExplainStage:
    """Fetches a target's matches once, and explains them in batches."""

    embedder: EmbedderGateway
    retriever: RetrieverGateway
    texts: SearchTexts
    corpus: Corpus
    plan: Plan

    async def run(self, rankings: AsyncIterator[Ranking]) -> AsyncGenerator[Ranking, None]:
        async for ranking in rankings:
            yield await self._explain(ranking)

    async def _explain(self, ranking: Ranking) -> Ranking:
        options = self.plan.options
        excerpts: dict[str, str] = {}
        habits: dict[str, Sequence[Habit]] = {}
        batch: dict[str, str] = {}

        async def receive(documents: Sequence[Document]) -> None:
            for document in documents:
                excerpts[document.id] = document.text[: options.excerpt_characters]
                if options.explain:
                    batch[document.id] = document.text
            if sum(map(len, batch.values())) >= _BATCH_CHARACTERS:
                habits.update(await self._habits(ranking, batch))
                batch.clear()

        matches = [ranking.hits[place].id for place in ranking.best(self.plan.top_k)]
        await self.texts.visit(matches, receive)
        if batch:
            habits.update(await self._habits(ranking, batch))
        return replace(ranking, excerpts=excerpts, habits=habits)

    async def _habits(self, ranking: Ranking, matches: dict[str, str]) -> dict[str, list[Habit]]:
        texts = list(matches.values())
        contributions = await self.retriever.explain(
            ExplainRequest(self.corpus.generation, ranking.embedding, texts, EXPLAINED_FEATURES)
        )
        found = await self.embedder.locate(
            LocateRequest(ranking.text, texts, contributions, HABITS)
        )
        return dict(zip(matches, found, strict=True))
