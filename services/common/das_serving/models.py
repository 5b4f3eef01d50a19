"""Loads a local model once, off the event loop, and with a clear word when it fails."""

import asyncio
import contextvars
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from das.errors import SetupError
from das_serving.fairness.queues import FairQueue

T = TypeVar("T")


class ModelThread:
    """Runs a model's work a piece at a time. A piece that is cancelled while it waits never runs."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="model")
        self._queue = FairQueue(1)

    async def run(self, work: Callable[[], T]) -> T:
        context = contextvars.copy_context()
        loop = asyncio.get_running_loop()
        async with self._queue.entered():
            return await loop.run_in_executor(self._executor, context.run, work)


@contextmanager
def loading(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # No document is in play yet, so the library's own words are safe to pass on.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise SetupError(
            f"Cannot load the model {model}: {cause} "
            "(Give a Hugging Face name or a folder; a first use needs the network.)"
        ) from error


def model_name(name_or_folder: str) -> str:
    """Return the name to record for a model.

    A folder gets its full path, which means the same from anywhere.
    """
    folder = Path(name_or_folder).expanduser()
    return str(folder.resolve()) if name_or_folder and folder.is_dir() else name_or_folder
