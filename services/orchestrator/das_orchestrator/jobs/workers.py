"""Runs jobs. Taking over a dead replica's job is just running it again: its verdicts are cached."""

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

import structlog

from das import Progress, SearchResult
from das.errors import (
    DasError,
    DeadlineExceeded,
    Overloaded,
    PermissionDenied,
    Unauthenticated,
    Unavailable,
)
from das_orchestrator.permissions import require_search
from das_orchestrator.search.judge_session import PaidCalls
from das_orchestrator.search.searcher import Searcher
from das_orchestrator.sql.job_table import Claim, JobTable
from das_serving.auth.access import Caller, Gate
from das_serving.auth.permits import Permit
from das_serving.server.context import Call, current_call
from das_serving.server.interceptor import to_safe_error
from das_serving.server.logs import log

# A job that keeps killing its replica must end.
MAX_ATTEMPTS = 5
_POLL_SECONDS = 1.0


class Workers:
    """Takes jobs from the table and runs them."""

    def __init__(
        self,
        table: JobTable,
        searcher: Searcher,
        gate: Gate | None,
        count: int,
        lease_seconds: float,
        *,
        standing: bool,
    ) -> None:
        """Set up `count` workers. `gate` has the clients' tokens, if there are any.

        Workers that are not `standing` serve one command, and run only the jobs that it names.
        """
        self.standing = standing
        self._named: list[str] = []
        self._table = table
        self._searcher = searcher
        self._gate = gate
        self._count = count
        #: By owner, how many jobs run here.
        self._running: Counter[str] = Counter()
        self._claiming = asyncio.Lock()
        self._lease_seconds = lease_seconds
        self._tasks: list[asyncio.Task[None]] = []
        self._news = asyncio.Event()
        self.stopping = False

    def wake(self, job: str = "") -> None:
        if not self.standing:
            self._named.append(job)
        if not (self._tasks or self.stopping):
            self._tasks = [asyncio.create_task(self._work()) for _ in range(self._count)]
        self._news.set()

    async def stop(self) -> None:
        """Hand running jobs back, so that another replica need not wait for their leases."""
        if not self.stopping:
            self.stopping = True
            for task in self._tasks:
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _work(self) -> None:
        while True:
            self._news.clear()
            try:
                if claim := await self._claim():
                    try:
                        await self._hold(claim)
                    finally:
                        self._running[claim.owner] -= 1
                    continue
            except Exception as error:
                log.warning("job worker paused", status=to_safe_error(error).status)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._news.wait()

    async def _claim(self) -> Claim | None:
        async with self._claiming:
            running = +self._running
            # A job can take hours, so the last free worker is kept for a token that has none running.
            is_kept = self._gate is not None and running.total() == self._count - 1
            among = None if self.standing else list(self._named)
            claim = await self._table.claim(
                self._lease_seconds, among, running, passed_over=list(running) if is_kept else []
            )
            if claim:
                self._running[claim.owner] += 1
            return claim

    def _permit(self, claim: Claim) -> Permit:
        owner = Caller.unrestricted(claim.owner)
        # A colon is in no token's name: such a job was submitted while the server had no tokens.
        if self._gate is None or ":" in claim.owner:
            return Permit(owner)
        return Permit(
            owner, partial(self._gate.look_up, claim.owner, claim.token_hash, claim.created)
        )

    async def _hold(self, claim: Claim) -> None:
        """Renew the lease for as long as the search runs, and stop the search if the lease is lost."""
        current_call.set(Call(claim.job, permit=self._permit(claim), party=claim.owner))
        structlog.contextvars.bind_contextvars(request_id=claim.job)
        if claim.attempts > MAX_ATTEMPTS:
            await self._table.end(
                claim, DasError(f"The job's replica died {MAX_ATTEMPTS} times in a row.")
            )
            return
        attempt = _Attempt(self._table, claim)
        search = asyncio.create_task(attempt.run(self._searcher))
        try:
            while not search.done():
                await asyncio.wait([search], timeout=min(_POLL_SECONDS, self._lease_seconds / 3))
                if not await self._table.renew(
                    claim, self._lease_seconds, attempt.progress, attempt.paid.calls
                ):
                    return
        except asyncio.CancelledError:
            await self._table.hand_back(claim, attempt.paid.calls)
            raise
        finally:
            search.cancel()
            await asyncio.gather(search, return_exceptions=True)
        failure = search.exception()
        error = to_safe_error(failure) if failure else None
        if self.standing and isinstance(error, Unavailable | Overloaded | DeadlineExceeded):
            # A large model can take many minutes to come back, so the job waits until it expires.
            await self._table.hand_back(claim, attempt.paid.calls, self._lease_seconds)
        elif isinstance(error, Unauthenticated | PermissionDenied):
            await self._table.cancel(claim.job, error)
        else:
            await self._table.end(claim, error)
        log.info("job attempt", status=error.status if error else "OK")


class _Attempt:
    def __init__(self, table: JobTable, claim: Claim) -> None:
        self._table = table
        self._claim = claim
        self._results = claim.results
        self.paid = PaidCalls(claim.calls)
        self.progress = Progress("starting", 0)

    async def run(self, searcher: Searcher) -> None:
        request = self._claim.request
        permit = current_call.get().permit
        await permit.confirm()
        require_search(request)
        if rest := request.targets[self._results :]:
            async with permit.enforced():
                await searcher.search(
                    replace(request, targets=rest), self._emit, self._claim.corpus, self.paid
                )

    async def _emit(self, event: Progress | SearchResult) -> None:
        if isinstance(event, Progress):
            self.progress = event
        else:
            await self._table.record(self._claim, self._results, event)
            self._results += 1
