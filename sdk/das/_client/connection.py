"""A client's channel to an orchestrator."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from das._tls import Tls
from das.errors import Unavailable
from das.transport.channels import (
    CHANNEL_OPTIONS,
    REQUEST_ID_KEY,
    Unreachable,
    bearer,
    target,
    to_das_error,
)
from das.transport.credentials import channel_credentials
from das.v1.orchestrator_pb2_grpc import OrchestratorStub

T = TypeVar("T")

_QUICK_CALL_SECONDS = 120.0
_RECONNECT_SECONDS = 60.0


class Connection:
    """A gRPC channel that gives each call a token and a deadline, and raises DAS's errors."""

    def __init__(self, address: str, timeout: float | None, token: str, tls: Tls | None) -> None:
        self._name = f"the orchestrator at {address}"
        self._timeout = timeout
        self._token = bearer(token)
        if address.startswith("tls://"):
            address = address.removeprefix("tls://")
            tls = tls or Tls()
        if tls:
            self.channel = grpc.secure_channel(
                target(address), channel_credentials(tls), CHANNEL_OPTIONS
            )
        else:
            self.channel = grpc.insecure_channel(target(address), CHANNEL_OPTIONS)
        self.stub = OrchestratorStub(self.channel)

    def call(self, method: Any, request: Message, *, quick: bool = True) -> Any:
        timeout = self._timeout or (_QUICK_CALL_SECONDS if quick else None)
        with self._translating():
            return method(request, timeout=timeout, metadata=self._metadata())

    def stream(self, method: Any, request: Message | Iterator[Message]) -> Iterator[Any]:
        call = method(request, timeout=self._timeout, metadata=self._metadata())
        try:
            with self._translating():
                yield from call
        finally:
            call.cancel()

    def resuming(
        self, rest: Callable[[], Iterator[T]], *, on: type[Unavailable] = Unreachable
    ) -> Iterator[T]:
        """Ask again for the `rest` of a stream that breaks. One that never began is an error at once."""
        give_up = 0.0
        while True:
            received = False
            try:
                for item in rest():
                    received = True
                    yield item
                return
            except on:
                if received and not self._timeout:
                    give_up = time.monotonic() + _RECONNECT_SECONDS
                if time.monotonic() >= give_up:
                    raise
                time.sleep(0.5)

    def _metadata(self) -> tuple[tuple[str, str], ...]:
        return ((REQUEST_ID_KEY, uuid.uuid4().hex), *self._token)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            raise to_das_error(error, self._name) from None
