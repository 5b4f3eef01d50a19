"""Stores the catalog's records of generations, and the pins that keep them."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa

from das import Corpus
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.tables import (
    BUILDING,
    FINISHED,
    UNENDED,
    corpora,
    generations,
    jobs,
    pins,
)
from das_orchestrator.uninterrupted import uninterrupted

PIN_SECONDS = 300.0
# How long a temporary corpus outlives its last use, should its client die before deleting it.
TEMPORARY_SECONDS = 900.0


@dataclass(frozen=True)
class GenerationRecord:
    """Holds a row of the table `generations`."""

    id: str
    corpus: str
    state: str
    extends: str = ""
    documents: int = 0
    erase_after: float | None = None


@dataclass(frozen=True)
class Part:
    """Describes a generation as a part of a corpus, with the number of documents that it added."""

    generation: str
    documents: int


def lineage(records: Mapping[str, GenerationRecord], generation: str) -> list[GenerationRecord]:
    """List the generations that make up this one: the one with the statistics first, itself last."""
    found: list[GenerationRecord] = []
    while generation in records:
        found.insert(0, records[generation])
        generation = records[generation].extends
    return found


class Generations:
    """Records which generations this catalog answers for, and which are in use."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> dict[str, GenerationRecord]:
        rows = await self._database.rows(generations.select())
        return {row.id: GenerationRecord(**row._asdict()) for row in rows}

    async def parts(self, corpus: Corpus) -> list[Part]:
        *earlier, _ = lineage(await self.all(), corpus.generation)
        names = [*(record.id for record in earlier), corpus.generation]
        totals = [0, *(record.documents for record in earlier), corpus.contents.documents]
        return [
            Part(name, after - before)
            for name, (before, after) in zip(names, pairwise(totals), strict=True)
        ]

    async def begin(self, generation: str, corpus: str) -> None:
        """Record a build before it reaches the store. It must be pinned already."""
        await self._database.execute(
            generations.insert().values(id=generation, corpus=corpus, state=BUILDING)
        )

    async def finish_unneeded(self) -> list[GenerationRecord]:
        """Record as finished what no name, job or pin needs. Returns all that are finished."""
        return await self._database.run(_finish_unneeded)

    async def finished(self) -> list[GenerationRecord]:
        return [record for record in (await self.all()).values() if record.state == FINISHED]

    async def forget(self, generation: str) -> None:
        """Delete a generation's record, once the store has deleted the generation."""
        await self._database.execute(generations.delete().where(generations.c.id == generation))

    async def pin(self, pin: str, generation: str) -> None:
        values = {"id": pin, "generation": generation, "expires": time.time() + PIN_SECONDS}
        await uninterrupted(self._database.execute(pins.insert().values(values)))

    async def renew(self, held: Sequence[str]) -> None:
        if held:
            await self._database.run(lambda connection: _renew(connection, held))

    async def unpin(self, pin: str) -> None:
        def transaction(connection: sa.Connection) -> None:
            _renew(connection, [pin])
            connection.execute(pins.delete().where(pins.c.id == pin))

        await self._database.run(transaction)

    async def forget_work_in_progress(self) -> None:
        """Clear the work that dead processes left.

        It is for the only user of a database, at its start.
        """
        await self._database.execute(pins.delete())
        await self._database.execute(corpora.delete().where(corpora.c.expires.is_not(None)))


def _finish_unneeded(connection: sa.Connection) -> list[GenerationRecord]:
    now = time.time()
    for table in (pins, corpora):
        connection.execute(table.delete().where(table.c.expires < now))
    own = generations.c.id
    pinned = sa.exists().where(pins.c.generation == own)
    in_use = sa.or_(
        sa.exists().where(corpora.c.generation == own),
        sa.exists().where(jobs.c.generation == own, UNENDED),
        sa.and_(pinned, sa.func.coalesce(generations.c.erase_after, now) >= now),
    )
    # One statement, so that a generation that moves from a pin to a name is seen in one of them.
    rows = connection.execute(sa.select(generations, in_use.label("in_use"))).all()
    records = {row.id: GenerationRecord(*row[:-1]) for row in rows}
    needed = {part.id for row in rows if row.in_use for part in lineage(records, row.id)}
    return [
        records[name]
        for name in sorted(records.keys() - needed)
        if _finish(connection, records[name])
    ]


def _finish(connection: sa.Connection, record: GenerationRecord) -> bool:
    """Record a generation as finished.

    Return False for a build that outlasted its pin, and has become a corpus since `record` was
    read.
    """
    if record.state == FINISHED:
        return True
    unchanged = sa.and_(generations.c.id == record.id, generations.c.state == record.state)
    update = generations.update().where(unchanged).values(state=FINISHED)
    return bool(connection.execute(update).rowcount)


def _renew(connection: sa.Connection, held: Collection[str]) -> None:
    mine = pins.c.id.in_(held)
    now = time.time()
    connection.execute(pins.update().where(mine).values(expires=now + PIN_SECONDS))
    in_use = corpora.c.generation.in_(sa.select(pins.c.generation).where(mine))
    temporary = corpora.update().where(in_use, corpora.c.expires.is_not(None))
    connection.execute(temporary.values(expires=now + TEMPORARY_SECONDS))
