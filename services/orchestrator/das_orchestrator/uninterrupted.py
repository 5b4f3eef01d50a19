"""Puts a cancellation off until a step has ended."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


async def uninterrupted(step: Awaitable[T]) -> T:
    """Await a step that takes something which a clean-up must give back, such as a lease.

    A transaction goes on in its thread when its caller is cancelled. The clean-up could then
    overtake it, and find nothing to give back. The step must have a deadline of its own.
    """
    task = asyncio.ensure_future(step)
    cancellation = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation from task.exception()
    return task.result()
