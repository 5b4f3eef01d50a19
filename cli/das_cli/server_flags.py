"""Options of `das serve`. An environment variable can set each of them.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from das_cli.flags import Certificates, Encoder, Home, Logging, LogLevel, StyleModel, env_option

if TYPE_CHECKING:
    from das_embedder.embedder import EmbedderSettings
    from das_orchestrator.app import OrchestratorSettings
    from das_retriever.app import RetrieverSettings
    from das_serving.server.listening import Listening

DatabaseUrl = Annotated[
    str, env_option("State", "database_url", "PostgreSQL, in place of SQLite.", "URL")
]
QdrantUrl = Annotated[
    str,
    env_option(
        "State", "qdrant_url", "A Qdrant server, in place of Edge. Key: DAS_QDRANT_API_KEY.", "URL"
    ),
]


def switch(name: str, description: str) -> Any:
    return typer.Option(
        f"--{name.replace('_', '-')}", envvar=f"DAS_{name.upper()}", help=description
    )


def number(name: str, description: str, lowest: float) -> Any:
    return typer.Option(envvar=f"DAS_{name.upper()}", help=description, min=lowest, metavar="N")


@dataclass(frozen=True)
class Listen:
    """The options that say where a service listens, and whom it admits."""

    certificates: Certificates
    listen: Annotated[
        str,
        env_option("Services", "listen", "Where to listen. By default, on loopback.", "HOST:PORT"),
    ] = ""
    status_listen: Annotated[
        str,
        env_option(
            "Services", "status_listen", "Serve /live, /ready and /metrics over HTTP.", "HOST:PORT"
        ),
    ] = ""
    mutual_tls: Annotated[
        bool, switch("mutual_tls", "Admit only certificates that --tls-ca signed.")
    ] = False
    insecure: Annotated[bool, switch("insecure", "Listen beyond loopback without credentials.")] = (
        False
    )
    max_active: Annotated[
        int | None, number("max_active", "The most calls to work on at once.", 1)
    ] = None
    max_queued: Annotated[int | None, number("max_queued", "The most calls that may wait.", 0)] = (
        None
    )
    drain_seconds: Annotated[
        float, number("drain_seconds", "How long calls may go on after SIGTERM.", 0)
    ] = 25.0
    log_level: Logging = LogLevel.INFO

    def inner(self, port: int) -> "Listening":
        """For a service that only the orchestrator calls."""
        return self._listening(port, service_token=os.environ.get("DAS_SERVICE_TOKEN", ""))

    def front(self, tokens: Path | None) -> "Listening":
        """For the orchestrator, which clients call."""
        return self._listening(7700, tokens=tokens)

    def _listening(
        self, port: int, *, service_token: str = "", tokens: Path | None = None
    ) -> "Listening":
        from das_serving.server.listening import Listening
        from das_serving.server.logs import log_to_stderr

        log_to_stderr(self.log_level)
        return Listening(
            self.listen or f"127.0.0.1:{port}",
            tls=self.certificates.tls,
            mutual_tls=self.mutual_tls,
            insecure=self.insecure,
            status_address=self.status_listen,
            max_active=self.max_active,
            max_queued=self.max_queued,
            drain_seconds=self.drain_seconds,
            monitored=True,
            service_token=service_token,
            tokens=tokens,
        )


@dataclass(frozen=True)
class Encoders:
    """The embedder's options."""

    encoder: Encoder = ""

    def settings(self) -> "EmbedderSettings":
        from das_embedder.embedder import EmbedderSettings
        from das_serving.models import model_name

        return EmbedderSettings(model_name(self.encoder))


@dataclass(frozen=True)
class Store:
    """The retriever's options."""

    home: Home = None
    qdrant_url: QdrantUrl = ""
    style_model: StyleModel = None
    qdrant_shards: Annotated[
        int | None, number("qdrant_shards", "How many shards a corpus has on a Qdrant server.", 1)
    ] = None
    qdrant_replicas: Annotated[
        int | None, number("qdrant_replicas", "How many copies Qdrant keeps of each shard.", 1)
    ] = None
    qdrant_on_disk: Annotated[
        bool, switch("qdrant_on_disk", "Have a Qdrant server read its indexes from disk.")
    ] = False

    def settings(self) -> "RetrieverSettings":
        from das_retriever.app import RetrieverSettings

        return RetrieverSettings(
            data_folder(self.home),
            self.qdrant_url,
            os.environ.get("DAS_QDRANT_API_KEY", "").strip(),
            self.style_model,
            qdrant_shards=self.qdrant_shards,
            qdrant_replicas=self.qdrant_replicas,
            qdrant_on_disk=self.qdrant_on_disk,
        )


@dataclass(frozen=True)
class Orchestration:
    """The orchestrator's options for its clients, its state and its jobs."""

    home: Home = None
    tokens: Annotated[
        Path | None,
        env_option("Services", "tokens", "The clients' tokens, from `das token`.", "FILE"),
    ] = None
    database_url: DatabaseUrl = ""
    verdict_days: Annotated[float, number("verdict_days", "How long verdicts are cached.", 0)] = (
        30.0
    )
    job_days: Annotated[
        float, number("job_days", "How long a job is kept, from its submission.", 0.001)
    ] = 7.0
    job_workers: Annotated[
        int, number("job_workers", "How many jobs this replica runs at once.", 0)
    ] = 4
    lease_seconds: Annotated[
        float, number("lease_seconds", "How long a dead replica's job waits.", 1)
    ] = 30.0
    max_uploads: Annotated[
        int, number("max_uploads", "The most uploads to work on at once.", 1)
    ] = 8
    upload_idle_seconds: Annotated[
        float, number("upload_idle_seconds", "How long an upload may send nothing.", 0.1)
    ] = 60.0
    recover: Annotated[
        bool,
        switch("recover", "Start on a catalog that is lost or outdated, for `das corpus recover`."),
    ] = False

    def settings(self) -> "OrchestratorSettings":
        from das_orchestrator.app import OrchestratorSettings

        return OrchestratorSettings(
            home=data_folder(self.home),
            database_url=self.database_url,
            verdict_days=self.verdict_days,
            job_days=self.job_days,
            job_workers=self.job_workers,
            lease_seconds=self.lease_seconds,
            tokens=self.tokens,
            max_uploads=self.max_uploads,
            upload_idle_seconds=self.upload_idle_seconds,
            standing=True,
            recovering=self.recover,
        )


def _peer(service: str, more: str = "") -> Any:
    return env_option(
        "Peers",
        f"{service}_address",
        f"The {service}'s replicas: a name, or IP:PORT,IP:PORT.{more}",
        "HOST:PORT",
    )


@dataclass(frozen=True)
class Peers:
    """The options that say where the orchestrator finds the other three services."""

    embedder_address: Annotated[str, _peer("embedder")] = "127.0.0.1:7701"
    retriever_address: Annotated[str, _peer("retriever")] = "127.0.0.1:7702"
    judge_address: Annotated[str, _peer("judge", " Or none.")] = "127.0.0.1:7703"
    patience_seconds: Annotated[
        float, number("patience_seconds", "How long to keep trying one that is away.", 0)
    ] = 20.0
    call_seconds: Annotated[
        float, number("call_seconds", "How long a small call to one may take.", 0.1)
    ] = 30.0


def data_folder(given: Path | None) -> Path:
    from das_serving.folders import default_home

    return given.expanduser() if given else default_home()
