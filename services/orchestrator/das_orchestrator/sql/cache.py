"""Caches the judges' answers, by a hash of everything that they depend on."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, Generic, Protocol, TypeVar

from das_orchestrator.sql.database import Database
from das_orchestrator.sql.leases import Leases
from das_orchestrator.sql.tables import verdicts

Value = dict[str, Any]

Item = TypeVar("Item")
Result = TypeVar("Result")

_KEYS_PER_QUERY = 5000
_GATHER_SECONDS = 0.01


class Cache(Protocol):
    """Keeps answers by key."""

    async def get(self, keys: Sequence[str]) -> dict[str, Value]: ...

    async def put(self, values: Mapping[str, Value]) -> None: ...

    def turn(self, key: str) -> AbstractAsyncContextManager[None]:
        """Wait to be the only one who asks this question.

        Whoever comes next finds its answer in the cache.
        """


class NoCache:
    """Keeps nothing, for a search that must not be cached."""

    async def get(self, keys: Sequence[str]) -> dict[str, Value]:
        return {}

    async def put(self, values: Mapping[str, Value]) -> None:
        pass

    def turn(self, key: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()


class _Pooled(Generic[Item, Result]):
    """Runs one transaction for all who ask within a moment: a round asks a thousand times at once."""

    def __init__(self, run: Callable[[list[Item]], Awaitable[Result]]) -> None:
        self._run = run
        self._next: tuple[list[Item], asyncio.Future[Result]] | None = None

    async def join(self, items: Iterable[Item]) -> Result:
        if self._next is None:
            gathered: list[Item] = []
            self._next = gathered, asyncio.ensure_future(self._run_soon(gathered))
        self._next[0].extend(items)
        return await asyncio.shield(self._next[1])

    async def _run_soon(self, items: list[Item]) -> Result:
        await asyncio.sleep(_GATHER_SECONDS)
        self._next = None
        return await self._run(items)


class SqlCache:
    """Keeps answers in the database, for all replicas."""

    def __init__(self, database: Database, under_way: Leases, lifetime_seconds: float) -> None:
        self._under_way = under_way
        self._database = database
        self._lifetime_seconds = lifetime_seconds
        self._reads = _Pooled(self._read)
        self._writes = _Pooled(self._write)

    async def get(self, keys: Sequence[str]) -> dict[str, Value]:
        found = await self._reads.join(keys)
        return {key: found[key] for key in keys if key in found}

    async def put(self, values: Mapping[str, Value]) -> None:
        await self._writes.join(values.items())

    def turn(self, key: str) -> AbstractAsyncContextManager[None]:
        return self._under_way.turn(key)

    async def _read(self, keys: list[str]) -> dict[str, Value]:
        found = {}
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            wanted = verdicts.c.key.in_(keys[start : start + _KEYS_PER_QUERY])
            query = verdicts.select().where(wanted, verdicts.c.expires > time.time())
            found.update({row.key: row.value for row in await self._database.rows(query)})
        return found

    async def _write(self, items: list[tuple[str, Value]]) -> None:
        values = dict(items)
        expires = time.time() + self._lifetime_seconds
        insert = self._database.insert(verdicts)
        upsert = insert.on_conflict_do_update(
            index_elements=["key"],
            set_={"value": insert.excluded.value, "expires": insert.excluded.expires},
        )
        rows = [{"key": key, "value": values[key], "expires": expires} for key in sorted(values)]
        await self._database.run(lambda connection: connection.execute(upsert, rows))

    async def purge(self, *, expired_only: bool = True) -> int:
        expired = verdicts.c.expires <= (time.time() if expired_only else math.inf)
        return await self._database.execute(verdicts.delete().where(expired), is_long=True)
