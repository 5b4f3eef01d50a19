"""An event loop in the background, for callers that have none."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager
from typing import TypeVar

from anyio.from_thread import BlockingPortalProvider

T = TypeVar("T")

# One loop serves the process to its end: gRPC's poller misbehaves when several loops share it.
_PORTALS = BlockingPortalProvider()
_FOR_GOOD = ExitStack()


@contextmanager
def entered(manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
    portal = _FOR_GOOD.enter_context(_PORTALS)
    wrapped = portal.wrap_async_context_manager(manager)
    value = wrapped.__enter__()
    try:
        yield value
    finally:
        # The caller's error is not passed on: a KeyboardInterrupt would end the loop.
        wrapped.__exit__(None, None, None)
