"""What happens around every call: credentials, a queue, a log line, and errors as status codes."""

import asyncio
import re
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from typing import Any

import grpc
import structlog

from das.errors import DasError, Unavailable
from das.transport.channels import ERROR_KEY, REQUEST_ID_KEY, TOKEN_KEY, Unreachable, as_dict
from das_serving.access import Caller, Gate
from das_serving.context import Call, current_call
from das_serving.logs import log, log_fault
from das_serving.service import CallQueue, Service

Context = grpc.aio.ServicerContext[Any, Any]

_REQUEST_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
# gRPC drops the whole status when its metadata passes 8 KiB, and escaping can triple a message.
_MAX_MESSAGE_BYTES = 2000
_LIGHT_CALLS = 1000


class CallInterceptor(grpc.aio.ServerInterceptor):
    """Wraps every call to a DAS service."""

    def __init__(self, services: Sequence[Service], gate: Gate) -> None:
        self._gate = gate
        self.queues = {s.name: CallQueue(s.max_active, s.max_queued) for s in services}
        light = CallQueue(_LIGHT_CALLS, 0)
        self._light = {f"/{s.name}/{method}": light for s in services for method in s.light}
        #: Told of each finished call: its method, status and seconds.
        self.observe: Callable[[str, str, float], None] = lambda *_: None
        #: The calls being served. A cancelled one stays here until it has cleaned up.
        self.active: set[asyncio.Task[Any]] = set()

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        handler = await continuation(handler_call_details)
        method = handler_call_details.method
        if handler is None or not method.startswith("/das."):
            return handler

        async def unary(request: Any, context: Context) -> Any:
            async with self._serving(method, context):
                return await handler.unary_unary(request, context)

        async def stream(request: Any, context: Context) -> None:
            respond = handler.unary_stream or handler.stream_stream
            async with (
                self._serving(method, context),
                aclosing(respond(request, context)) as responses,
            ):
                async for response in responses:
                    await _write(context, response)

        if handler.unary_unary:
            return handler._replace(unary_unary=unary)
        if handler.unary_stream:
            return handler._replace(unary_stream=stream)
        return handler._replace(stream_stream=stream)

    @asynccontextmanager
    async def _serving(self, method: str, context: Context) -> AsyncIterator[None]:
        started = time.monotonic()
        call = _describe(context)
        current_call.set(call)
        structlog.contextvars.bind_contextvars(request_id=call.request_id)
        task = asyncio.current_task()
        assert task
        self.active.add(task)
        status = "OK"
        try:
            current_call.set(replace(call, caller=self._admit(context)))
            async with (self._light.get(method) or self.queues[method.split("/")[1]]).entered():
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

    def _admit(self, context: Context) -> Caller:
        names = context.auth_context().get("x509_common_name") or context.peer_identities() or [b""]
        authorization = as_dict(context.invocation_metadata()).get(TOKEN_KEY, "")
        return self._gate.admit(authorization, next(iter(names)).decode(errors="replace")[:100])


def to_safe_error(error: BaseException) -> DasError:
    """The error to tell a client of. An unexpected one's own words could hold a document."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Unreachable):
        return Unavailable(str(error))
    if isinstance(error, DasError):
        return error
    log_fault(error)
    return DasError(f"Internal error. Its log line has request id {current_call.get().request_id}.")


async def _write(context: Context, response: Any) -> None:
    try:
        await context.write(response)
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
