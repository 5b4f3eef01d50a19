"""Takes removed documents out of the database, inside the transaction that removes them."""

import time
from collections.abc import Set

import sqlalchemy as sa

from das import JobState
from das.backups.erasures import id_hash
from das.errors import Conflict
from das.v1 import orchestrator_pb2 as pb
from das_orchestrator.sql.tables import UNENDED, generations, job_results, jobs, removals

# How long a search that is under way may keep a removed text on disk.
GRACE_SECONDS = 10.0

_RESULTS_PER_QUERY = 200
_JOB_ENDED = Conflict(
    "A document was removed from the corpus, and with it the state that this job was searching. "
    "Submit it again."
)
_CANDIDATE_GONE = "A document that was removed from the corpus has been taken out of this result."
_TARGET_GONE = "The target of this result was removed from the corpus."


def erase_documents(
    connection: sa.Connection, corpus: str, ids: Set[str], current: str, now: float
) -> None:
    """Take these documents out of what the database holds.

    `current` is the corpus's new generation, which holds none of them, and `now` is its time.
    """
    _mark_for_erasure(connection, corpus, but=current)
    own = jobs.c.corpus == corpus
    # Results with excerpts or habits cannot be cleaned: a habit is part of two texts.
    connection.execute(jobs.delete().where(own, jobs.c.quotes, ~UNENDED))
    ended = {"state": JobState.FAILED.value, "request": b"", "lease": ""}
    reason = {"error": str(_JOB_ENDED), "error_kind": type(_JOB_ENDED).__name__}
    connection.execute(jobs.update().where(own, UNENDED).values(ended | reason))
    quoting = sa.select(jobs.c.id).where(own, jobs.c.quotes)
    connection.execute(job_results.delete().where(job_results.c.job.in_(quoting)))
    connection.execute(jobs.update().where(own, jobs.c.quotes).values(results=0))

    for job in connection.execute(sa.select(jobs.c.id, jobs.c.results).where(own)).all():
        for start in range(0, job.results, _RESULTS_PER_QUERY):
            _clean_results(connection, job.id, start, ids)

    record_removals(connection, corpus, ids, now, are_owed=False)


def record_removals(
    connection: sa.Connection, corpus: str, ids: Set[str], now: float, *, are_owed: bool
) -> None:
    rows = [
        {"id_hash": id_hash(corpus, name), "owed_id": name.encode() if are_owed else None}
        for name in sorted(ids)
    ]
    known = removals.c.id_hash == sa.bindparam("id_hash")
    connection.execute(removals.delete().where(known), rows)
    connection.execute(removals.insert().values(corpus=corpus, removed=now), rows)


def erase_corpus(connection: sa.Connection, corpus: str) -> None:
    _mark_for_erasure(connection, corpus, but="")
    connection.execute(jobs.delete().where(jobs.c.corpus == corpus))
    connection.execute(removals.delete().where(removals.c.corpus == corpus))


def _mark_for_erasure(connection: sa.Connection, corpus: str, but: str) -> None:
    """Mark a corpus's other generations for erasure.

    It comes first: a job that is being submitted waits for this row, and is then refused.
    """
    others = sa.and_(generations.c.corpus == corpus, generations.c.id != but)
    update = generations.update().where(others, generations.c.erase_after.is_(None))
    connection.execute(update.values(erase_after=time.time() + GRACE_SECONDS))


def _clean_results(connection: sa.Connection, job: str, start: int, ids: Set[str]) -> None:
    own = job_results.c.job == job
    page = job_results.c.position.between(start, start + _RESULTS_PER_QUERY - 1)
    for row in connection.execute(job_results.select().where(own, page)).all():
        if cleaned := _without(pb.SearchResult.FromString(row.result), ids):
            update = job_results.update().where(own, job_results.c.position == row.position)
            connection.execute(update.values(result=cleaned.SerializeToString()))


def _without(result: pb.SearchResult, ids: Set[str]) -> pb.SearchResult | None:
    """Return the result without these documents, or None if it names none.

    The others keep their ranks.
    """
    if result.target in ids:
        return pb.SearchResult(judge=result.judge, warnings=[_TARGET_GONE])
    if ids.isdisjoint([*result.pool, *(match.id for match in result.matches)]):
        return None
    for place in reversed(range(len(result.matches))):
        if result.matches[place].id in ids:
            del result.matches[place]
    # A trace's rounds go by position in the pool.
    result.pool[:] = ["" if name in ids else name for name in result.pool]
    if _CANDIDATE_GONE not in result.warnings:
        result.warnings.append(_CANDIDATE_GONE)
    return result
