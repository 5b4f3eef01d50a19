"""Stores the names of corpora, and the generation that each means."""

import time
import uuid
from collections.abc import Sequence, Set
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from das import Corpus
from das.backups.erasures import id_hash
from das.errors import Conflict
from das_orchestrator.sql.database import Database
from das_orchestrator.sql.erasure import erase_corpus, erase_documents, record_removals
from das_orchestrator.sql.generations import TEMPORARY_SECONDS, GenerationRecord
from das_orchestrator.sql.tables import (
    BUILDING,
    BUILT,
    corpora,
    deletions,
    deployment,
    generations,
    removals,
)
from das_serving.wire.contents import read_contents
from das_serving.wire.messages import StoreMarker

_LASTING = corpora.c.expires.is_(None)
_IS_RECORDED = sa.exists().where(generations.c.id == corpora.c.generation)
_COUNT_CHANGE = deployment.update().values(sequence=deployment.c.sequence + 1)


class Catalog:
    """Records which generation each name means."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, name: str) -> Corpus | None:
        rows = await self._database.rows(corpora.select().where(corpora.c.name == name))
        return _corpus(rows[0]) if rows else None

    async def lasting(self) -> list[Corpus]:
        query = corpora.select().where(_LASTING).order_by(corpora.c.name)
        return [_corpus(row) for row in await self._database.rows(query)]

    async def marker(self) -> StoreMarker:
        """Return what the store should know of this catalog.

        It has no id if rows have gone missing.
        """
        return await self._database.run(_marker)

    async def removed_before(self, corpus: str, ids: Set[str]) -> set[str]:
        """Return those of `ids` that were once removed from the corpus."""
        if not ids:
            return set()
        query = sa.select(removals.c.id_hash).where(removals.c.corpus == corpus)
        hashes = {row.id_hash for row in await self._database.rows(query)}
        return {name for name in ids if id_hash(corpus, name) in hashes}

    async def owe_removals(self, corpus: str, ids: Set[str]) -> None:
        now = time.time()
        await self._database.run(
            lambda link: record_removals(link, corpus, ids, now, are_owed=True)
        )

    async def owed_removals(self) -> dict[str, list[str]]:
        """Return the ids whose removal is owed, by corpus."""
        query = removals.select().where(
            removals.c.owed_id.is_not(None), removals.c.corpus.in_(sa.select(corpora.c.name))
        )
        owed: dict[str, list[str]] = {}
        for row in await self._database.rows(query):
            owed.setdefault(row.corpus, []).append(row.owed_id.decode())
        return owed

    async def clear_owed_removals(self, corpus: str, ids: Sequence[str]) -> None:
        """Record that the corpus holds none of these ids. A replacement may have taken them first."""
        done = removals.update().where(removals.c.id_hash == sa.bindparam("hash"))
        hashes = [{"hash": id_hash(corpus, name)} for name in ids]
        await self._database.run(lambda link: link.execute(done.values(owed_id=None), hashes))
        await self._database.scrub()

    async def erasures(self) -> list[dict[str, Any]]:
        """Return the recorded removals and deletions, each as the fields of an `Erasure`."""
        removed = sa.select(
            removals.c.corpus, removals.c.id_hash, removals.c.removed.label("unix_seconds")
        )
        deleted = sa.select(deletions.c.corpus, sa.literal(""), deletions.c.deleted)
        return [row._asdict() for row in await self._database.rows(removed.union_all(deleted))]

    async def switch(
        self,
        before: Corpus | None,
        after: Corpus,
        *,
        extends: str,
        removed: Set[str],
        temporary: bool,
    ) -> None:
        """Point the name at a new generation, unless someone else has changed it meanwhile."""
        row = _row(after, time.time() + TEMPORARY_SECONDS if temporary else None)
        if before is None:
            naming: sa.Executable = corpora.insert().values(row)
        else:
            naming = corpora.update().where(corpora.c.generation == before.generation).values(row)
        built = (
            generations.update()
            .where(generations.c.id == after.generation, generations.c.state == BUILDING)
            .values(state=BUILT, extends=extends, documents=after.contents.documents)
        )
        conflict = Conflict(
            f"Another call changed the corpus {after.name} meanwhile. Run this one again."
        )

        def transaction(connection: sa.Connection) -> None:
            for statement in (naming, built):
                if connection.execute(statement).rowcount == 0:
                    raise conflict
            if removed:
                erase_documents(
                    connection, after.name, removed, after.generation, after.updated_unix_seconds
                )
            if before or not temporary:
                connection.execute(_COUNT_CHANGE)

        try:
            await self._database.run(transaction, is_long=bool(removed))
        except sa.exc.IntegrityError:
            raise conflict from None
        await self._database.scrub()

    async def delete(self, name: str) -> bool:
        """Delete a corpus, and return whether it was a lasting one."""

        def transaction(connection: sa.Connection) -> bool:
            named = corpora.delete().where(corpora.c.name == name)
            was_lasting = bool(connection.execute(named.where(_LASTING)).rowcount)
            if was_lasting:
                connection.execute(deletions.delete().where(deletions.c.corpus == name))
                connection.execute(deletions.insert().values(corpus=name, deleted=time.time()))
                connection.execute(_COUNT_CHANGE)
            connection.execute(named)
            erase_corpus(connection, name)
            return was_lasting

        was_lasting = await self._database.run(transaction, is_long=True)
        await self._database.scrub()
        return was_lasting

    async def scrub(self) -> bool:
        """Clear deleted rows out of the database's files, and say whether that succeeded."""
        return await self._database.scrub()

    async def restore(
        self,
        found: Sequence[Corpus],
        records: Sequence[GenerationRecord],
        lost: Sequence[str],
        *,
        seen: StoreMarker,
        anew: bool,
        least_sequence: int,
    ) -> None:
        """Take over the corpora `found` in the store, whose generations are `records`.

        `seen` is this catalog's marker from before the store was read.
        `anew` is for a catalog that did not match its store. It forgets all that it knew, so that it
        deletes none of it, and takes a new id, which locks out any other catalog.
        """

        def transaction(connection: sa.Connection) -> None:
            # This waits for any change that is under way, and makes later ones wait.
            connection.execute(deployment.update().values(sequence=deployment.c.sequence))
            if _marker(connection) != seen:
                raise Conflict("A corpus changed during the recovery, which stopped. Run it again.")
            names = [*lost, *(corpus.name for corpus in found)]
            if anew:
                connection.execute(corpora.delete())
                connection.execute(generations.delete())
                connection.execute(deployment.delete())
                identity = {"id": uuid.uuid4().hex, "sequence": seen.sequence}
                connection.execute(deployment.insert().values(identity))
            connection.execute(corpora.delete().where(corpora.c.name.in_(names)))
            connection.execute(generations.delete().where(generations.c.corpus.in_(names)))
            for corpus in found:
                connection.execute(corpora.insert().values(_row(corpus, None)))
            for record in records:
                insert = self._database.insert(generations).values(asdict(record))
                connection.execute(insert.on_conflict_do_nothing())
            behind = deployment.update().where(deployment.c.sequence < least_sequence)
            connection.execute(behind.values(sequence=least_sequence))
            connection.execute(_COUNT_CHANGE)

        await self._database.run(transaction)
        await self._database.scrub()


def _marker(connection: sa.Connection) -> StoreMarker:
    # One statement, so that the names are those of this count of changes.
    query = sa.select(deployment, corpora.c.generation, corpora.c.name, _IS_RECORDED.label("whole"))
    rows = connection.execute(query.outerjoin_from(deployment, corpora, _LASTING)).all()
    if not rows:
        return StoreMarker(deployment="")
    names = {row.generation: row.name for row in rows if row.name}
    is_whole = all(row.whole for row in rows if row.name)
    return StoreMarker(rows[0].id if is_whole else "", rows[0].sequence, names)


def _row(corpus: Corpus, expires: float | None) -> dict[str, Any]:
    return {
        "name": corpus.name,
        "generation": corpus.generation,
        "contents": asdict(corpus.contents),
        "updated": corpus.updated_unix_seconds,
        "expires": expires,
    }


def _corpus(row: sa.Row[Any]) -> Corpus:
    return Corpus(row.name, row.generation, read_contents(row.contents), row.updated)
