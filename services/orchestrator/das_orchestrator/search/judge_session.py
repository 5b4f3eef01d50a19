"""Tracks one search's use of a judge: its cache, its limits on calls, and the model behind it."""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from das import JudgeInfo, SearchOptions
from das.errors import BudgetSpent, CallLimitReached, DasError, Overloaded, SetupError, Unavailable
from das_orchestrator.gateways import JudgeGateway
from das_orchestrator.sql.cache import Cache, Value
from das_orchestrator.sql.spending import Spending
from das_orchestrator.uninterrupted import uninterrupted
from das_serving.server.context import current_call
from das_serving.server.interceptor import first_cause


@dataclass
class PaidCalls:
    """Counts the calls paid for. A job carries it from one attempt to the next."""

    calls: int = 0


class JudgeSession:
    """Holds what all the targets of one search share when they call its judge."""

    def __init__(
        self,
        gateway: JudgeGateway,
        cache: Cache,
        spending: Spending,
        judge: JudgeInfo,
        options: SearchOptions,
        paid: PaidCalls,
    ) -> None:
        self.gateway = gateway
        self.cache = cache
        self.judge = judge
        self.options = options
        # Enough to keep several replicas busy, and few enough that none waits past its deadline.
        self.in_flight = asyncio.Semaphore(max(8, 4 * judge.concurrency))
        #: Every model whose verdicts this search has used.
        self.models: set[str] = set()
        #: How many of the calls that it was allowed have had no answer yet.
        self.unanswered = 0
        self._model = judge.model
        self._permit = current_call.get().permit
        self._spending = spending
        self._paid = paid
        self._paying: set[asyncio.Future[object]] = set()
        self._is_over_budget = False

    def key(self, *parts: object) -> str:
        return hashlib.sha256(json.dumps([self.judge.fingerprint, *parts]).encode()).hexdigest()

    async def recall_verdict(self, question: Sequence[object]) -> Value | None:
        """Look up a verdict in the cache.

        An endpoint can put another model behind one name, so only the latest one's verdicts count.
        """
        model = self._model
        key = self.key("rank", model, question)
        known = await self.cache.get([key, self.key("model")])
        latest = known.get(self.key("model"), {"model": model})["model"]
        if latest != model:
            self._model = latest
            key = self.key("rank", latest, question)
            known = await self.cache.get([key])
        return known.get(key)

    async def remember_verdict(self, question: Sequence[object], answer: Value) -> None:
        model = answer["model"]
        await self.cache.put(
            {self.key("rank", model, question): answer, self.key("model"): {"model": model}}
        )

    @asynccontextmanager
    async def paying(self, calls: int) -> AsyncIterator[int]:
        """Yield how many of these calls the block may make. If fewer, raise `limit_reached` after it."""
        done: asyncio.Future[object] = asyncio.Future()
        self._paying.add(done)
        try:
            yield await self._allow(calls)
        finally:
            self._paying.remove(done)
            done.set_result(None)

    async def limit_reached(self) -> DasError:
        """Return the error for a spent limit, once the calls under way have ended.

        They are paid for, and must reach the cache.
        """
        if self._paying:
            await asyncio.wait(self._paying)
        cached = not self.options.no_cache
        if not self._is_over_budget:
            return CallLimitReached.after(self._paid.calls, cached=cached)
        caller = self._permit.caller
        kept = " The answers so far are cached, so it then goes on from there." if cached else ""
        return BudgetSpent(
            f"The token {caller.name} has spent its daily budget of {caller.daily_judge_calls or 0:,} "
            f"judge calls. Run it again after midnight UTC, or ask the operator for more.{kept} "
            "A search with --judge none needs no budget."
        )

    @asynccontextmanager
    async def refunding(self) -> AsyncIterator[None]:
        """Refund the block's calls if the judge cannot serve.

        Otherwise an outage would use up a job's budget.
        """
        try:
            yield
        except Exception as error:
            if isinstance(first_cause(error), Unavailable | Overloaded | SetupError):
                await self._refund()
            raise

    async def _allow(self, calls: int) -> int:
        await self._permit.confirm()
        caller = self._permit.caller
        limit = self.options.max_calls
        wanted = calls if limit is None else min(calls, max(limit - self._paid.calls, 0))
        # Counted at once, since other groups ask while the database answers.
        self._paid.calls += wanted
        if wanted and caller.daily_judge_calls is not None:
            return await uninterrupted(self._charge(caller.name, wanted, caller.daily_judge_calls))
        self.unanswered += wanted
        return wanted

    async def _charge(self, caller: str, wanted: int, budget: int) -> int:
        allowed = await self._spending.spend(caller, wanted, budget)
        self._paid.calls -= wanted - allowed
        self._is_over_budget |= allowed < wanted
        self.unanswered += allowed
        return allowed

    async def _refund(self) -> None:
        caller = self._permit.caller
        if self.unanswered and caller.daily_judge_calls is not None:
            await self._spending.refund(caller.name, self.unanswered)
