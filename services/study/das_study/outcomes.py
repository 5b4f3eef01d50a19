"""Carries the outcome of a post to the page that the browser is then sent to."""

import secrets
import threading
from dataclasses import dataclass

from das_study.visits import Answers

# A browser fetches its outcome at once. Only those that nobody fetches pile up.
_MAX_WAITING = 1000


@dataclass(frozen=True)
class Refused:
    """A post was refused."""

    status: int
    message: str
    field: str
    #: The invitation code that it held, if any, to fill the form again.
    code: str


@dataclass(frozen=True)
class Left:
    """A volunteer has left or withdrawn, and these answers of theirs remain."""

    answers: Answers
    withdrawn: bool


Outcome = Refused | Left


class Outcomes:
    """The outcomes that are yet to be shown. Each is shown once: later, it may no longer be true."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[tuple[str, str], Outcome] = {}

    def put(self, browser: str, outcome: Outcome) -> str:
        """Keep an outcome, and give the name by which that browser alone can take it."""
        name = secrets.token_hex(8)
        with self._lock:
            self._waiting[browser, name] = outcome
            if len(self._waiting) > _MAX_WAITING:
                del self._waiting[next(iter(self._waiting))]
        return name

    def take(self, browser: str, name: str) -> Outcome | None:
        with self._lock:
            return self._waiting.pop((browser, name), None)
