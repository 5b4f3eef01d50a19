"""An event loop in the background, for callers that have none."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, contextmanager
from functools import cache
from typing import TypeVar

import anyio
from anyio.from_thread import BlockingPortal

T = TypeVar("T")


@contextmanager
def entered(manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
    wrapped = _portal().wrap_async_context_manager(manager)
    value = wrapped.__enter__()
    try:
        yield value
    finally:
        # The caller's error is not passed on: a KeyboardInterrupt would end the loop.
        wrapped.__exit__(None, None, None)


@cache
def _portal() -> BlockingPortal:
    """One for the whole process: gRPC's poller misbehaves when several loops share it.

    anyio's `start_blocking_portal` joins its thread when it is collected, which hangs the exit.
    """
    opened: Future[BlockingPortal] = Future()

    async def serve() -> None:
        async with BlockingPortal() as portal:
            opened.set_result(portal)
            await portal.sleep_until_stopped()

    threading.Thread(target=anyio.run, args=(serve,), name="das-services", daemon=True).start()
    return opened.result()
