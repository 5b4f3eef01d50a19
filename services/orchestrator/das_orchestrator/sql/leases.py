"""Makes calls take turns at one thing, on this replica and on others."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

import sqlalchemy as sa

from das.errors import Unavailable
from das_orchestrator.sql.database import Database
from das_orchestrator.uninterrupted import uninterrupted

_POLL_SECONDS = 0.2


async def _wait_quietly() -> None:
    pass


class Leases:
    """Gives each key to one holder at a time. A dead holder's lease runs out.

    One that has lost its lease must be able to do no harm: the catalog refuses a switch from an
    outdated state, and a judge's call is at worst paid for twice.
    """

    def __init__(self, database: Database, table: sa.Table, lease_seconds: float) -> None:
        self._database = database
        self._table = table
        (self._key,) = table.primary_key
        self._lease_seconds = lease_seconds
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(
        self, key: str, on_wait: Callable[[], Awaitable[None]] = _wait_quietly
    ) -> AsyncIterator[None]:
        queue = self._queues.setdefault(key, asyncio.Lock())
        if queue.locked():
            await on_wait()
        async with queue:
            if self._database.is_sqlite:
                # Only one process opens it, so there is no other replica to wait for.
                yield
            else:
                async with self._leased(key, on_wait):
                    yield

    async def purge(self) -> None:
        """Delete what dead holders have left."""
        await self._database.execute(
            self._table.delete().where(self._table.c.expires < time.time())
        )

    @asynccontextmanager
    async def _leased(
        self, key: str, on_wait: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[None]:
        holder = uuid.uuid4().hex
        held = sa.and_(self._key == key, self._table.c.holder == holder)
        renewal = None
        try:
            while not await uninterrupted(self._take(key, holder)):
                await on_wait()
                await asyncio.sleep(_POLL_SECONDS)
            renewal = asyncio.create_task(self._keep(held))
            yield
        finally:
            if renewal:
                renewal.cancel()
            await asyncio.shield(self._attempt(self._table.delete().where(held)))

    async def _take(self, key: str, holder: str) -> bool:
        now = time.time()
        lease = {"holder": holder, "expires": now + self._lease_seconds}
        insert = self._database.insert(self._table).values({self._key.name: key, **lease})
        taken = insert.on_conflict_do_update(
            index_elements=[self._key], set_=lease, where=self._table.c.expires < now
        )
        return bool(await self._database.rows(taken.returning(self._key)))

    async def _keep(self, held: sa.ColumnElement[bool]) -> None:
        while True:
            await asyncio.sleep(self._lease_seconds / 3)
            renewed = self._table.update().values(expires=time.time() + self._lease_seconds)
            await self._attempt(renewed.where(held))

    async def _attempt(self, statement: sa.Executable) -> None:
        with suppress(Unavailable):
            await self._database.execute(statement)
