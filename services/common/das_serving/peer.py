"""Calls from one service to another."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import Any, TypeVar

import grpc
import tenacity
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from das import Tls
from das.errors import Overloaded, SetupError, Unavailable
from das.transport.channels import CHANNEL_OPTIONS, REQUEST_ID_KEY, bearer, target, to_das_error
from das.transport.credentials import channel_credentials
from das_serving.context import current_call

T = TypeVar("T")

# No call is without a deadline. This one allows for a first download of a model.
_CALL_SECONDS = 3600.0
_HEALTH_SECONDS = 10.0


class Peer:
    """A connection to the replicas of one service. Calls carry the request id and the deadline."""

    def __init__(
        self, service: str, address: str, patience_seconds: float, tls: Tls | None, token: str
    ) -> None:
        if tls:
            self.channel = grpc.aio.secure_channel(
                target(address), channel_credentials(tls), CHANNEL_OPTIONS
            )
        else:
            self.channel = grpc.aio.insecure_channel(target(address), CHANNEL_OPTIONS)
        self._token = bearer(token)
        self._name = f"the {service} at {address}"
        self._patience_seconds = patience_seconds

    async def close(self) -> None:
        await self.channel.close()

    async def is_ready(self) -> bool:
        """What one replica says of its health. It is asked once, without patience."""
        with self._translating():
            answer = await HealthStub(self.channel).Check(
                HealthCheckRequest(), timeout=_HEALTH_SECONDS
            )
        return bool(answer.status == answer.SERVING)

    async def call(self, method: Any, request: Any) -> Any:
        async def attempt() -> Any:
            with self._translating():
                return await method(request, **self._options(_CALL_SECONDS))

        return await self.retrying(attempt)

    async def call_once(self, method: Any, request: Any) -> Any:
        """A quick call, for a caller that would sooner go on without it than wait."""
        with self._translating():
            return await method(request, **self._options(_HEALTH_SECONDS))

    async def collect(self, method: Any, request: Any) -> list[Any]:
        """Gather a whole stream, so that a broken one can be asked for again."""

        async def attempt() -> list[Any]:
            async with aclosing(self.stream(method, request)) as responses:
                return [response async for response in responses]

        return await self.retrying(attempt)

    async def stream(self, method: Any, request: Any) -> AsyncGenerator[Any, None]:
        call = method(request, **self._options(_CALL_SECONDS))
        try:
            with self._translating():
                async for response in call:
                    yield response
        finally:
            call.cancel()

    async def exchange(
        self, method: Any, requests: AsyncIterator[Any], seconds: float
    ) -> AsyncGenerator[Any, None]:
        """Send all of `requests`, then yield the responses."""
        # Written by hand, since gRPC would log what an iterator raises, text and all, and hide it.
        call = method(**self._options(seconds))
        try:
            with self._translating():
                async for request in requests:
                    if not await _sent(call.write(request)):
                        break
                await _sent(call.done_writing())
                async for response in call:
                    yield response
        finally:
            call.cancel()

    async def retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Repeat `attempt` while the service is away or busy. The next replica may be well."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type((Unavailable, Overloaded)),
            wait=tenacity.wait_random_exponential(multiplier=0.1, max=2),
            # Only waiting counts: a call may have run for minutes before its replica died.
            stop=lambda state: state.idle_for >= self._patience_seconds,
            reraise=True,
        )
        return await retrying(attempt)

    def _options(self, seconds: float) -> dict[str, Any]:
        call = current_call.get()
        if call.deadline is not None:
            seconds = min(seconds, call.deadline - time.monotonic())
        return {"timeout": seconds, "metadata": ((REQUEST_ID_KEY, call.request_id), *self._token)}

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.UNAUTHENTICATED:
                # The client's own token is not at fault.
                raise SetupError(
                    f"The orchestrator was refused by {self._name}. Give both the same DAS_SERVICE_TOKEN."
                ) from None
            raise to_das_error(error, self._name) from None


async def _sent(write: Awaitable[None]) -> bool:
    """Whether the call was still open. If not, reading it raises the reason."""
    try:
        await write
    except (asyncio.InvalidStateError, grpc.RpcError):
        return False
    return True
