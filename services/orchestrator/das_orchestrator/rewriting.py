"""Has a judge rewrite passages, paying for none twice. A call is one passage."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from das import Estimate, JudgeInfo, Rewrite, RewriteRequest, SearchOptions
from das.errors import InvalidInput, JudgeFailed
from das.judges import pick_rewriting_judge
from das.limits import MAX_PASSAGE_BYTES, MAX_PASSAGES, check_range
from das_orchestrator.gateways import JudgeGateway
from das_orchestrator.search.estimate import estimate_rewrite, price, total
from das_orchestrator.search.judge_session import JudgeSession, PaidCalls
from das_orchestrator.search.judging import MAX_FAILED_SHARE
from das_orchestrator.sql.cache import Cache, NoCache
from das_orchestrator.sql.sealing import name_of, seal, unseal
from das_orchestrator.sql.spending import Spending
from das_serving.server.events import Emit
from das_serving.wire.messages import JudgeRewriteRequest

# So many failures of the endpoint may be bad luck, however few the passages are.
_FEW_FAILURES = 3


@dataclass(frozen=True)
class Rewriter:
    """Runs requests to rewrite on the judge service."""

    gateway: JudgeGateway | None
    cache: Cache
    spending: Spending

    async def rewrite(self, request: RewriteRequest, emit: Emit[Rewrite]) -> None:
        """Emit an answer for each passage, as soon as it is ready."""
        judge = await self._judge_for(request)
        assert self.gateway
        cache = NoCache() if request.no_cache else self.cache
        options = SearchOptions(max_calls=request.max_calls, no_cache=request.no_cache)
        session = JudgeSession(self.gateway, cache, self.spending, judge, options, PaidCalls())
        async with session.refunding():
            await _Rewriting(session, request.passages, emit).run()

    async def estimate(self, request: RewriteRequest) -> Estimate:
        judge = await self._judge_for(request)
        sizes = [len(passage.encode()) for passage in set(request.passages)]
        return total([estimate_rewrite(judge, size) for size in sizes], judge)

    async def _judge_for(self, request: RewriteRequest) -> JudgeInfo:
        check_range("The number of passages", len(request.passages), 0, MAX_PASSAGES)
        check_range("The limit on calls", request.max_calls or 0, 0, 10**9)
        for passage in request.passages:
            if not passage.strip():
                raise InvalidInput("A passage is empty.")
            check_range("A passage's bytes", len(passage.encode()), 1, MAX_PASSAGE_BYTES)
        judges = await self.gateway.judges() if self.gateway else []
        return pick_rewriting_judge(request.judge, judges)


class _Rewriting:
    """The work on one request."""

    def __init__(self, session: JudgeSession, passages: Sequence[str], emit: Emit[Rewrite]) -> None:
        self._session = session
        self._emit = emit
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, passage in enumerate(passages):
            self._positions[passage].append(position)
        self._failures: Counter[str] = Counter()
        self._is_cut_short = False

    async def run(self) -> None:
        known = await self._recall(list(self._positions))
        await self._send(known)
        # A local model wastes least on a batch of equal lengths.
        unknown = sorted((one for one in self._positions if one not in known), key=len)
        size = self._session.judge.rewrite_batch
        async with asyncio.TaskGroup() as tasks:
            for start in range(0, len(unknown), size):
                await self._session.in_flight.acquire()
                if self._is_cut_short:
                    break
                task = tasks.create_task(self._answer(unknown[start : start + size]))
                task.add_done_callback(lambda _: self._session.in_flight.release())
        if self._is_cut_short:
            raise await self._session.limit_reached()

    async def _answer(self, batch: Sequence[str]) -> None:
        session = self._session
        async with AsyncExitStack() as turns:
            # All take their turns in one order, so that no two requests wait for each other.
            for key in sorted(session.key(*self._question(passage)) for passage in batch):
                await turns.enter_async_context(session.cache.turn(key))
            answers = await self._recall(batch)
            answers |= await self._ask([passage for passage in batch if passage not in answers])
        await self._send(answers)
        self._check_failures()

    async def _ask(self, passages: Sequence[str]) -> dict[str, Rewrite]:
        """Pay for as many of the passages as the limits allow, and cache their answers."""
        session = self._session
        async with session.paying(len(passages)) as allowed:
            self._is_cut_short |= allowed < len(passages)
            if not allowed:
                return {}
            request = JudgeRewriteRequest(session.judge.name, passages[:allowed])
            answers = dict(
                zip(request.passages, await session.gateway.rewrite(request), strict=True)
            )
            session.unanswered -= allowed
            self._failures.update(one.failure for one in answers.values() if one.transient)
            await asyncio.gather(
                *(
                    session.remember_verdict(
                        self._question(passage),
                        {
                            "sealed": seal(one.text, passage),
                            "failure": one.failure,
                            "model": one.model,
                        },
                    )
                    for passage, one in answers.items()
                    # An answer that names no model was given without a call.
                    if one.model and not one.transient
                )
            )
        return {
            passage: Rewrite(
                text=one.text,
                failure=one.failure,
                model=one.model,
                input_tokens=one.input_tokens,
                output_tokens=one.output_tokens,
                cost=price(session.judge, one.input_tokens, one.output_tokens),
            )
            for passage, one in answers.items()
        }

    async def _recall(self, passages: Sequence[str]) -> dict[str, Rewrite]:
        found = await asyncio.gather(
            *(self._session.recall_verdict(self._question(passage)) for passage in passages)
        )
        return {
            passage: Rewrite(
                text=unseal(known["sealed"], passage),
                failure=known["failure"],
                model=known["model"],
                cached=True,
            )
            for passage, known in zip(passages, found, strict=True)
            if known
        }

    async def _send(self, answers: dict[str, Rewrite]) -> None:
        for passage, answer in answers.items():
            first, *copies = self._positions[passage]
            await self._emit(replace(answer, position=first))
            free = replace(answer, cached=True, input_tokens=0, output_tokens=0, cost=None)
            for position in copies:
                await self._emit(replace(free, position=position))

    def _question(self, passage: str) -> tuple[str, ...]:
        return "rewrite", self._session.judge.rewrite_fingerprint, name_of(passage)

    def _check_failures(self) -> None:
        """Stop at an outage, which would otherwise pass for passages that cannot be rewritten."""
        failed = self._failures.total()
        if failed > max(MAX_FAILED_SHARE * len(self._positions), _FEW_FAILURES):
            ((reason, _),) = self._failures.most_common(1)
            raise JudgeFailed(
                f"The judge gave no answer for {failed:,} of {len(self._positions):,} passages, most "
                f"often because {reason}. That is over {MAX_FAILED_SHARE:.0%}, so the rewriting stopped."
            )
