"""Starts and stops a gRPC server for one or more services."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health import SERVICE_NAME as HEALTH_SERVICE
from grpc_reflection.v1alpha import reflection

from das.transport.channels import MESSAGE_OPTIONS
from das.transport.credentials import server_credentials
from das_serving.auth.access import Gate
from das_serving.server.health import Health
from das_serving.server.interceptor import CallInterceptor
from das_serving.server.listening import Listening, cannot_listen, is_loopback
from das_serving.server.logs import log
from das_serving.server.service import Service

_CLEAN_UP_SECONDS = 30.0
_SERVER_OPTIONS = (
    *MESSAGE_OPTIONS,
    # Otherwise a second server shares the port without a word.
    ("grpc.so_reuseport", 0),
    # Callers then look the name up again, and find new replicas. Calls under way may finish.
    ("grpc.max_connection_age_ms", 120_000),
    # The orchestrator pings, with or without a call, to notice a frozen replica.
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ("grpc.keepalive_permit_without_calls", 1),
    # Past these, gRPC cancels calls before the queues can queue or refuse them.
    ("grpc.server.max_pending_requests", 10_000),
    ("grpc.server.max_pending_requests_hard_limit", 20_000),
)


@asynccontextmanager
async def serving(services: Sequence[Service], listening: Listening) -> AsyncIterator[str]:
    """Serve until the block ends. Yields the address, with the real port in place of port 0."""
    services = [_limited(service, listening) for service in services]
    calls = CallInterceptor(services, Gate(listening.tokens, listening.service_token))
    health = Health(services)
    server = grpc.aio.server(interceptors=[calls], options=_SERVER_OPTIONS)
    for service in services:
        service.register(service.servicer, server)
    health_pb2_grpc.add_HealthServicer_to_server(health.servicer, server)
    names = [service.name for service in services]
    reflection.enable_server_reflection([*names, HEALTH_SERVICE], server)
    address = _bind(server, listening)
    await health.set(not listening.monitored)
    async with AsyncExitStack() as stack:
        if listening.status_address:
            # Its web server is slow to import, and embedded services have no use for it.
            from das_serving.server.status import status_pages

            await stack.enter_async_context(
                status_pages(listening.status_address, services, calls, health)
            )
        await server.start()
        log.info("listening", services=names, address=address)
        monitor = asyncio.create_task(health.monitor()) if listening.monitored else None
        try:
            yield address
        finally:
            if monitor:
                monitor.cancel()
            await health.set(False)
            await asyncio.gather(
                server.stop(listening.drain_seconds), *(service.drain() for service in services)
            )
            if calls.active:
                await asyncio.wait(calls.active, timeout=_CLEAN_UP_SECONDS)


def _limited(service: Service, listening: Listening) -> Service:
    queued = service.max_queued if listening.max_queued is None else listening.max_queued
    return replace(
        service, max_active=listening.max_active or service.max_active, max_queued=queued
    )


def _bind(server: grpc.aio.Server, listening: Listening) -> str:
    address = listening.address
    tls = listening.tls
    try:
        if tls and (tls.cert or tls.key):
            port = server.add_secure_port(
                address, server_credentials(tls, mutual=listening.mutual_tls)
            )
        else:
            port = server.add_insecure_port(address)
            if not is_loopback(address):
                log.warning("Without --tls-cert, texts and tokens cross the network unencrypted.")
    except RuntimeError:
        raise cannot_listen(address) from None
    return address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
