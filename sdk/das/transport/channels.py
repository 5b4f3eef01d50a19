"""What every gRPC connection in DAS has in common: options, metadata and error translation."""

import json
from typing import Any

import grpc

from das import errors
from das.limits import MAX_MESSAGE_BYTES

DEFAULT_ADDRESS = "127.0.0.1:7700"

TOKEN_KEY = "authorization"
REQUEST_ID_KEY = "x-request-id"
# On whose behalf the orchestrator calls another service. From a client it is ignored.
PARTY_KEY = "das-party"
# Names the DasError class. Its presence also tells a service's message from gRPC's own.
ERROR_KEY = "das-error"

MESSAGE_OPTIONS = (
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
)
CHANNEL_OPTIONS = (
    *MESSAGE_OPTIONS,
    # The default policy sends every call to one replica.
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Otherwise a new client inherits the back-off of an earlier one to the same address.
    ("grpc.use_local_subchannel_pool", 1),
    # A machine that vanishes closes no connection.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    # Texts go to the address that was named, not to a proxy that the environment happens to set.
    ("grpc.enable_http_proxy", 0),
)


def target(address: str) -> str:
    """gRPC's name for an address. Several `IP:PORT`, parted by commas, are replicas."""
    return f"ipv4:{address}" if "," in address and address[0].isdigit() else address


def bearer(token: str) -> list[tuple[str, str]]:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise errors.SetupError("The token holds a character that no token has.")
    return [(TOKEN_KEY, f"Bearer {token}")] if token else []


def named_error(kind: str, message: str | None) -> errors.DasError:
    by_name = {known.__name__: known for known in errors.DasError.__subclasses__()}
    return by_name.get(kind, errors.DasError)(message)


def as_dict(metadata: Any) -> dict[str, str]:
    return {key: str(value) for key, value in metadata or ()}


def to_das_error(error: grpc.RpcError, peer: str) -> errors.DasError:
    """Turn a failed call into the error that the service raised. `peer` names the service."""
    trailers = as_dict(error.trailing_metadata())
    if ERROR_KEY in trailers:
        return named_error(trailers[ERROR_KEY], error.details())
    match error.code():
        case grpc.StatusCode.UNAVAILABLE:
            return Unreachable(
                f"Cannot reach {peer}. Is it running and ready, and are the address and the TLS "
                "settings right?"
            )
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            return errors.DeadlineExceeded(f"No answer in time from {peer}.")
        case grpc.StatusCode.CANCELLED:
            return Unreachable(f"The call was broken off by {peer}.")
        case grpc.StatusCode.RESOURCE_EXHAUSTED:
            return errors.InvalidInput(
                f"A message for {peer} is over {MAX_MESSAGE_BYTES >> 20} MiB. Send less at once."
            )
        case grpc.StatusCode.UNIMPLEMENTED:
            return errors.SetupError(f"Another service, or an older release, answers as {peer}.")
    return errors.DasError(f"A call to {peer} failed with {error.code().name}.")


class Unreachable(errors.Unavailable):
    """The connection itself failed, so the call may be repeated on another."""
