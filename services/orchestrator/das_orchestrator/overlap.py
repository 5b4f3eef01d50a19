"""Keeps a service busy with the next batch while the last one is being used."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_IN_FLIGHT = 2


async def overlapped(
    work: Callable[[T], Awaitable[R]], items: AsyncIterator[T]
) -> AsyncGenerator[R, None]:
    """Yield the result for each item, in order.

    Closing the generator cancels what has been started.
    """
    started: deque[asyncio.Future[R]] = deque()
    try:
        async for item in items:
            started.append(asyncio.ensure_future(work(item)))
            if len(started) == _IN_FLIGHT:
                yield await started.popleft()
        while started:
            yield await started.popleft()
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)
