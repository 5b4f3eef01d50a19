"""Lets owners and admins submit, follow and end jobs."""

import asyncio
import re
from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace

from das import NO_JUDGE, Job, SearchRequest, SearchResult
from das.errors import Cancelled, InvalidInput, NotFound, SetupError, Unavailable
from das_orchestrator.jobs.workers import Workers
from das_orchestrator.search.searcher import Searcher
from das_orchestrator.sql.job_table import JobTable
from das_serving.auth.access import Action, Caller
from das_serving.fairness.processor import give_way
from das_serving.server.logs import log

_WATCH_SECONDS = 0.25


@dataclass(frozen=True)
class Jobs:
    """Does what a caller asks of jobs. Only its owner reads a job's results, or deletes it."""

    table: JobTable
    searcher: Searcher
    workers: Workers
    lifetime_seconds: float

    async def submit(
        self, owner: Caller, request: SearchRequest, key: str, keep_seconds: float | None
    ) -> Job:
        if len(key) > 128 or not key.isprintable():
            raise InvalidInput("An idempotency key is up to 128 printable characters.")
        if keep_seconds is not None and not keep_seconds > 0:
            raise InvalidInput("The time to keep a job must be above zero.")
        seconds = min(keep_seconds or self.lifetime_seconds, self.lifetime_seconds)
        # What is wrong with a search is refused now, and not hours later.
        async with self.searcher.prepared(request) as search:
            await search.texts.check_ids()
            plan = search.plan
            # By name, since the default may be another by the time that it runs.
            named = replace(request.options, judge=plan.judge.name if plan.judge else NO_JUDGE)
            fingerprint = plan.judge.fingerprint if plan.judge else ""
            job = await self.table.add(
                owner, key, replace(request, options=named), search.corpus, fingerprint, seconds
            )
        self.workers.wake(job.id)
        return job

    async def get_visible(self, caller: Caller, job: str) -> Job:
        """Return the caller's own job, or for an admin anyone's."""
        return await self.get(None if caller.may(Action.ADMIN) else caller.name, job)

    async def get(self, owner: str | None, job: str) -> Job:
        found = await self.table.of_owner(owner, job) if re.fullmatch("[0-9a-f]{32}", job) else []
        if not found:
            raise NotFound(
                "You have no job with that id. It may have expired. See `das jobs list`."
            )
        return found[0]

    async def watch(
        self, owner: str, name: str, skip: int, *, wait: bool
    ) -> AsyncGenerator[Job | SearchResult, None]:
        if wait and not (await self.get(owner, name)).state.ended:
            await self._check_judge(name)
            self.workers.wake(name)
        shown = None
        while True:
            job = await self.get(owner, name)
            while skip < job.results and (results := await self.table.results(name, skip)):
                skip += len(results)
                for result in results:
                    yield result
                shown = None
            if job != shown:
                yield (shown := job)
            if job.state.ended or not wait:
                return
            if self.workers.stopping:
                raise Unavailable("This orchestrator is shutting down. Watch the job again.")
            await asyncio.sleep(_WATCH_SECONDS)
            await give_way()

    async def cancel(self, caller: Caller, job: str) -> Job:
        owner = (await self.get_visible(caller, job)).owner
        by_whom = "" if owner == caller.name else f" by the admin {caller.name}"
        await self.table.cancel(job, Cancelled(f"The job was cancelled{by_whom}."))
        log.info("job cancelled", job=job, owner=owner, caller=caller.name)
        return await self.get(owner, job)

    async def delete(self, owner: str, job: str) -> None:
        await self.get(owner, job)
        await self.table.delete(job)

    async def _check_judge(self, job: str) -> None:
        """Refuse a job that was submitted with another judge.

        A command's own services have whichever judge its options describe.
        """
        _, fingerprint = await self.table.needs(job)
        if (
            fingerprint
            and not self.workers.standing
            and fingerprint not in [judge.fingerprint for judge in await self.searcher.judges()]
        ):
            raise SetupError(
                "This job was submitted with another judge. Give the same judge options again."
            )
