"""The last stage: each match's opening, and the habits that it shares with the target."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import dataclass, replace

from das import Corpus, Document, Habit
from das_linking.explaining.explanation import EXPLAINED_FEATURES, HABITS
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.search.plan import Plan
from das_orchestrator.search.stages.base import Ranking
from das_orchestrator.search.texts import SearchTexts
from das_serving.wire.messages import Entries, ExplainRequest, LocateRequest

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
        waiting: dict[str, Document] = {}

        async def explain_waiting() -> None:
            if waiting:
                found = await self._habits(ranking, list(waiting.values()))
                habits.update(zip(waiting, found, strict=True))
                waiting.clear()

        async def see(documents: Sequence[Document]) -> None:
            for document in documents:
                excerpts[document.id] = document.text[: options.excerpt_characters]
                if options.explain:
                    waiting[document.id] = document
            if sum(len(document.text) for document in waiting.values()) >= _BATCH_CHARACTERS:
                await explain_waiting()

        matches = [ranking.hits[place].id for place in ranking.best(self.plan.top_k)]
        await self.texts.visit(matches, see)
        await explain_waiting()
        return replace(ranking, excerpts=excerpts, habits=habits)

    async def _habits(self, ranking: Ranking, matches: Sequence[Document]) -> list[list[Habit]]:
        texts = [match.text for match in matches]
        candidates = Entries(matches, (await self.embedder.embed(texts)).embeddings)
        contributions = await self.retriever.explain(
            ExplainRequest(
                self.corpus.generation, ranking.embedding, candidates, EXPLAINED_FEATURES
            )
        )
        return await self.embedder.locate(LocateRequest(ranking.text, texts, contributions, HABITS))
