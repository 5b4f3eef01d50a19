"""Keeps the gRPC health service true: serving only while every service's own check passes."""

import asyncio
from collections.abc import Sequence

from grpc_health.v1 import health, health_pb2

from das_serving.server.interceptor import to_safe_error
from das_serving.server.logs import log
from das_serving.server.service import Service

_CHECK_SECONDS = 2.0
_SLOWEST_CHECK_SECONDS = 10.0


class Health:
    """Tells the health service whether a server is ready."""

    def __init__(self, services: Sequence[Service]) -> None:
        self.servicer = health.aio.HealthServicer()
        self.ready = False
        self._services = services

    async def set(self, ready: bool) -> None:
        self.ready = ready
        answers = health_pb2.HealthCheckResponse
        for name in ("", *(service.name for service in self._services)):
            await self.servicer.set(name, answers.SERVING if ready else answers.NOT_SERVING)

    async def monitor(self) -> None:
        last_cause = None
        failures = 0
        while True:
            cause = ""
            try:
                for service in self._services:
                    await service.check()
            except Exception as error:
                cause = str(to_safe_error(error))
            if cause != last_cause:
                await self.set(not cause)
                if cause:
                    log.warning("not ready", cause=cause)
                else:
                    log.info("ready")
            last_cause = cause
            failures = failures + 1 if cause else 0
            await asyncio.sleep(min(failures / 4, _SLOWEST_CHECK_SECONDS) or _CHECK_SECONDS)
