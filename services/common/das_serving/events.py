"""Turns work that reports as it goes into a stream."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

Emit = Callable[[T], Awaitable[None]]


async def stream_of(work: Callable[[Emit[T]], Awaitable[None]]) -> AsyncGenerator[T, None]:
    """Yield what `work` emits. A slow reader holds it back, and one who leaves cancels it."""
    events: asyncio.Queue[T] = asyncio.Queue(maxsize=64)
    worker = asyncio.ensure_future(work(events.put))
    waiting: asyncio.Future[T] | None = None
    try:
        while not (worker.done() and events.empty()):
            waiting = waiting or asyncio.ensure_future(events.get())
            await asyncio.wait((worker, waiting), return_when=asyncio.FIRST_COMPLETED)
            if waiting.done():
                yield waiting.result()
                waiting = None
        if waiting and waiting.done():
            yield waiting.result()
        worker.result()
    finally:
        if waiting:
            waiting.cancel()
        worker.cancel()
        await asyncio.gather(worker, return_exceptions=True)
