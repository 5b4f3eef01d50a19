"""Puts the orchestrator together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from das.v1 import orchestrator_pb2_grpc as rpc
from das_orchestrator.corpora import Corpora
from das_orchestrator.gateways import EmbedderGateway, JudgeGateway, RetrieverGateway
from das_orchestrator.indexing import Indexer
from das_orchestrator.search import Searcher
from das_orchestrator.servicer import Servicer
from das_orchestrator.sql.cache import SqlCache
from das_orchestrator.sql.catalog import PIN_SECONDS, Catalog
from das_orchestrator.sql.database import Database
from das_serving.folders import claimed
from das_serving.interceptor import to_safe_error
from das_serving.logs import log
from das_serving.peer import Peer
from das_serving.server import Service


@dataclass(frozen=True, kw_only=True)
class OrchestratorSettings:
    home: Path
    embedder: str = "127.0.0.1:7701"
    retriever: str = "127.0.0.1:7702"
    #: Empty for a deployment without a judge.
    judge: str = "127.0.0.1:7703"
    #: Without one, SQLite keeps the state under `home`.
    database_url: str = field(default="", repr=False)
    #: How long to keep trying a service that is away.
    patience_seconds: float = 20.0
    retention_days: float = 30.0


@asynccontextmanager
async def orchestrator_service(settings: OrchestratorSettings) -> AsyncIterator[Service]:
    async with AsyncExitStack() as stack:

        def connect(service: str, address: str) -> Peer:
            peer = Peer(service, address, settings.patience_seconds)
            stack.push_async_callback(peer.close)
            return peer

        if settings.database_url:
            database = Database.at_url(settings.database_url)
        else:
            database = Database.in_folder(
                stack.enter_context(claimed(settings.home, "orchestrator"))
            )
        stack.callback(database.close)
        await database.upgrade()
        catalog = Catalog(database)

        embedder = EmbedderGateway(connect("embedder", settings.embedder))
        retriever = RetrieverGateway(connect("retriever", settings.retriever))
        judge = JudgeGateway(connect("judge", settings.judge)) if settings.judge else None
        corpora = Corpora(catalog, retriever)
        if not settings.database_url and await catalog.forget_work_in_progress():
            await _attempt(corpora.sweep)
        cache = SqlCache(database, settings.retention_days * 86400)
        servicer = Servicer(
            Indexer(corpora, embedder, retriever),
            Searcher(corpora, embedder, retriever, judge, cache),
        )

        for chore in (corpora.renew_pins, corpora.sweep, cache.expire):
            stack.callback(asyncio.create_task(_repeat(chore, PIN_SECONDS / 10)).cancel)
        yield Service("das.v1.Orchestrator", servicer, rpc.add_OrchestratorServicer_to_server)


async def _repeat(chore: Callable[[], Awaitable[object]], seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        await _attempt(chore)


async def _attempt(chore: Callable[[], Awaitable[object]]) -> None:
    try:
        await chore()
    except Exception as error:
        log.warning("upkeep failed", chore=chore.__name__, status=to_safe_error(error).status)
