"""All four services in one process, joined as they would be in a cluster."""

import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from das_embedder.app import embedder_service
from das_embedder.embedder import EmbedderSettings
from das_judge.app import JudgeSettings, judge_service
from das_judge.spec import JudgeSpec
from das_orchestrator.app import OrchestratorSettings, orchestrator_service
from das_retriever.app import RetrieverSettings, retriever_service
from das_serving.server import serving


@asynccontextmanager
async def all_services(
    home: Path, encoder: str, judges: Sequence[JudgeSpec], listen: str = ""
) -> AsyncIterator[str]:
    """Yield the orchestrator's address: `listen`, or a private socket like that of the others."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        # Only its owner can enter this folder.
        sockets = stack.enter_context(tempfile.TemporaryDirectory(prefix="das-"))
        inner = [
            await enter(retriever_service(RetrieverSettings(home))),
            await enter(embedder_service(EmbedderSettings(encoder, any_encoder=not listen))),
            await enter(judge_service(JudgeSettings(judges))),
        ]
        # A server of their own, which stops last: a cancelled call still needs them to clean up.
        address = await enter(serving(inner, f"unix:{sockets}/inner"))
        settings = OrchestratorSettings(
            home=home, embedder=address, retriever=address, judge=address
        )
        orchestrator = await enter(orchestrator_service(settings))
        yield await enter(serving([orchestrator], listen or f"unix:{sockets}/orchestrator"))


def model_name(name_or_folder: str) -> str:
    """A folder is recorded by its full path, so that it means the same from anywhere."""
    folder = Path(name_or_folder).expanduser()
    return str(folder.resolve()) if name_or_folder and folder.is_dir() else name_or_folder
