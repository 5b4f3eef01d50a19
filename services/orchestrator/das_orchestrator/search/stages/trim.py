"""Ends retrieval: keeps as many candidates as the search needs, among those that score enough."""

from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, replace

from das_orchestrator.search.plan import Plan
from das_orchestrator.search.stages.base import Ranking


@dataclass(frozen=True)
class TrimStage:
    """Cuts each ranking short. A minimum applies to the first stage's score, as an audit measured it."""

    plan: Plan

    async def run(self, rankings: AsyncIterator[Ranking]) -> AsyncGenerator[Ranking, None]:
        least = self.plan.options.min_score
        async for ranking in rankings:
            enough = [
                n for n, hit in enumerate(ranking.hits) if least is None or hit.score >= least
            ]
            kept = enough[: self.plan.kept]
            hits = [ranking.hits[place] for place in kept]
            yield replace(ranking, hits=hits, scores=[ranking.scores[place] for place in kept])
