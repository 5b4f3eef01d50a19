"""Makes calls from one service to another."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

import grpc
import tenacity
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from das import Tls
from das.errors import DeadlineExceeded, Overloaded, SetupError, Unavailable
from das.transport.channels import (
    CHANNEL_OPTIONS,
    PARTY_KEY,
    REQUEST_ID_KEY,
    Unreachable,
    bearer,
    target,
    to_das_error,
)
from das.transport.credentials import channel_credentials
from das_serving.fairness.processor import give_way
from das_serving.server.context import current_call

T = TypeVar("T")

#: The deadline of a whole stream, which may carry a whole corpus.
STREAM_SECONDS = 48 * 3600.0
_HEALTH_SECONDS = 10.0
_LATE_ATTEMPTS = 3
# gRPC answers pings outside Python, so a busy replica still does, and only a frozen one does not.
# Its connection is then closed, its calls fail, and it gets no other until it shakes hands again.
_PING_OPTIONS = {
    "grpc.keepalive_time_ms": 2000,
    "grpc.keepalive_timeout_ms": 5000,
    "grpc.http2.ping_timeout_ms": 5000,
    "grpc.keepalive_permit_without_calls": 1,
    # Despite its name, this is how long a handshake may take.
    "grpc.min_reconnect_backoff_ms": 5000,
}


@dataclass(frozen=True, kw_only=True)
class Calling:
    """Says how one service calls the others."""

    #: How long to keep trying a service that is away.
    patience_seconds: float
    #: How long a small call may take.
    call_seconds: float
    tls: Tls | None = None
    token: str = field(default="", repr=False)


class Peer:
    """Connects to the replicas of one service. Calls carry the request id, party and deadline."""

    def __init__(self, service: str, address: str, calling: Calling) -> None:
        # Behind a private socket is this very process, which cannot freeze by itself.
        pings = {} if address.startswith("unix:") else _PING_OPTIONS
        options = list((dict(CHANNEL_OPTIONS) | pings).items())
        if calling.tls:
            credentials = channel_credentials(calling.tls)
            self.channel = grpc.aio.secure_channel(target(address), credentials, options)
        else:
            self.channel = grpc.aio.insecure_channel(target(address), options)
        self.call_seconds = calling.call_seconds
        self._token = bearer(calling.token)
        self._name = f"the {service} at {address}"
        self._patience_seconds = calling.patience_seconds

    async def close(self) -> None:
        await self.channel.close()

    async def is_ready(self) -> bool:
        """Ask one replica whether it is ready. If that one has just gone, the next is asked."""
        try:
            return await self._ask_health()
        except (Unreachable, DeadlineExceeded):
            return await self._ask_health()

    async def _ask_health(self) -> bool:
        with self._translating():
            answer = await HealthStub(self.channel).Check(
                HealthCheckRequest(), timeout=_HEALTH_SECONDS
            )
        return bool(answer.status == answer.SERVING)

    async def call(
        self, method: Any, request: Any, seconds: float | None = None, *, is_paid: bool = False
    ) -> Any:
        """Make a call, with retries.

        `seconds` is each attempt's deadline. A call that `is_paid` for is not repeated when late.
        """

        async def attempt() -> Any:
            with self._translating():
                return await method(request, **self._options(seconds or self.call_seconds))

        response = await self.retrying(attempt, is_paid=is_paid)
        # What the caller does with a large response is work too.
        await give_way()
        return response

    async def call_once(self, method: Any, request: Any) -> Any:
        """Make one quick attempt, for a caller that would sooner go on without it than wait."""
        with self._translating():
            return await method(request, **self._options(_HEALTH_SECONDS))

    async def collect(self, method: Any, request: Any, seconds: float) -> list[Any]:
        """Gather a whole stream, so that a broken one can be asked for again."""

        async def attempt() -> list[Any]:
            async with aclosing(self.stream(method, request, seconds)) as responses:
                return [response async for response in responses]

        return await self.retrying(attempt)

    async def stream(self, method: Any, request: Any, seconds: float) -> AsyncGenerator[Any, None]:
        """Yield a stream's responses.

        Each may take `seconds`, not counting the time that the reader takes.
        """
        call = method(request, **self._options(STREAM_SECONDS))
        try:
            while (response := await self._read(call, seconds)) is not grpc.aio.EOF:
                await give_way()
                yield response
        finally:
            call.cancel()

    async def _read(self, call: Any, seconds: float) -> Any:
        try:
            with self._translating():
                async with asyncio.timeout(seconds):
                    return await call.read()
        except TimeoutError:
            raise DeadlineExceeded(f"No answer in time from {self._name}.") from None

    async def exchange(
        self, method: Any, requests: AsyncIterator[Any], seconds: float
    ) -> AsyncGenerator[Any, None]:
        """Send all of `requests`, then yield the responses. An early response stops the sending."""
        # Written by hand, since gRPC would log what an iterator raises, text and all, and hide it.
        call = method(**self._options(seconds))
        first = asyncio.create_task(call.read())
        try:
            with self._translating():
                async for request in requests:
                    if first.done() or not await self._sent(call.write(request)):
                        break
                await self._sent(call.done_writing())
                response = await first
                while response is not grpc.aio.EOF:
                    yield response
                    response = await call.read()
        finally:
            call.cancel()
            first.cancel()
            await asyncio.gather(first, return_exceptions=True)

    async def _sent(self, write: Awaitable[None]) -> bool:
        """Return whether the call was still open. If not, reading it raises the reason."""
        try:
            await write
        except asyncio.InvalidStateError:
            return False
        except grpc.RpcError as error:
            # The call ended during this write, and gRPC has lost the reason (grpc/grpc#36066).
            if error.code() == grpc.StatusCode.INTERNAL and not error.trailing_metadata():
                raise Unreachable(f"The call was broken off by {self._name}.") from None
            return False
        return True

    async def retrying(self, attempt: Callable[[], Awaitable[T]], *, is_paid: bool = False) -> T:
        """Repeat `attempt` while the service is away, busy or late. The next replica may be well."""
        late = 0

        def may_help(error: BaseException) -> bool:
            nonlocal late
            if not isinstance(error, DeadlineExceeded):
                return isinstance(error, Unavailable | Overloaded)
            late += 1
            return late < _LATE_ATTEMPTS and not is_paid and _seconds_left() > 0

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(may_help),
            wait=tenacity.wait_random_exponential(multiplier=0.1, max=2),
            # Only waiting counts: a call may have run for minutes before its replica died.
            stop=lambda state: state.idle_for >= self._patience_seconds,
            reraise=True,
        )
        return await retrying(attempt)

    def _options(self, seconds: float) -> dict[str, Any]:
        call = current_call.get()
        metadata = ((REQUEST_ID_KEY, call.request_id), (PARTY_KEY, quote(call.party)), *self._token)
        return {"timeout": min(seconds, _seconds_left()), "metadata": metadata}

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


def _seconds_left() -> float:
    """Return the seconds until the deadline of the call that is being served."""
    deadline = current_call.get().deadline
    return math.inf if deadline is None else deadline - time.monotonic()
