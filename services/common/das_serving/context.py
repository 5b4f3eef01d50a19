"""Facts about the call being served, which follow it into tasks, threads and further calls."""

from contextvars import ContextVar
from dataclasses import dataclass

from das_serving.access import Caller


@dataclass(frozen=True)
class Call:
    """The call that is being served."""

    request_id: str = ""
    #: By `time.monotonic`, or None where the caller set no deadline.
    deadline: float | None = None
    caller: Caller = Caller(name="", corpora=(), actions=())  # noqa: RUF009 (it is frozen)


current_call = ContextVar("current_call", default=Call())  # noqa: B039 (it is frozen)
