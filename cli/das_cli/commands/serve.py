"""`das serve` runs one service, or all four, until a signal stops it.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import typer

from das_cli import flags
from das_cli.groups import grouped
from das_cli.server_flags import Encoders, Listen, Orchestration, Peers, Store

if TYPE_CHECKING:
    from das_serving.server.listening import Listening
    from das_serving.server.service import Service

app = typer.Typer(help="Run a service, or all four.", no_args_is_help=True)


@app.command()
@grouped
def embedder(embedding: Encoders, listen: Listen) -> None:
    """Turn texts into features."""
    from das_embedder.app import embedder_service

    _serve(embedder_service(embedding.settings()), listen.inner(7701))


@app.command()
@grouped
def retriever(store: Store, listen: Listen) -> None:
    """Keep documents in Qdrant, and find the nearest."""
    from das_retriever.app import retriever_service

    _serve(retriever_service(store.settings()), listen.inner(7702))


@app.command()
@grouped
def judge(judge: flags.Judge, listen: Listen) -> None:
    """Compare texts with a language model."""
    from das_judge.app import JudgeSettings, judge_service

    _serve(judge_service(JudgeSettings(judge.specs(default="likelihood"))), listen.inner(7703))


@app.command()
@grouped
def orchestrator(orchestration: Orchestration, peers: Peers, listen: Listen) -> None:
    """Take clients' calls, and call the other three."""
    from das_orchestrator.app import orchestrator_service

    settings = replace(
        orchestration.settings(),
        embedder=peers.embedder_address,
        retriever=peers.retriever_address,
        judge="" if peers.judge_address == "none" else peers.judge_address,
        patience_seconds=peers.patience_seconds,
        call_seconds=peers.call_seconds,
        # A certificate alone is for its own clients. An authority says that the others use TLS.
        tls=listen.certificates.tls if listen.certificates.tls_ca else None,
        service_token=os.environ.get("DAS_SERVICE_TOKEN", ""),
    )
    _serve(orchestrator_service(settings), listen.front(orchestration.tokens))


@app.command("all")
@grouped
def everything(
    embedding: Encoders,
    judge: flags.Judge,
    store: Store,
    orchestration: Orchestration,
    listen: Listen,
) -> None:
    """Run all four in one process. Only the orchestrator listens on the address."""
    from das_local.stack import all_services

    listening = listen.front(orchestration.tokens)
    _until_stopped(
        all_services(
            embedding.settings(),
            store.settings(),
            judge.specs(),
            orchestration.settings(),
            listening,
        )
    )


def _serve(service: "AbstractAsyncContextManager[Service]", listening: "Listening") -> None:
    from das_serving.server.lifecycle import serving

    @asynccontextmanager
    async def running() -> AsyncIterator[str]:
        async with service as built, serving([built], listening) as address:
            yield address

    _until_stopped(running())


def _until_stopped(running: AbstractAsyncContextManager[str]) -> None:
    import asyncio

    async def main() -> None:
        loop = asyncio.get_running_loop()
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop.set)
        async with running as address:
            print(f"Listening on {address}", flush=True)
            await stop.wait()
            # A second Ctrl-C does not wait for the drain.
            loop.add_signal_handler(signal.SIGINT, os._exit, 130)

    asyncio.run(main())
