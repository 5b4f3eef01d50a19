"""Opens the database, keeps its schema current, and runs transactions off the event loop."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any, Self, TypeVar

import sqlalchemy as sa

from das.errors import SetupError, Unavailable
from das_orchestrator.sql.tables import REVISION
from das_serving.extras import require_extra

T = TypeVar("T")

_MIGRATION_LOCK = 0xDA5
_CONNECTIONS = 5
_LONG_SECONDS = 3600.0
_ASIDE = ".damaged-"


class Database:
    """Puts SQLite or PostgreSQL behind the same few calls."""

    def __init__(self, engine: sa.Engine, call_seconds: float | None = None) -> None:
        """Set up the connections.

        `call_seconds` is how long to wait for a transaction: a frozen server closes no connection.
        """
        self._call_seconds = call_seconds
        self._engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        # SQLite has one writer at a time, and a queue is fairer than its lock.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else _CONNECTIONS, "sql")
        if self.is_sqlite:
            sa.event.listen(engine, "connect", _configure_sqlite)
            sa.event.listen(engine, "begin", lambda link: link.exec_driver_sql("BEGIN IMMEDIATE"))

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        url = sa.URL.create("sqlite", database=str(folder / "state.db"))
        return cls(sa.create_engine(url, hide_parameters=True))

    @classmethod
    def at_url(cls, url: str, call_seconds: float | None = None) -> Self:
        require_extra("cluster", "PostgreSQL")
        try:
            parsed = sa.make_url(url)
        except (sa.exc.ArgumentError, ValueError):
            parsed = None
        if parsed is None or parsed.get_backend_name() not in ("postgresql", "postgres"):
            raise SetupError(
                "The database URL must look like postgresql://user:password@host/name."
            )
        return cls(
            sa.create_engine(
                parsed.set(drivername="postgresql+psycopg"),
                hide_parameters=True,
                pool_pre_ping=True,
                connect_args={"connect_timeout": 10},
            ),
            call_seconds,
        )

    def close(self) -> None:
        self._threads.shutdown()
        self._engine.dispose()

    async def run(self, transaction: Callable[[sa.Connection], T], *, is_long: bool = False) -> T:
        """Run a transaction off the event loop. It `is_long` if it may go through a whole table."""

        def work() -> T:
            with self._engine.begin() as connection:
                return transaction(connection)

        seconds = _LONG_SECONDS if is_long and self._call_seconds else self._call_seconds
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        except (sa.exc.OperationalError, TimeoutError) as error:
            raise Unavailable(
                "The orchestrator cannot use its database. Check that it is running, that "
                "DAS_DATABASE_URL is right, and that its disk has room."
            ) from error

    async def execute(self, statement: sa.Executable, *, is_long: bool = False) -> int:
        """Run a statement, and return how many rows changed."""
        return await self.run(lambda link: link.execute(statement).rowcount, is_long=is_long)

    async def rows(self, query: sa.Executable) -> list[sa.Row[Any]]:
        return await self.run(lambda connection: list(connection.execute(query)))

    def insert(self, table: sa.Table) -> Any:
        """Return an insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return import_module(f"sqlalchemy.dialects.{self._engine.dialect.name}").insert(table)

    async def ping(self) -> None:
        await self.rows(sa.select(1))

    async def scrub(self) -> bool:
        """Empty SQLite's log. Until then it holds deleted rows, and a power cut may undo commits.

        False where a full disk, or another program that reads the file, has prevented it.
        """

        def work() -> bool:
            with closing(self._engine.raw_connection()) as connection:
                cursor = connection.cursor()
                try:
                    cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                except sqlite3.OperationalError:
                    return False
                ((is_busy, *_),) = cursor.fetchall()
                return not is_busy

        if not self.is_sqlite:
            return True
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def upgrade(self) -> None:
        try:
            await self.run(self._upgrade, is_long=True)
        except sa.exc.DatabaseError as error:
            raise SetupError(
                f"The database {self._engine.url.database} is damaged, or DAS may not change it. "
                "Correct its user's rights, restore it, or rebuild it with `das corpus recover`."
            ) from error

    async def is_damaged(self) -> bool:
        """Say whether SQLite's file is damaged, by reading all of it.

        PostgreSQL looks after its own.
        """
        if not self.is_sqlite:
            return False
        try:
            (verdict,), *_ = await self.rows(sa.text("PRAGMA integrity_check(1)"))
        except sa.exc.DatabaseError:
            return True
        return bool(verdict != "ok")

    def set_aside(self) -> str:
        """Rename SQLite's files, so that the next use starts anew. Returns the new name."""
        self._engine.dispose()
        name = self._engine.url.database
        aside = f"{name}{_ASIDE}{int(time.time())}"
        for ending in ("-wal", "-shm", ""):
            if Path(f"{name}{ending}").exists():
                Path(f"{name}{ending}").rename(aside + ending)
        return aside

    def files_set_aside(self) -> list[Path]:
        if not self.is_sqlite:
            return []
        path = Path(str(self._engine.url.database))
        return sorted(path.parent.glob(f"{path.name}{_ASIDE}*"))

    def _upgrade(self, connection: sa.Connection) -> None:
        if not self.is_sqlite:
            # Replicas start together.
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        found = ""
        if sa.inspect(connection).has_table("alembic_version"):
            found = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) or ""
        if found > REVISION:
            raise SetupError(
                f"The database has schema {found}, and this release knows up to {REVISION}. Upgrade DAS."
            )
        if found < REVISION:
            # Alembic takes half a second to import, and most starts have nothing to migrate.
            from alembic import command, config

            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "das_orchestrator.sql:migrations")
            command.upgrade(settings, REVISION)


def _configure_sqlite(connection: Any, _: object) -> None:
    # The driver's own transactions leave out schema changes, so a killed migration would be half done.
    connection.isolation_level = None
    # A commit for each verdict must not wait for the disk. Deleted rows are overwritten.
    connection.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; "
        "PRAGMA foreign_keys = ON"
    )
