"""Everything that DAS raises on purpose. A message says where, what, and what to do."""

from typing import ClassVar


class DasError(Exception):
    """The base of all errors. By itself, a fault inside DAS."""

    #: The name of the gRPC status code that carries this error.
    status: ClassVar[str] = "INTERNAL"
    #: What the `das` command exits with.
    exit_code: ClassVar[int] = 1


class InvalidInput(DasError):
    """A file, option or request is wrong, or past a limit."""

    status = "INVALID_ARGUMENT"
    exit_code = 2


class NotFound(DasError):
    """There is no such corpus, document, judge or job."""

    status = "NOT_FOUND"
    exit_code = 3


class Unavailable(DasError):
    """A service or a model's endpoint cannot be reached. Trying later may work."""

    status = "UNAVAILABLE"
    exit_code = 4


class DeadlineExceeded(DasError):
    """The call's time ran out."""

    status = "DEADLINE_EXCEEDED"
    exit_code = 4


class Overloaded(DasError):
    """A service has too much work already. Trying later may work."""

    status = "RESOURCE_EXHAUSTED"
    exit_code = 4


class Conflict(DasError):
    """Another caller changed the same thing first."""

    status = "ABORTED"
    exit_code = 4


class SetupError(DasError):
    """The installation, the settings or the stored data do not allow this until they change."""

    status = "FAILED_PRECONDITION"
    exit_code = 5


class Unauthenticated(DasError):
    """The call has no token, or one that the server does not know."""

    status = "UNAUTHENTICATED"
    exit_code = 7


class PermissionDenied(DasError):
    """The token does not allow this action on this corpus."""

    status = "PERMISSION_DENIED"
    exit_code = 7


class AlreadyExists(DasError):
    """An idempotency key was used for another request."""

    status = "ALREADY_EXISTS"
    exit_code = 2


class JudgeFailed(DasError):
    """Too many groups got no verdict. The verdicts that were given are cached."""

    status = "UNAVAILABLE"
    exit_code = 4


class CallLimitReached(DasError):
    """The search made as many judge calls as it was allowed. Repeating it goes on from there."""

    status = "RESOURCE_EXHAUSTED"
    exit_code = 6

    @classmethod
    def after(cls, calls: int, *, cached: bool) -> "CallLimitReached":
        kept = (
            "Their answers are cached: run it again to go on." if cached else "Nothing was cached."
        )
        return cls(f"Stopped at the limit of {calls:,} judge calls. {kept}")


class BudgetSpent(DasError):
    """The token has made its judge calls for the day. Repeating the search tomorrow goes on from there."""

    status = "RESOURCE_EXHAUSTED"
    exit_code = 6


class Refused(DasError):
    """The work ran, and the answer is no: a release is not safe, or a --fail-on was reached."""

    status = "FAILED_PRECONDITION"
    exit_code = 8


class Cancelled(DasError):
    """The work was called off."""

    status = "CANCELLED"
    exit_code = 130
