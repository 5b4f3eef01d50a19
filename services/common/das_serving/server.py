"""Starts and stops a gRPC server for one or more services."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from das._rpc import MESSAGE_OPTIONS
from das.errors import SetupError
from das_serving.interceptor import CallInterceptor
from das_serving.logs import log

_CLEAN_UP_SECONDS = 30.0
_SERVER_OPTIONS = (
    *MESSAGE_OPTIONS,
    # Otherwise a second server shares the port without a word.
    ("grpc.so_reuseport", 0),
)


@dataclass(frozen=True)
class Service:
    """A servicer, ready to be put on a server."""

    name: str
    servicer: object
    register: Callable[[Any, grpc.aio.Server], None]


@asynccontextmanager
async def serving(services: Sequence[Service], listen: str) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the address, with the real port in place of port 0."""
    calls = CallInterceptor()
    server = grpc.aio.server(interceptors=[calls], options=_SERVER_OPTIONS)
    for service in services:
        service.register(service.servicer, server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    names = [service.name for service in services]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME], server)
    try:
        port = server.add_insecure_port(listen)
    except RuntimeError:
        raise SetupError(
            f"Cannot listen on {listen}: the port is in use, or the address is not this machine's."
        ) from None
    address = listen if listen.startswith("unix:") else f"{listen.rpartition(':')[0]}:{port}"
    await server.start()
    log.info("listening", services=names, address=address)
    try:
        yield address
    finally:
        await server.stop(grace=0)
        if calls.active:
            await asyncio.wait(calls.active, timeout=_CLEAN_UP_SECONDS)
