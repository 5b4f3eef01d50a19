"""All four services in one process, joined as they would be in a cluster."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from functools import partial

from das import Client
from das_embedder.app import embedder_service
from das_embedder.embedder import EmbedderSettings
from das_judge.app import JudgeSettings, judge_service
from das_judge.spec import JudgeSpec
from das_local._loop import entered
from das_local._sockets import socket_folder
from das_orchestrator.app import OrchestratorSettings, orchestrator_service
from das_retriever.app import RetrieverSettings, retriever_service
from das_serving.server.lifecycle import serving
from das_serving.server.listening import Listening
from das_serving.server.service import Service

# There is no other replica to turn to, so a slow answer is better than none.
_CALL_SECONDS = 600.0


@contextmanager
def connected(
    embedder: EmbedderSettings,
    retriever: RetrieverSettings,
    judges: Sequence[JudgeSpec],
    orchestrator: OrchestratorSettings,
) -> Iterator[Client]:
    """Run the services in the background, and yield a client of them."""
    services = all_services(embedder, retriever, judges, orchestrator)
    with entered(services) as address, Client(address, token="") as client:
        client.embedded = True
        yield client


@asynccontextmanager
async def all_services(
    embedder: EmbedderSettings,
    retriever: RetrieverSettings,
    judges: Sequence[JudgeSpec],
    orchestrator: OrchestratorSettings,
    listening: Listening | None = None,
) -> AsyncIterator[str]:
    """Yield the orchestrator's address: that of `listening`, or a private socket like the others'."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        sockets = stack.enter_context(socket_folder())
        inner = [await enter(retriever_service(retriever)), await enter(embedder_service(embedder))]
        judge = await enter(judge_service(JudgeSettings(judges)))
        # Servers of their own, which stop last: a cancelled call still needs them to clean up.
        address, judge_address = [
            await enter(
                serving(services, Listening(f"unix:{sockets}/{name}", monitored=bool(listening)))
            )
            for name, services in (("inner", inner), ("judge", [judge]))
        ]
        joined = replace(
            orchestrator,
            embedder=address,
            retriever=address,
            judge=judge_address,
            patience_seconds=0,
            call_seconds=_CALL_SECONDS,
            tokens=listening.tokens if listening else None,
        )
        front = await enter(orchestrator_service(joined))
        if listening:
            front = replace(front, measure=partial(_measure_all, [front, judge]))
        yield await enter(serving([front], listening or Listening(f"unix:{sockets}/orchestrator")))


async def _measure_all(services: Sequence[Service]) -> dict[str, float]:
    return {
        name: value for service in services for name, value in (await service.measure()).items()
    }
