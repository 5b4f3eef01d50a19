"""Wraps every call with credentials, a queue, a log line, and errors as status codes."""

import asyncio
import re
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

import grpc
import structlog

from das.errors import DasError, Unavailable
from das.transport.channels import (
    ERROR_KEY,
    PARTY_KEY,
    REQUEST_ID_KEY,
    TOKEN_KEY,
    Unreachable,
    as_dict,
)
from das_serving.auth.access import LOCAL_CALLER, Caller, Gate, Token
from das_serving.auth.permits import Permit
from das_serving.fairness.processor import CallPacer
from das_serving.fairness.queues import FairQueue
from das_serving.server.context import Call, current_call
from das_serving.server.logs import log, log_fault
from das_serving.server.service import Service
from das_serving.server.uploads import with_idle_timeout

Context = grpc.aio.ServicerContext[Any, Any]

_REQUEST_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
# gRPC drops the whole status when its metadata passes 8 KiB, and escaping can triple a message.
_MAX_MESSAGE_BYTES = 2000
_LIGHT_CALLS = 1000
# There may be a thousand of them, and they spend nothing.
_LIGHT_CHECK_SECONDS = 2.0


@dataclass(frozen=True)
class _Lane:
    """Says how the calls to some of a service's methods are let in."""

    queue: FairQueue
    pacer: CallPacer
    is_public: bool
    is_light: bool = False
    idle_seconds: float | None = None


class CallInterceptor(grpc.aio.ServerInterceptor):
    """Wraps every call to a DAS service."""

    def __init__(self, services: Sequence[Service], gate: Gate) -> None:
        self._gate = gate
        #: By `SERVICE/METHOD`, or by `SERVICE` for its other methods.
        self._lanes: dict[str, _Lane] = {}
        #: The queues of all but the light calls.
        self.queues: list[FairQueue] = []
        for service in services:
            self._add_lanes(service)
        #: Told of each finished call: its method, status and seconds.
        self.observe: Callable[[str, str, float], None] = lambda *_: None
        #: The calls being served. A cancelled one stays here until it has cleaned up.
        self.active: set[asyncio.Task[Any]] = set()

    def _add_lanes(self, service: Service) -> None:
        main = FairQueue(service.max_active, service.max_queued, keeps_room=True)
        uploads = FairQueue(service.max_uploads, service.max_queued, keeps_room=True)
        light = FairQueue(_LIGHT_CALLS, 0, keeps_room=True)
        self.queues += [main, uploads]
        lane = partial(_Lane, pacer=CallPacer(), is_public=service.is_public)
        self._lanes[service.name] = lane(main)
        for method in service.uploads:
            self._lanes[f"{service.name}/{method}"] = lane(
                uploads, idle_seconds=service.upload_idle_seconds
            )
        for method in service.light:
            self._lanes[f"{service.name}/{method}"] = lane(light, is_light=True)

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        method = handler_call_details.method
        if handler is None or not method.startswith("/das."):
            return handler
        lane = self._lanes.get(method.removeprefix("/")) or self._lanes[method.split("/")[1]]

        async def unary(request: Any, context: Context) -> Any:
            async with self._serving(method, lane, context), _in_turn(lane):
                return await handler.unary_unary(request, context)

        async def stream(request: Any, context: Context) -> None:
            respond = handler.unary_stream or handler.stream_stream
            async with self._serving(method, lane, context):
                # Sent with the first response instead, the headers could be cut short by a timeout
                # or a revocation, and gRPC would then fail to send the status.
                await _sending(context.send_initial_metadata(()))
                async with (
                    _timed(request, lane) as timed,
                    _in_turn(lane),
                    _while_permitted(lane),
                    aclosing(respond(timed, context)) as responses,
                ):
                    async for response in responses:
                        await _sending(context.write(response))

        if handler.unary_unary:
            return handler._replace(unary_unary=unary)
        if handler.unary_stream:
            return handler._replace(unary_stream=stream)
        return handler._replace(stream_stream=stream)

    @asynccontextmanager
    async def _serving(self, method: str, lane: _Lane, context: Context) -> AsyncIterator[None]:
        started = time.monotonic()
        call = _describe(context)
        current_call.set(call)
        structlog.contextvars.bind_contextvars(request_id=call.request_id)
        task = asyncio.current_task()
        assert task
        self.active.add(task)
        status = "OK"
        try:
            permit = self._admit(context)
            party = _party(permit.caller, lane, context)
            current_call.set(replace(call, permit=permit, party=party))
            yield
        except asyncio.CancelledError:
            status = "CANCELLED"
            raise
        except Exception as error:
            safe = to_safe_error(error)
            status = safe.status
            message = str(safe).encode()[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
            await context.abort(
                grpc.StatusCode[status], message, ((ERROR_KEY, type(safe).__name__),)
            )
        finally:
            self.active.discard(task)
            seconds = round(time.monotonic() - started, 4)
            log.info("call", method=method, status=status, seconds=seconds)
            self.observe(method, status, seconds)

    def _admit(self, context: Context) -> Permit:
        names = context.auth_context().get("x509_common_name") or context.peer_identities() or [b""]
        authorization = as_dict(context.invocation_metadata()).get(TOKEN_KEY, "")
        caller = self._gate.admit(authorization, next(iter(names)).decode(errors="replace")[:100])
        if isinstance(caller, Token):
            return Permit(caller, partial(self._gate.look_up, caller.name, caller.sha256))
        return Permit(caller)


def _party(caller: Caller, lane: _Lane, context: Context) -> str:
    if not lane.is_public:
        return unquote(as_dict(context.invocation_metadata()).get(PARTY_KEY, ""))
    connection = context.peer()
    # Without credentials, clients differ only by connection. A private socket has just one.
    if caller.name == LOCAL_CALLER and not connection.startswith("unix"):
        return connection
    return caller.name


def _timed(request: Any, lane: _Lane) -> AbstractAsyncContextManager[Any]:
    if lane.idle_seconds is None:
        return nullcontext(request)
    return with_idle_timeout(request, lane.idle_seconds)


@asynccontextmanager
async def _in_turn(lane: _Lane) -> AsyncIterator[None]:
    await lane.pacer.wait()
    async with lane.queue.entered():
        await current_call.get().permit.confirm()
        yield


def _while_permitted(lane: _Lane) -> AbstractAsyncContextManager[None]:
    permit = current_call.get().permit
    return permit.enforced(_LIGHT_CHECK_SECONDS) if lane.is_light else permit.enforced()


def to_safe_error(error: BaseException) -> DasError:
    """Return the error to tell a client of. An unexpected one's own words could hold a document."""
    error = first_cause(error)
    if isinstance(error, Unreachable):
        return Unavailable(str(error))
    if isinstance(error, DasError):
        return error
    log_fault(error)
    return DasError(f"Internal error. Its log line has request id {current_call.get().request_id}.")


def first_cause(error: BaseException) -> BaseException:
    """Return the error that brought a group of tasks down."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


async def _sending(send: Awaitable[None]) -> None:
    try:
        await send
    except (grpc.aio.InternalError, grpc.aio.BaseError, asyncio.InvalidStateError):
        # The client has left, and gRPC has not cancelled this task yet.
        raise asyncio.CancelledError from None


def _describe(context: Context) -> Call:
    request_id = as_dict(context.invocation_metadata()).get(REQUEST_ID_KEY, "")
    remaining = context.time_remaining()
    return Call(
        request_id if _REQUEST_ID.fullmatch(request_id) else uuid.uuid4().hex,
        None if remaining is None else time.monotonic() + remaining,
    )
