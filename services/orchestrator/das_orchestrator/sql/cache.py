"""The judges' answers, by a hash of everything that they depend on."""

import time
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, Protocol

from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import verdicts

Value = dict[str, Any]

_KEYS_PER_QUERY = 5000


class Cache(Protocol):
    async def get(self, keys: Sequence[str]) -> dict[str, Value]: ...

    async def put(self, values: Mapping[str, Value]) -> None: ...


class NoCache:
    async def get(self, keys: Sequence[str]) -> dict[str, Value]:
        return {}

    async def put(self, values: Mapping[str, Value]) -> None:
        pass


class SqlCache:
    def __init__(self, database: Database, lifetime_seconds: float) -> None:
        self._database = database
        self._lifetime_seconds = lifetime_seconds

    async def get(self, keys: Sequence[str]) -> dict[str, Value]:
        found = {}
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            wanted = verdicts.c.key.in_(keys[start : start + _KEYS_PER_QUERY])
            query = verdicts.select().where(wanted, verdicts.c.expires > time.time())
            found.update({row.key: row.value for row in await self._database.rows(query)})
        return found

    async def put(self, values: Mapping[str, Value]) -> None:
        expires = time.time() + self._lifetime_seconds
        dialect = "sqlite" if self._database.is_sqlite else "postgresql"
        insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(verdicts)
        upsert = insert.on_conflict_do_update(
            index_elements=["key"],
            set_={"value": insert.excluded.value, "expires": insert.excluded.expires},
        )
        rows = [{"key": key, "value": values[key], "expires": expires} for key in sorted(values)]
        await self._database.run(lambda connection: connection.execute(upsert, rows))

    async def expire(self) -> int:
        return await self._database.execute(
            verdicts.delete().where(verdicts.c.expires <= time.time())
        )
