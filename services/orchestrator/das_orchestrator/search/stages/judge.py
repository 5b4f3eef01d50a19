"""Has a language model order each target's pool."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from das import Document
from das_orchestrator.search.judge_session import JudgeSession
from das_orchestrator.search.judging import Pool, judge_pool, planned_calls
from das_orchestrator.search.plan import Plan
from das_orchestrator.search.pool_neighbours import PoolNeighbours
from das_orchestrator.search.progress import SearchProgress
from das_orchestrator.search.stages.base import Ranking
from das_orchestrator.search.texts import SearchTexts
from das_serving.sampling import abridge
from das_serving.wire.messages import Hit

# No judge reads more of one text, and no call to a judge carries more in all.
_TEXT_CHARACTERS = 200_000
_CALL_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class JudgeStage:
    """Has the pools judged, one target after another."""

    session: JudgeSession
    texts: SearchTexts
    plan: Plan
    progress: SearchProgress
    neighbours: PoolNeighbours

    async def run(self, rankings: AsyncIterator[Ranking]) -> AsyncGenerator[Ranking, None]:
        async for ranking in rankings:
            yield await self._judge(ranking)

    async def _judge(self, ranking: Ranking) -> Ranking:
        hits = ranking.hits[: self.plan.pool]
        calls = planned_calls(self.plan, len(hits))
        await self.progress.start_judging(calls)
        if not calls:
            return ranking
        target = abridge(ranking.text, _TEXT_CHARACTERS)
        texts = await self._read(hits)
        pool = Pool(texts, ranking.scores[: len(hits)], partial(self.neighbours.find, hits, texts))
        async with self.session.refunding():
            judged = await judge_pool(
                self.session, self.plan, target, pool, self.progress.count_call
            )
        await self.progress.finish_judging()
        # Beyond the pool, a candidate has no points in a tournament, or else its retrieval score.
        beyond = ranking.scores[len(hits) :]
        if judged.rounds:
            beyond = [0.0] * len(beyond)
        return replace(ranking, judged=judged, scores=[*judged.scores, *beyond])

    async def _read(self, pool: Sequence[Hit]) -> list[str]:
        """Fetch the pool's texts.

        Each is shortened as it comes, since the whole texts might not fit in memory.
        """
        characters = min(_TEXT_CHARACTERS, _CALL_CHARACTERS // len(pool))
        shortened = {}

        async def keep(documents: Sequence[Document]) -> None:
            for document in documents:
                shortened[document.id] = abridge(document.text, characters)

        await self.texts.visit([hit.id for hit in pool], keep)
        return [shortened[hit.id] for hit in pool]
