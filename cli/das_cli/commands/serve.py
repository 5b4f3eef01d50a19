import signal
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from das_cli import flags
from das_cli.groups import grouped

if TYPE_CHECKING:
    from das_serving.server import Service

app = typer.Typer(help="Run a service, or all four.", no_args_is_help=True)

Listen = Annotated[
    str, typer.Option(metavar="HOST:PORT", envvar="DAS_LISTEN", help="Where to listen.")
]


@app.command()
@grouped
def embedder(
    embedding: flags.Embedding,
    listen: Listen = "127.0.0.1:7701",
    log_level: flags.Logging = flags.LogLevel.INFO,
) -> None:
    """Turn texts into features."""
    from das_embedder.app import embedder_service
    from das_embedder.embedder import EmbedderSettings
    from das_local._stack import model_name

    _serve(embedder_service(EmbedderSettings(model_name(embedding.encoder))), listen, log_level)


@app.command()
@grouped
def retriever(
    home: flags.Home = None,
    qdrant_url: Annotated[
        str, typer.Option(envvar="DAS_QDRANT_URL", help="A Qdrant server, in place of Edge.")
    ] = "",
    listen: Listen = "127.0.0.1:7702",
    log_level: flags.Logging = flags.LogLevel.INFO,
) -> None:
    """Keep documents in Qdrant, and find the nearest."""
    import os

    from das_retriever.app import RetrieverSettings, retriever_service
    from das_serving.folders import default_home

    settings = RetrieverSettings(
        home or default_home(), qdrant_url, os.environ.get("DAS_QDRANT_API_KEY", "")
    )
    _serve(retriever_service(settings), listen, log_level)


@app.command()
@grouped
def judge(
    judge: flags.Judge,
    listen: Listen = "127.0.0.1:7703",
    log_level: flags.Logging = flags.LogLevel.INFO,
) -> None:
    """Compare texts with a language model."""
    from das_judge.app import JudgeSettings, judge_service

    _serve(
        judge_service(JudgeSettings(judge.specs(default="likelihood"))),
        listen,
        log_level,
    )


@app.command()
@grouped
def orchestrator(
    home: flags.Home = None,
    embedder_address: Annotated[
        str, typer.Option(envvar="DAS_EMBEDDER_ADDRESS")
    ] = "127.0.0.1:7701",
    retriever_address: Annotated[
        str, typer.Option(envvar="DAS_RETRIEVER_ADDRESS")
    ] = "127.0.0.1:7702",
    judge_address: Annotated[
        str, typer.Option(envvar="DAS_JUDGE_ADDRESS", help="Or none.")
    ] = "127.0.0.1:7703",
    patience_seconds: Annotated[float, typer.Option(envvar="DAS_PATIENCE_SECONDS")] = 20.0,
    listen: Listen = "127.0.0.1:7700",
    log_level: flags.Logging = flags.LogLevel.INFO,
) -> None:
    """Take clients' calls, and call the other three."""
    from das_orchestrator.app import OrchestratorSettings, orchestrator_service
    from das_serving.folders import default_home

    settings = OrchestratorSettings(
        home=home or default_home(),
        embedder=embedder_address,
        retriever=retriever_address,
        judge="" if judge_address == "none" else judge_address,
        patience_seconds=patience_seconds,
    )
    _serve(orchestrator_service(settings), listen, log_level)


@app.command("all")
@grouped
def everything(
    embedding: flags.Embedding,
    judge: flags.Judge,
    home: flags.Home = None,
    listen: Listen = "127.0.0.1:7700",
    log_level: flags.Logging = flags.LogLevel.INFO,
) -> None:
    """Run all four in one process. Only the orchestrator listens on the address."""
    from das_local._stack import all_services, model_name
    from das_serving.folders import default_home

    judges = judge.specs()
    _until_stopped(
        all_services(home or default_home(), model_name(embedding.encoder), judges, listen),
        log_level,
    )


def _serve(service: "AbstractAsyncContextManager[Service]", listen: str, log_level: str) -> None:
    from collections.abc import AsyncIterator
    from contextlib import asynccontextmanager

    from das_serving.server import serving

    @asynccontextmanager
    async def running() -> AsyncIterator[str]:
        async with service as built, serving([built], listen) as address:
            yield address

    _until_stopped(running(), log_level)


def _until_stopped(running: AbstractAsyncContextManager[str], log_level: str) -> None:
    import asyncio

    from das_serving.logs import log_to_stderr

    async def main() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with running as address:
            print(f"Listening on {address}", flush=True)
            await stop.wait()

    log_to_stderr(log_level)
    asyncio.run(main())
