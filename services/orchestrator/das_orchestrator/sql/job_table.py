"""Stores jobs as rows, with the leases by which replicas share them."""

import hashlib
import time
import uuid
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from das import Corpus, Job, JobState, Progress, SearchRequest, SearchResult
from das.errors import AlreadyExists, Conflict, DasError, Overloaded
from das.transport.conversion import decode, encode
from das.v1 import orchestrator_pb2 as pb
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import FINISHED, UNENDED, generations, job_results, jobs
from das_serving.auth.access import Caller, Token
from das_serving.wire.contents import read_contents

MAX_UNENDED_JOBS = 200
_RESULTS_PER_QUERY = 100
_DESCRIPTION = [column for column in jobs.c if column.name not in ("request", "contents")]


@dataclass(frozen=True)
class Claim:
    """Describes a job that this replica holds the lease on."""

    job: str
    lease: str
    owner: str
    token_hash: str
    request: SearchRequest
    corpus: Corpus
    created: float
    results: int
    calls: int
    #: How often the job was started without ending or being handed back, this time included.
    attempts: int


class JobTable:
    """Keeps the jobs and their results in the database."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self,
        caller: Caller,
        key: str,
        request: SearchRequest,
        corpus: Corpus,
        judge_fingerprint: str,
        seconds: float,
    ) -> Job:
        data = encode(request, pb.SearchRequest).SerializeToString(deterministic=True)
        owner = caller.name
        name = uuid.uuid4().hex
        now = time.time()
        request_hash = hashlib.sha256(data).hexdigest()
        same_key = sa.and_(jobs.c.owner == owner, jobs.c.key == (key or name))
        row = {
            "id": name,
            "owner": owner,
            "token_hash": caller.sha256 if isinstance(caller, Token) else "",
            "key": key or name,
            "request_hash": request_hash,
            "request": data,
            "corpus": corpus.name,
            "generation": corpus.generation,
            "contents": asdict(corpus.contents),
            "quotes": request.options.explain or request.options.excerpt_characters > 0,
            "judge_fingerprint": judge_fingerprint,
            "state": JobState.QUEUED.value,
            "targets": len(request.targets),
            "progress": asdict(Progress("waiting", 0)),
            "created": now,
            "expires": now + seconds,
        }

        def transaction(connection: sa.Connection) -> sa.Row[Any]:
            _check_searchable(connection, corpus)
            connection.execute(jobs.delete().where(same_key, jobs.c.expires <= now))
            if not connection.scalar(sa.select(jobs.c.id).where(same_key)):
                waiting = connection.scalar(
                    sa.select(sa.func.count()).where(jobs.c.owner == owner, UNENDED)
                )
                if (waiting or 0) >= MAX_UNENDED_JOBS:
                    raise Overloaded(
                        f"You have {MAX_UNENDED_JOBS} jobs waiting. Submit more when some have ended."
                    )
                connection.execute(self._database.insert(jobs).values(row).on_conflict_do_nothing())
            return connection.execute(sa.select(*_DESCRIPTION).where(same_key)).one()

        stored = await self._database.run(transaction)
        if stored.request_hash != request_hash:
            raise AlreadyExists("That idempotency key belongs to another search. Choose a new one.")
        return _job(stored)

    async def of_owner(self, owner: str | None, job: str | None = None) -> list[Job]:
        """List an owner's jobs, newest first. Without an owner, list everyone's."""
        query = sa.select(*_DESCRIPTION).where(jobs.c.expires > time.time())
        if owner is not None:
            query = query.where(jobs.c.owner == owner)
        query = (
            query.order_by(jobs.c.created.desc()) if job is None else query.where(jobs.c.id == job)
        )
        return [_job(row) for row in await self._database.rows(query)]

    async def results(self, job: str, skip: int) -> list[SearchResult]:
        """Return the next few results after the first `skip`."""
        query = job_results.select().where(job_results.c.job == job, job_results.c.position >= skip)
        rows = await self._database.rows(
            query.order_by(job_results.c.position).limit(_RESULTS_PER_QUERY)
        )
        return [decode(pb.SearchResult.FromString(row.result), SearchResult) for row in rows]

    async def needs(self, job: str) -> tuple[bool, str]:
        """Return whether a job's results hold stored text, and the fingerprint of its judge."""
        rows = await self._database.rows(
            sa.select(jobs.c.quotes, jobs.c.judge_fingerprint).where(jobs.c.id == job)
        )
        return (rows[0].quotes, rows[0].judge_fingerprint) if rows else (False, "")

    async def counts(self) -> dict[str, float]:
        rows = await self._database.rows(
            sa.select(jobs.c.state, sa.func.count().label("jobs")).group_by(jobs.c.state)
        )
        return {
            f"jobs_{state}": sum(row.jobs for row in rows if row.state == state)
            for state in JobState
        }

    async def claim(
        self,
        seconds: float,
        among: list[str] | None,
        running: Mapping[str, int],
        passed_over: Collection[str],
    ) -> Claim | None:
        """Lease the oldest job of the owner with the fewest `running`, but of none that is `passed_over`."""
        lease = uuid.uuid4().hex
        order: list[sa.ColumnElement[Any]] = [jobs.c.created]
        if running:
            order.insert(0, sa.case(dict(running), value=jobs.c.owner, else_=0))

        def transaction(connection: sa.Connection) -> sa.Row[Any] | None:
            now = time.time()
            free = jobs.select().where(UNENDED, jobs.c.leased_until < now, jobs.c.expires > now)
            free = free.where(jobs.c.owner.not_in(passed_over))
            free = free if among is None else free.where(jobs.c.id.in_(among))
            row = connection.execute(
                free.order_by(*order).limit(1).with_for_update(skip_locked=True)
            ).first()
            if row:
                taken = {
                    "lease": lease,
                    "leased_until": now + seconds,
                    "attempts": row.attempts + 1,
                }
                connection.execute(
                    jobs.update()
                    .where(jobs.c.id == row.id)
                    .values(state=JobState.RUNNING.value, **taken)
                )
            return row

        if not (row := await self._database.run(transaction)):
            return None
        request = decode(pb.SearchRequest.FromString(row.request), SearchRequest)
        corpus = Corpus(row.corpus, row.generation, read_contents(row.contents), row.created)
        return Claim(
            job=row.id,
            lease=lease,
            owner=row.owner,
            token_hash=row.token_hash,
            request=request,
            corpus=corpus,
            created=row.created,
            results=row.results,
            calls=row.calls,
            attempts=row.attempts + 1,
        )

    async def renew(self, claim: Claim, seconds: float, progress: Progress, calls: int) -> bool:
        """Extend a lease, and record the progress.

        Return False once the job was cancelled, deleted or taken over.
        """
        return bool(
            await self._database.execute(
                _held(claim).values(
                    leased_until=time.time() + seconds, progress=asdict(progress), calls=calls
                )
            )
        )

    async def record(self, claim: Claim, position: int, result: SearchResult) -> None:
        data = encode(result, pb.SearchResult).SerializeToString()

        def transaction(connection: sa.Connection) -> None:
            if connection.execute(_held(claim).values(results=position + 1, attempts=1)).rowcount:
                connection.execute(
                    job_results.insert().values(job=claim.job, position=position, result=data)
                )

        await self._database.run(transaction)

    async def hand_back(self, claim: Claim, calls: int, pause_seconds: float = 0) -> None:
        """Give up a job's lease. Such an attempt does not count against the job."""
        waiting = Progress("waiting for a service" if pause_seconds else "waiting", 0)
        values = {
            "leased_until": time.time() + pause_seconds,
            "attempts": jobs.c.attempts - 1,
            "progress": asdict(waiting),
        }
        await self._database.execute(
            _held(claim).values(state=JobState.QUEUED.value, lease="", calls=calls, **values)
        )

    async def end(self, claim: Claim, error: DasError | None) -> None:
        await self._end(_held(claim), JobState.FAILED if error else JobState.SUCCEEDED, error)

    async def cancel(self, job: str, error: DasError) -> None:
        await self._end(jobs.update().where(jobs.c.id == job, UNENDED), JobState.CANCELLED, error)

    async def forget_leases(self) -> None:
        """End the leases that dead processes held.

        It is for the only user of a database, at its start.
        """
        await self._database.execute(jobs.update().where(UNENDED).values(leased_until=0))

    async def delete(self, job: str) -> None:
        await self._delete(jobs.c.id == job)

    async def delete_quoting(self, corpus: str) -> None:
        await self._delete(sa.and_(jobs.c.corpus == corpus, jobs.c.quotes))

    async def purge(self, *, expired_only: bool = True) -> int:
        expired = jobs.c.expires <= time.time()
        return await self._delete(expired if expired_only else sa.or_(expired, ~UNENDED))

    async def _end(self, update: sa.Update, state: JobState, error: DasError | None) -> None:
        failure = (
            {"error": str(error).replace("\0", ""), "error_kind": type(error).__name__}
            if error
            else {}
        )
        await self._database.execute(
            update.values(state=state.value, request=b"", lease="", **failure)
        )
        await self._database.scrub()

    async def _delete(self, condition: sa.ColumnElement[bool]) -> int:
        if deleted := await self._database.execute(jobs.delete().where(condition), is_long=True):
            await self._database.scrub()
        return deleted


def _check_searchable(connection: sa.Connection, corpus: Corpus) -> None:
    """Raise if the corpus's generation can no longer be searched.

    The lock makes a removal wait for this job, so that it ends with the others.
    """
    query = generations.select().where(generations.c.id == corpus.generation)
    record = connection.execute(query.with_for_update(read=True)).first()
    if record is None or record.erase_after or record.state == FINISHED:
        raise Conflict(f"The corpus {corpus.name} changed meanwhile. Submit the job again.")


def _held(claim: Claim) -> sa.Update:
    return jobs.update().where(jobs.c.id == claim.job, jobs.c.lease == claim.lease)


def _job(row: sa.Row[Any]) -> Job:
    return Job(
        id=row.id,
        state=JobState(row.state),
        corpus=row.corpus,
        targets=row.targets,
        results=row.results,
        progress=Progress(**row.progress),
        error=row.error,
        error_kind=row.error_kind,
        created_unix_seconds=row.created,
        expires_unix_seconds=row.expires,
        owner=row.owner,
        judge_calls=row.calls,
    )
