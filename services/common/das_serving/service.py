"""A service as its server sees it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import grpc

from das.errors import Overloaded


async def _nothing() -> Any:
    return {}


@dataclass(frozen=True)
class Service:
    """A servicer, with its limits and the hooks that its server calls."""

    name: str
    servicer: object
    register: Callable[[Any, grpc.aio.Server], None]
    #: How many calls it works on at once, and how many more may wait.
    max_active: int = 64
    max_queued: int = 256
    #: Methods that cost little or mostly wait. They have a queue of their own, so that a busy
    #: service still answers them.
    light: Collection[str] = ("Info",)
    #: Raises a DasError unless the service can serve now. The first call may load a model.
    check: Callable[[], Awaitable[object]] = _nothing
    #: Metrics of its own. A name that ends in `_total` is a counter, and any other a gauge.
    measure: Callable[[], Awaitable[Mapping[str, float]]] = _nothing
    #: Called when the server begins to shut down.
    drain: Callable[[], Awaitable[object]] = _nothing


class CallQueue:
    """A bounded queue. Refusing at once lets a caller try another replica, or come back later."""

    def __init__(self, max_active: int, max_queued: int) -> None:
        self._slots = asyncio.Semaphore(max_active)
        self._max_active = max_active
        self._room = max_active + max_queued
        self._present = 0

    @property
    def active(self) -> int:
        return min(self._present, self._max_active)

    @property
    def queued(self) -> int:
        return self._present - self.active

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[None]:
        if self._present >= self._room:
            raise Overloaded("The service has too much work. Try again shortly.")
        self._present += 1
        try:
            async with self._slots:
                yield
        finally:
            self._present -= 1
