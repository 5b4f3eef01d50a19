"""Turns work that reports as it goes into a stream."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import TypeVar

import anyio

T = TypeVar("T")

Emit = Callable[[T], Awaitable[None]]

_BUFFERED_EVENTS = 64


async def stream_of(
    work: Callable[[Emit[T]], Awaitable[None]], buffered: float = _BUFFERED_EVENTS
) -> AsyncGenerator[T, None]:
    """Yield what `work` emits. A slow reader holds it back, and one who leaves cancels it."""
    sender, receiver = anyio.create_memory_object_stream[T](buffered)

    async def produce() -> None:
        with sender:
            await work(sender.send)

    # No task group: it would lose the events before an error, and cancel the work's own clean-up.
    worker = asyncio.create_task(produce())
    with sender, receiver:
        try:
            async for event in receiver:
                yield event
            await worker
        finally:
            worker.cancel()
            await asyncio.gather(worker, return_exceptions=True)
