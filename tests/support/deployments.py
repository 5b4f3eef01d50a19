"""The four services in this process, on a data folder and a database that a test can disturb."""

import shutil
import sqlite3
import tarfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

from das_embedder.embedder import EmbedderSettings
from das_local._loop import entered
from das_local.stack import all_services, connected
from das_orchestrator.app import OrchestratorSettings
from das_retriever.app import RetrieverSettings
from das_serving.server.listening import Listening

FORMATS = Path(__file__).parents[1] / "system" / "formats"


class Deployment:
    """With a PostgreSQL server its catalog is there, and without one in SQLite."""

    def __init__(self, home, postgres=None):
        self.home = home
        self._postgres = postgres
        self.database_url = postgres.database() if postgres else ""

    def started(self, judges=(), **settings):
        settings = {"database_url": self.database_url} | settings
        orchestrator = OrchestratorSettings(home=self.home, **settings)
        return connected(EmbedderSettings(), RetrieverSettings(self.home), judges, orchestrator)

    def on(self, qdrant, replicas=None, **settings):
        """Started with its corpora on a stand-in for a Qdrant server."""
        retriever = RetrieverSettings(self.home, qdrant.url, qdrant_replicas=replicas)
        settings = {"database_url": self.database_url} | settings
        orchestrator = OrchestratorSettings(home=self.home, **settings)
        return connected(EmbedderSettings(), retriever, [], orchestrator)

    @contextmanager
    def serving(self, judges=(), tokens=None, limits=None, **settings):
        """As `das serve all` would. Yields the address."""
        settings = {"database_url": self.database_url, "standing": True} | settings
        orchestrator = OrchestratorSettings(home=self.home, **settings)
        listening = Listening("127.0.0.1:0", tokens=tokens, **limits or {})
        retriever = RetrieverSettings(self.home)
        services = all_services(EmbedderSettings(), retriever, judges, orchestrator, listening)
        with entered(services) as address:
            yield address

    def generations(self):
        return {path.name for path in (self.home / "retriever").iterdir() if path.is_dir()}

    def edit_catalog(self, script):
        if self._postgres:
            with psycopg.connect(self.database_url) as connection:
                connection.execute(script)
        else:
            with closing(sqlite3.connect(self.home / "orchestrator" / "state.db")) as connection:
                connection.executescript(script)

    def copy_catalog(self):
        """A backup, taken while the services are stopped. Returns what puts it back."""
        if self._postgres:
            url = self._postgres.database(copy_of=self.database_url)
            return lambda: setattr(self, "database_url", url)
        path = self.home / "orchestrator" / "state.db"
        content = path.read_bytes()
        return lambda: path.write_bytes(content)

    def lose_catalog(self):
        if self._postgres:
            self.database_url = self._postgres.database()
        else:
            shutil.rmtree(self.home / "orchestrator")

    def empty_catalog(self):
        if self._postgres:
            self.edit_catalog("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        else:
            (self.home / "orchestrator" / "state.db").write_bytes(b"")


def unpack_format(version, home):
    with tarfile.open(FORMATS / f"{version}.tar.xz") as packed:
        packed.extractall(home, filter="data")
