"""Ends an upload early: when its client has stopped sending, or when the server has failed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio

from das.errors import DeadlineExceeded

_STOP_SECONDS = 10.0


@asynccontextmanager
async def with_idle_timeout(
    requests: AsyncIterator[Any], seconds: float
) -> AsyncIterator[AsyncIterator[Any]]:
    """Yield the requests up to the one marked `last`, and cut the block short if one is late.

    They are read a little ahead, so the clock also runs while the upload waits for its turn.
    It stands still while the server is the slower of the two.
    """
    sender, receiver = anyio.create_memory_object_stream[Any](1)

    async def read() -> None:
        with sender:
            while (request := await _next(requests, seconds)) is not None:
                await sender.send(request)
                if request.last:
                    return

    with sender, receiver:
        async with asyncio.TaskGroup() as tasks:
            reading = tasks.create_task(read())
            yield receiver
            reading.cancel()


async def _next(requests: AsyncIterator[Any], seconds: float) -> Any:
    try:
        async with asyncio.timeout(seconds):
            return await anext(requests, None)
    except TimeoutError:
        raise DeadlineExceeded(
            f"The upload sent nothing for {seconds:g} seconds, so nothing was changed. Index with "
            "keep_alive=True, or ask the operator for a longer --upload-idle-seconds."
        ) from None


async def wait_for_sender(requests: AsyncIterator[Any]) -> None:
    """Drop the requests of a sender that was asked to stop, until it has, or for a few seconds.

    If a call ends during a write, an asyncio client gets INTERNAL in place of the reason
    (grpc/grpc#36066).
    """
    with suppress(TimeoutError):
        async with asyncio.timeout(_STOP_SECONDS):
            async for _ in requests:
                pass
