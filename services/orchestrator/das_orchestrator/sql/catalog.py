"""The names of corpora, and the pins on their generations."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from das import Corpus, GenerationInfo, Recipe
from das.errors import Conflict
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import UNENDED, corpora, jobs, pins

PIN_SECONDS = 300.0
# How long a temporary corpus outlives its last use, should its client die before deleting it.
TEMPORARY_SECONDS = 900.0


class Catalog:
    """The tables that say which generation each name means."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, name: str) -> Corpus | None:
        rows = await self._database.rows(corpora.select().where(corpora.c.name == name))
        return _corpus(rows[0]) if rows else None

    async def lasting(self) -> list[Corpus]:
        query = corpora.select().where(corpora.c.expires.is_(None)).order_by(corpora.c.name)
        return [_corpus(row) for row in await self._database.rows(query)]

    async def switch(self, before: Corpus | None, after: Corpus, *, temporary: bool) -> None:
        """Point the name at a new generation, unless someone else has changed it meanwhile."""
        values = {
            "generation": after.generation,
            "contents": asdict(after.contents),
            "updated": after.updated_unix_seconds,
            "expires": time.time() + TEMPORARY_SECONDS if temporary else None,
        }
        try:
            if before is None:
                await self._database.execute(corpora.insert().values(name=after.name, **values))
                return
            unchanged = corpora.c.generation == before.generation
            if await self._database.execute(corpora.update().where(unchanged).values(values)):
                return
        except sa.exc.IntegrityError:
            pass
        raise Conflict(
            f"Another call changed the corpus {after.name} meanwhile. Run this one again."
        )

    async def delete(self, name: str) -> None:
        await self._database.execute(corpora.delete().where(corpora.c.name == name))

    async def pin(self, pin: str, generation: str) -> None:
        values = {"id": pin, "generation": generation, "expires": time.time() + PIN_SECONDS}
        await self._database.execute(pins.insert().values(values))

    async def renew(self, held: Sequence[str]) -> None:
        if held:
            await self._database.run(lambda connection: _renew(connection, held))

    async def unpin(self, pin: str) -> None:
        def transaction(connection: sa.Connection) -> None:
            _renew(connection, [pin])
            connection.execute(pins.delete().where(pins.c.id == pin))

        await self._database.run(transaction)

    async def needed_generations(self) -> set[str]:
        def transaction(connection: sa.Connection) -> set[str]:
            for table in (pins, corpora):
                connection.execute(table.delete().where(table.c.expires < time.time()))
            # One statement, so that a generation that moves from a pin to a name is seen in one.
            return set(
                connection.scalars(
                    sa.union(
                        sa.select(pins.c.generation),
                        sa.select(corpora.c.generation),
                        sa.select(jobs.c.generation).where(UNENDED),
                    )
                )
            )

        return await self._database.run(transaction)

    async def forget_work_in_progress(self) -> int:
        """For the only user of a database, at its start: whoever left these is dead."""
        temporary = corpora.delete().where(corpora.c.expires.is_not(None))
        return await self._database.execute(pins.delete()) + await self._database.execute(temporary)


def _renew(connection: sa.Connection, held: Sequence[str]) -> None:
    mine = pins.c.id.in_(held)
    now = time.time()
    connection.execute(pins.update().where(mine).values(expires=now + PIN_SECONDS))
    in_use = corpora.c.generation.in_(sa.select(pins.c.generation).where(mine))
    temporary = corpora.update().where(in_use, corpora.c.expires.is_not(None))
    connection.execute(temporary.values(expires=now + TEMPORARY_SECONDS))


def _corpus(row: sa.Row[Any]) -> Corpus:
    return Corpus(row.name, row.generation, read_contents(row.contents), row.updated)


def read_contents(stored: dict[str, Any]) -> GenerationInfo:
    nested: dict[str, Any] = {
        "recipe": Recipe(**stored["recipe"]),
        "metadata_fields": tuple(stored["metadata_fields"]),
    }
    return GenerationInfo(**stored | nested)
