"""Describes a service as its server sees it."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import grpc


async def _nothing() -> Any:
    return {}


@dataclass(frozen=True)
class Service:
    """Holds a servicer, with its limits and the hooks that its server calls."""

    name: str
    servicer: object
    register: Callable[[Any, grpc.aio.Server], None]
    #: How many calls it works on at once, and how many more may wait.
    max_active: int = 64
    max_queued: int = 256
    #: Methods that cost little or mostly wait. They have a queue of their own, so that a busy
    #: service still answers them.
    light: Collection[str] = ("Info",)
    #: Methods whose client streams. They take long, so they too have a queue of their own.
    uploads: Collection[str] = ()
    max_uploads: int = 64
    #: How long an upload may send nothing. None for no limit.
    upload_idle_seconds: float | None = None
    #: Whether clients call it. Otherwise the orchestrator does, and says on whose behalf.
    is_public: bool = False
    #: Raises a DasError unless the service can serve now. The first call may load a model.
    check: Callable[[], Awaitable[object]] = _nothing
    #: Metrics of its own. A name that ends in `_total` is a counter, and any other a gauge.
    measure: Callable[[], Awaitable[Mapping[str, float]]] = _nothing
    #: Called when the server begins to shut down.
    drain: Callable[[], Awaitable[object]] = _nothing
