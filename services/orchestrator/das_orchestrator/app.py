"""Puts the orchestrator together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from das import Tls
from das.v1 import orchestrator_pb2_grpc as rpc
from das_orchestrator.corpora.indexing import Indexer
from das_orchestrator.corpora.names import Corpora
from das_orchestrator.corpora.owed_removals import OwedRemovals
from das_orchestrator.corpora.pairing import Pairing
from das_orchestrator.corpora.recovery import Recovery
from das_orchestrator.diagnosis import Diagnosis
from das_orchestrator.gateways import EmbedderGateway, JudgeGateway, RetrieverGateway
from das_orchestrator.jobs.registry import Jobs
from das_orchestrator.jobs.workers import Workers
from das_orchestrator.rewriting import Rewriter
from das_orchestrator.search.searcher import Searcher
from das_orchestrator.servicer import Servicer
from das_orchestrator.sql import tables
from das_orchestrator.sql.cache import SqlCache
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.generations import PIN_SECONDS, Generations
from das_orchestrator.sql.job_table import JobTable
from das_orchestrator.sql.leases import Leases
from das_orchestrator.sql.spending import Spending
from das_serving.auth.access import Gate
from das_serving.folders import claimed
from das_serving.server.interceptor import to_safe_error
from das_serving.server.logs import log
from das_serving.server.service import Service
from das_serving.wire.peer import Calling, Peer


@dataclass(frozen=True, kw_only=True)
class OrchestratorSettings:
    """Holds the operator's settings for an orchestrator."""

    home: Path
    embedder: str = "127.0.0.1:7701"
    retriever: str = "127.0.0.1:7702"
    #: Empty for a deployment without a judge.
    judge: str = "127.0.0.1:7703"
    #: Without one, SQLite keeps the state under `home`.
    database_url: str = field(default="", repr=False)
    #: How long to keep trying a service that is away.
    patience_seconds: float = 20.0
    #: How long a small call to another service, or to PostgreSQL, may take.
    call_seconds: float = 30.0
    #: The clients' tokens, whose jobs stop when they are revoked.
    tokens: Path | None = None
    max_uploads: int = 8
    #: How long an upload may send nothing. None for no limit.
    upload_idle_seconds: float | None = None
    #: How it calls the other services.
    tls: Tls | None = None
    service_token: str = field(default="", repr=False)
    verdict_days: float = 30.0
    job_days: float = 7.0
    job_workers: int = 4
    #: How long a dead replica's job waits for another, and its turn at a corpus lasts.
    lease_seconds: float = 30.0
    #: Whether it takes up waiting jobs by itself, and not only once a job is submitted or watched.
    standing: bool = False
    #: Whether it starts on a catalog that is damaged or does not match its store, for `Recover`.
    recovering: bool = False


_DAY = 86_400
_SWEEP_SECONDS = 5.0
_LIGHT = (
    "Info",
    "ListCorpora",
    "GetCorpus",
    "DeleteCorpus",
    "ListDocuments",
    "ExportCorpus",
    "ListErasures",
    "Diagnose",
    "SubmitJob",
    "GetJob",
    "WatchJob",
    "ListJobs",
    "CancelJob",
    "DeleteJob",
)


@asynccontextmanager
async def orchestrator_service(settings: OrchestratorSettings) -> AsyncIterator[Service]:
    async with AsyncExitStack() as stack:
        if settings.database_url:
            database = Database.at_url(settings.database_url, settings.call_seconds)
        else:
            database = Database.in_folder(
                stack.enter_context(claimed(settings.home, "orchestrator"))
            )
        stack.callback(database.close)
        if settings.recovering and await database.is_damaged():
            log.warning(f"The damaged database is kept as {database.set_aside()}.")
        await database.upgrade()

        addresses = {
            "embedder": settings.embedder,
            "retriever": settings.retriever,
            "judge": settings.judge,
        }
        calling = Calling(
            patience_seconds=settings.patience_seconds,
            call_seconds=settings.call_seconds,
            tls=settings.tls,
            token=settings.service_token,
        )
        peers = {}
        for name, address in addresses.items():
            if address:
                peers[name] = Peer(name, address, calling)
                stack.push_async_callback(peers[name].close)
        embedder = EmbedderGateway(peers["embedder"])
        retriever = RetrieverGateway(peers["retriever"])
        judge = JudgeGateway(peers["judge"]) if settings.judge else None

        table = JobTable(database)
        under_way = Leases(database, tables.calls_under_way, settings.lease_seconds)
        spending = Spending(database)
        cache = SqlCache(database, under_way, settings.verdict_days * _DAY)
        catalog = Catalog(database)
        records = Generations(database)
        pairing = Pairing(catalog, records, retriever)
        if not settings.recovering:
            await pairing.check_at_start()
        writers = Leases(database, tables.writers, settings.lease_seconds)
        corpora = Corpora(catalog, records, writers, pairing, table, retriever)
        searcher = Searcher(corpora, embedder, retriever, judge, cache, spending)
        workers = Workers(
            table,
            searcher,
            Gate(settings.tokens, "") if settings.tokens else None,
            settings.job_workers,
            settings.lease_seconds,
            standing=settings.standing,
        )
        stack.push_async_callback(workers.stop)
        jobs = Jobs(table, searcher, workers, settings.job_days * _DAY)
        rewriter = Rewriter(judge, cache, spending)
        diagnosis = Diagnosis(database, peers, searcher)
        indexer = OwedRemovals(Indexer(corpora, embedder, retriever))
        recovery = Recovery(catalog, records, pairing, retriever)

        if database.is_sqlite:
            await table.forget_leases()
            await table.purge()
            await cache.purge()
            await records.forget_work_in_progress()
            if not settings.recovering:
                await _attempt(corpora.sweep)
        for chore in (
            corpora.renew_pins,
            pairing.catch_up,
            cache.purge,
            table.purge,
            under_way.purge,
            spending.purge,
        ):
            stack.callback(asyncio.create_task(_repeat(chore, PIN_SECONDS / 10)).cancel)
        stack.callback(asyncio.create_task(_repeat(corpora.sweep, _SWEEP_SECONDS)).cancel)
        # Seldom, since each try may go through a whole corpus.
        stack.callback(asyncio.create_task(_repeat(indexer.settle_all, PIN_SECONDS)).cancel)
        if settings.standing:
            workers.wake()
        yield Service(
            "das.v1.Orchestrator",
            Servicer(indexer, searcher, jobs, cache, diagnosis, recovery, rewriter),
            rpc.add_OrchestratorServicer_to_server,
            max_active=16,
            max_queued=64,
            light=_LIGHT,
            uploads=("Index",),
            max_uploads=settings.max_uploads,
            upload_idle_seconds=settings.upload_idle_seconds,
            is_public=True,
            check=diagnosis.check_ready,
            measure=table.counts,
            drain=workers.stop,
        )


async def _repeat(chore: Callable[[], Awaitable[object]], seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        await _attempt(chore)


async def _attempt(chore: Callable[[], Awaitable[object]]) -> None:
    try:
        await chore()
    except Exception as error:
        log.warning("upkeep failed", chore=chore.__name__, status=to_safe_error(error).status)
