"""The queue of those who change one corpus, on this replica and on others."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

import sqlalchemy as sa

from das.errors import Unavailable
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import writers

_POLL_SECONDS = 0.2


class Writers:
    """Gives each corpus to one writer at a time. A dead writer's lease runs out.

    A writer that has lost its lease can do no harm: the catalog refuses a switch from an outdated state.
    """

    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease_seconds = lease_seconds
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(
        self, corpus: str, on_wait: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[None]:
        queue = self._queues.setdefault(corpus, asyncio.Lock())
        if queue.locked():
            await on_wait()
        holder = uuid.uuid4().hex
        async with queue:
            renewal = None
            try:
                while not await self._take(corpus, holder):
                    await on_wait()
                    await asyncio.sleep(_POLL_SECONDS)
                renewal = asyncio.create_task(self._keep(holder))
                yield
            finally:
                if renewal:
                    renewal.cancel()
                await asyncio.shield(self._give_back(holder))

    async def forget_leases(self) -> None:
        """For the only user of a database, at its start: whoever held them is dead."""
        await self._database.execute(writers.delete())

    async def _take(self, corpus: str, holder: str) -> bool:
        now = time.time()
        lease = {"holder": holder, "expires": now + self._lease_seconds}
        insert = self._database.insert(writers).values(corpus=corpus, **lease)
        taken = insert.on_conflict_do_update(
            index_elements=["corpus"], set_=lease, where=writers.c.expires < now
        )
        return bool(await self._database.rows(taken.returning(writers.c.corpus)))

    async def _keep(self, holder: str) -> None:
        while True:
            await asyncio.sleep(self._lease_seconds / 3)
            renewed = writers.update().values(expires=time.time() + self._lease_seconds)
            await self._attempt(renewed.where(writers.c.holder == holder))

    async def _give_back(self, holder: str) -> None:
        await self._attempt(writers.delete().where(writers.c.holder == holder))

    async def _attempt(self, statement: sa.Executable) -> None:
        with suppress(Unavailable):
            await self._database.execute(statement)
