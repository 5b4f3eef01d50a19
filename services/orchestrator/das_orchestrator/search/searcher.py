"""Runs a search from end to end, as a list of stages."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace

from das import NO_JUDGE, Corpus, Estimate, JudgeInfo, Progress, SearchRequest, SearchResult
from das_orchestrator.corpora.names import Corpora
from das_orchestrator.gateways import EmbedderGateway, JudgeGateway, RetrieverGateway
from das_orchestrator.search.estimate import estimate_pool, total
from das_orchestrator.search.judge_session import JudgeSession, PaidCalls
from das_orchestrator.search.plan import Plan, check_request, make_plan
from das_orchestrator.search.pool_neighbours import PoolNeighbours
from das_orchestrator.search.progress import SearchProgress
from das_orchestrator.search.results import to_result
from das_orchestrator.search.stages.base import Stage, run_stages
from das_orchestrator.search.stages.explain import ExplainStage
from das_orchestrator.search.stages.judge import JudgeStage
from das_orchestrator.search.stages.rerank import RerankStage
from das_orchestrator.search.stages.retrieve import RetrieveStage
from das_orchestrator.search.stages.trim import TrimStage
from das_orchestrator.search.texts import SearchTexts
from das_orchestrator.sql.cache import Cache, NoCache
from das_orchestrator.sql.spending import Spending
from das_serving.server.events import Emit


@dataclass(frozen=True)
class PreparedSearch:
    """Holds a checked request, with the one state of the corpus that it will see."""

    request: SearchRequest
    corpus: Corpus
    plan: Plan
    texts: SearchTexts


@dataclass(frozen=True)
class Searcher:
    """Runs searches on the other three services."""

    corpora: Corpora
    embedder: EmbedderGateway
    retriever: RetrieverGateway
    judge: JudgeGateway | None
    cache: Cache
    spending: Spending

    async def judges(self) -> list[JudgeInfo]:
        return await self.judge.judges() if self.judge else []

    async def search(
        self,
        request: SearchRequest,
        emit: Emit[Progress | SearchResult],
        held: Corpus | None = None,
        paid: PaidCalls | None = None,
    ) -> None:
        """Run a search, and emit its progress and results.

        `held` is a state of the corpus that the caller keeps from deletion, to search instead.
        """
        progress = SearchProgress(len(request.targets), emit)
        async with self.prepared(request, held) as search:
            stages = self._stages(search, progress, paid or PaidCalls())
            async with aclosing(run_stages(search.texts.targets(), stages)) as rankings:
                async for ranking in rankings:
                    await progress.count_target()
                    await emit(to_result(ranking, search.plan, search.corpus))

    async def estimate(self, request: SearchRequest) -> Estimate:
        async with self.prepared(request) as search:
            plan = search.plan
            pools = []
            retrieved = run_stages(search.texts.targets(), self._retrieval(search))
            async with aclosing(retrieved) as rankings:
                async for ranking in rankings:
                    pool_bytes = [hit.size_bytes for hit in ranking.hits[: plan.pool]]
                    pools.append((len(ranking.text.encode()), pool_bytes))
        if plan.judge is None:
            return Estimate()
        estimates = [estimate_pool(plan.judge, plan.rules, *pool) for pool in pools]
        return replace(total(estimates, plan.judge), pool_size=max(len(pool) for _, pool in pools))

    @asynccontextmanager
    async def prepared(
        self, request: SearchRequest, held: Corpus | None = None
    ) -> AsyncIterator[PreparedSearch]:
        check_request(request)
        async with nullcontext(held) if held else self.corpora.pinned(request.corpus) as corpus:
            judges = [] if request.options.judge == NO_JUDGE else await self.judges()
            plan = make_plan(request, corpus, judges)
            texts = SearchTexts(self.retriever, corpus, request)
            yield PreparedSearch(request, corpus, plan, texts)

    def _stages(
        self, search: PreparedSearch, progress: SearchProgress, paid: PaidCalls
    ) -> list[Stage]:
        plan = search.plan
        options = plan.options
        stages = self._retrieval(search)
        if self.judge and plan.judge:
            cache = NoCache() if options.no_cache else self.cache
            session = JudgeSession(self.judge, cache, self.spending, plan.judge, options, paid)
            neighbours = PoolNeighbours(self.embedder, self.retriever, search.corpus)
            stages.append(JudgeStage(session, search.texts, plan, progress, neighbours))
        if options.explain or options.excerpt_characters:
            stages.append(
                ExplainStage(self.embedder, self.retriever, search.texts, search.corpus, plan)
            )
        return stages

    def _retrieval(self, search: PreparedSearch) -> list[Stage]:
        """Return the stages that cost no judge call."""
        extras = search.request.extra_candidates
        stages: list[Stage] = [
            RetrieveStage(self.embedder, self.retriever, search.corpus, search.plan, extras)
        ]
        if search.plan.reranks:
            stages.append(RerankStage(self.retriever, search.corpus))
        return [*stages, TrimStage(search.plan)]
