"""Holds facts about the call being served, which follow it into tasks, threads and further calls."""

from contextvars import ContextVar
from dataclasses import dataclass, field

from das_serving.auth.access import Caller
from das_serving.auth.permits import Permit


def _nobody() -> Permit:
    return Permit(Caller(name="", corpora=(), actions=()))


@dataclass(frozen=True)
class Call:
    """Describes the call that is being served."""

    request_id: str = ""
    #: By `time.monotonic`, or None where the caller set no deadline.
    deadline: float | None = None
    permit: Permit = field(default_factory=_nobody)
    #: Whose share of the server it uses: a token's, a certificate's, or else a connection's.
    party: str = ""


current_call = ContextVar("current_call", default=Call())  # noqa: B039 (it is frozen)
