"""A search from end to end: retrieve, judge, and dress the matches."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial

from das import NO_JUDGE, Corpus, Estimate, JudgeInfo, Match, Progress, SearchRequest, SearchResult
from das.limits import SHORT_TEXT_BYTES
from das_orchestrator.bench import Bench, Spending
from das_orchestrator.corpora import Corpora
from das_orchestrator.estimate import estimate_pool, price, total
from das_orchestrator.gateways import EmbedderGateway, JudgeGateway, RetrieverGateway
from das_orchestrator.judging import Judged, hear, planned_calls
from das_orchestrator.plan import Plan, check_request, make_plan
from das_orchestrator.retrieval import Finder, Retrieved
from das_orchestrator.sql.cache import Cache, NoCache
from das_serving.events import Emit
from das_serving.messages import digest
from das_serving.sampling import abridge

# No judge reads more of one text, and no call to a judge carries more in all.
_TEXT_CHARACTERS = 200_000
_CALL_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Searcher:
    corpora: Corpora
    embedder: EmbedderGateway
    retriever: RetrieverGateway
    judge: JudgeGateway | None
    cache: Cache

    async def judges(self) -> list[JudgeInfo]:
        return await self.judge.judges() if self.judge else []

    async def search(
        self,
        request: SearchRequest,
        emit: Emit[Progress | SearchResult],
        held: Corpus | None = None,
        spent: Spending | None = None,
    ) -> None:
        """`held` is a state of the corpus that the caller keeps from deletion, to search instead."""
        async with (
            self.prepared(request, held) as (corpus, plan, finder),
            aclosing(finder.retrieve()) as targets,
        ):
            bench = None
            if self.judge and plan.judge:
                cache = NoCache() if plan.options.no_cache else self.cache
                bench = Bench(self.judge, cache, plan.judge, plan.options, spent or Spending())
            meter = _Meter(len(request.targets), emit)
            async for target in targets:
                pool = target.hits[: plan.pool]
                await meter.start(planned_calls(plan, len(pool)))
                judged = Judged()
                if bench and planned_calls(plan, len(pool)):
                    shorten = partial(
                        abridge, characters=min(_TEXT_CHARACTERS, _CALL_CHARACTERS // len(pool))
                    )
                    texts = await finder.read([hit.id for hit in pool], shorten)
                    judged = await hear(
                        bench, plan, abridge(target.text, _TEXT_CHARACTERS), pool, texts, meter.call
                    )
                result = _result(target, judged, plan, corpus)
                await emit(await _dressed(result, target, finder, plan))

    async def estimate(self, request: SearchRequest) -> Estimate:
        async with self.prepared(request) as (_, plan, finder):
            pools = [
                (len(target.text.encode()), [hit.size_bytes for hit in target.hits[: plan.pool]])
                async for target in finder.retrieve()
            ]
        if plan.judge is None:
            return Estimate()
        estimate = total(
            [estimate_pool(plan.judge, plan.rules, *pool) for pool in pools], plan.judge
        )
        return replace(estimate, pool_size=max(len(sizes) for _, sizes in pools))

    @asynccontextmanager
    async def prepared(
        self, request: SearchRequest, held: Corpus | None = None
    ) -> AsyncIterator[tuple[Corpus, Plan, Finder]]:
        check_request(request)
        async with nullcontext(held) if held else self.corpora.pinned(request.corpus) as corpus:
            judges = [] if request.options.judge == NO_JUDGE else await self.judges()
            plan = make_plan(request, corpus, judges)
            yield corpus, plan, Finder(self.embedder, self.retriever, corpus, request, plan)


class _Meter:
    """Reports progress in the judge's calls, or in targets where it makes none."""

    def __init__(self, targets: int, emit: Emit[Progress]) -> None:
        self._targets = targets
        self._emit = emit
        self._started = self._calls = self._done = self._total = 0

    async def start(self, calls: int) -> None:
        # The targets still to come are taken to cost as much as this one.
        self._total = self._done + calls * (self._targets - self._started)
        self._started += 1
        self._calls = calls
        if self._total:
            await self._emit(Progress("judging", self._done, self._total))
        elif self._started % 16 == 1:
            await self._emit(Progress("retrieving", self._started, self._targets))

    async def call(self) -> None:
        self._done += 1
        if self._done % max(1, self._calls // 100) == 0 or self._done == self._total:
            await self._emit(Progress("judging", self._done, self._total))


def _result(target: Retrieved, judged: Judged, plan: Plan, corpus: Corpus) -> SearchResult:
    hits, heard = target.hits, len(judged.scores)
    # Those whom the judge never saw have no points, or just their retrieval score.
    scores = [*judged.scores, *(0.0 if heard and plan.rules else hit.score for hit in hits[heard:])]
    order = sorted(range(len(hits)), key=lambda place: -scores[place])[: plan.top_k]
    own_digest = digest(target.text)
    matches = [
        Match(
            id=hits[place].id,
            rank=rank,
            score=round(scores[place], 5),
            retrieval_rank=place + 1,
            retrieval_score=hits[place].score,
            judge_score=judged.judge_scores[place] if place < heard else None,
            duplicate=hits[place].copies > 1 or hits[place].digest == own_digest,
            short=hits[place].short,
        )
        for rank, place in enumerate(order, start=1)
    ]
    return SearchResult(
        target=target.name,
        matches=matches,
        judge=plan.judge.name if plan.judge else NO_JUDGE,
        judge_model=", ".join(judged.models),
        warnings=_warnings(target, judged, plan),
        pool=[hit.id for hit in hits] if plan.options.trace else (),
        rounds=judged.rounds if plan.options.trace else (),
        generation=corpus.generation,
        pool_size=min(plan.pool, len(hits)),
        cost=price(plan.judge, judged.tally.input_tokens, judged.tally.output_tokens),
        **asdict(judged.tally),
    )


def _warnings(target: Retrieved, judged: Judged, plan: Plan) -> list[str]:
    warnings = list(judged.warnings)
    if len(target.text.encode()) < SHORT_TEXT_BYTES:
        warnings.append("The target is very short, so even a high score says little.")
    if plan.judge is None and not plan.options.judge:
        warnings.append("No judge is set up, so this is retrieval alone.")
    return warnings


async def _dressed(
    result: SearchResult, target: Retrieved, finder: Finder, plan: Plan
) -> SearchResult:
    matches = result.matches
    if length := plan.options.excerpt_characters:
        excerpts = await finder.read([match.id for match in matches], lambda text: text[:length])
        matches = [
            replace(match, excerpt=text) for match, text in zip(matches, excerpts, strict=True)
        ]
    if plan.options.explain:
        matches = [
            replace(match, habits=await finder.habits(target, match.id)) for match in matches
        ]
    return replace(result, matches=matches)
