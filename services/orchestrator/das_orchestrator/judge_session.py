"""One judge as one search uses it: its cache, its budget of calls, and the model behind it."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from das import JudgeInfo, SearchOptions
from das.errors import CallLimitReached
from das_orchestrator.gateways import JudgeGateway
from das_orchestrator.sql.cache import Cache

T = TypeVar("T")


@dataclass
class PaidCalls:
    """The calls paid for. A job carries it from one attempt to the next."""

    calls: int = 0


class JudgeSession:
    """What all the targets of one search share when they call its judge."""

    def __init__(
        self,
        gateway: JudgeGateway,
        cache: Cache,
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
        #: The model that the judge named last. Only its verdicts are taken from the cache.
        self.model = judge.model
        #: Every model whose verdicts this search has used.
        self.models: set[str] = set()
        self._paid = paid
        self._paying: set[asyncio.Future[object]] = set()

    def key(self, *parts: object) -> str:
        return hashlib.sha256(json.dumps([self.judge.fingerprint, *parts]).encode()).hexdigest()

    async def recall_model(self) -> None:
        """An endpoint can put another model behind one name, and only its replies tell."""
        for known in (await self.cache.get([self.key("model")])).values():
            self.model = known["model"]

    def allow(self, calls: int) -> int:
        """Spend up to this many calls of the budget, and say how many."""
        limit = self.options.max_calls
        allowed = calls if limit is None else min(calls, max(limit - self._paid.calls, 0))
        self._paid.calls += allowed
        return allowed

    async def paying(self, call: Awaitable[T]) -> T:
        done: asyncio.Future[object] = asyncio.Future()
        self._paying.add(done)
        try:
            return await call
        finally:
            self._paying.remove(done)
            done.set_result(None)

    async def limit_reached(self) -> CallLimitReached:
        """Waits for the calls under way: they are paid for, and must reach the cache."""
        if self._paying:
            await asyncio.wait(self._paying)
        return CallLimitReached.after(self._paid.calls, cached=not self.options.no_cache)
