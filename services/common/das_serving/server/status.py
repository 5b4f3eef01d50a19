"""Serves probes and Prometheus metrics over plain HTTP, since Kubernetes' own gRPC probe cannot speak TLS."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

import prometheus_client as prometheus
from aiohttp import web
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from das.errors import DasError
from das_serving.server.health import Health
from das_serving.server.interceptor import CallInterceptor
from das_serving.server.listening import cannot_listen, split_address
from das_serving.server.logs import log
from das_serving.server.service import Service

_BUCKET_SECONDS = (0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300, 1800)


class _Readings(Collector):
    def __init__(self) -> None:
        self.values: Mapping[str, float] = {}

    def collect(self) -> Iterator[Metric]:
        for name, value in self.values.items():
            family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            yield family(f"das_{name}", name.replace("_", " "), value)


@asynccontextmanager
async def status_pages(
    address: str, services: Sequence[Service], calls: CallInterceptor, health: Health
) -> AsyncIterator[None]:
    registry = prometheus.CollectorRegistry()
    readings = _Readings()
    registry.register(readings)
    prometheus.ProcessCollector(registry=registry)
    durations = prometheus.Histogram(
        "das_call_seconds",
        "Finished calls",
        ("method", "status"),
        buckets=_BUCKET_SECONDS,
        registry=registry,
    )
    calls.observe = lambda method, status, seconds: durations.labels(method, status).observe(
        seconds
    )

    async def live(_: web.Request) -> web.Response:
        return web.Response(text="live\n")

    async def ready(_: web.Request) -> web.Response:
        return (
            web.Response(text="ready\n")
            if health.ready
            else web.Response(status=503, text="not ready\n")
        )

    async def metrics(_: web.Request) -> web.Response:
        values: dict[str, float] = {
            "ready": health.ready,
            "calls_active": sum(queue.active for queue in calls.queues),
            "calls_queued": sum(queue.queued for queue in calls.queues),
        }
        for service in services:
            with suppress(DasError):
                values |= await service.measure()
        readings.values = values
        return web.Response(body=prometheus.generate_latest(registry), content_type="text/plain")

    app = web.Application()
    app.add_routes([web.get(f"/{page.__name__}", page) for page in (live, ready, metrics)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *split_address(address)).start()
        except OSError:
            raise cannot_listen(address) from None
        log.info("status pages", port=runner.addresses[0][1])
        yield
    finally:
        await runner.cleanup()
