"""An event loop in the background, for callers that have none."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import cache
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def entered(manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
    value = asyncio.run_coroutine_threadsafe(manager.__aenter__(), _loop()).result()
    try:
        yield value
    finally:
        asyncio.run_coroutine_threadsafe(manager.__aexit__(None, None, None), _loop()).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for the whole process: gRPC's poller misbehaves when several loops share it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="das-services", daemon=True).start()
    return loop
