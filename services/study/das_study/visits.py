"""What the study remembers of a volunteer. All of it is in memory alone."""

import secrets
import threading
from dataclasses import dataclass, field
from enum import StrEnum


class Ending(StrEnum):
    """Why a browser's visit is over."""

    EXPIRED = "expired"
    REVOKED = "revoked"
    #: The code was entered in another browser.
    MOVED = "moved"
    RESTARTED = "restarted"
    LEFT = "left"


class Limit(StrEnum):
    """Why a code can pick no further text."""

    NO_SEARCHES = "no searches"
    ALL_ANSWERED = "all answered"
    TOO_MANY_TRIES = "too many tries"


@dataclass
class Pick:
    """A text that a volunteer has picked, and then its search."""

    document: str
    #: Every form about this pick carries it, so that an old tab cannot act on a newer pick.
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    job: str = ""
    #: Whether the search has been taken from the code's quota.
    paid: bool = False
    #: The counts as they were last sent, to fill the form again until they are taken.
    typed: dict[str, str] = field(default_factory=dict)


@dataclass
class Volunteer:
    """The holder of one code, from their first visit until the server stops."""

    #: The code's hash under a key that is never stored. The visit's cookie holds it.
    key: str
    visit: "Visit | None" = None
    ending: Ending = Ending.LEFT
    lookups: int = 0
    #: Searches that were started, and given up before they showed anything.
    abandoned: int = 0
    #: A hash of each text that was answered for, in order, so that none counts twice.
    answered: list[str] = field(default_factory=list)
    #: Held for whatever reads or changes this volunteer or their visit.
    lock: threading.RLock = field(default_factory=threading.RLock)


@dataclass
class Visit:
    """A volunteer's session in one browser."""

    volunteer: Volunteer
    code: str
    browser: str
    expires: float
    pick: Pick | None = None
    #: A hash of each answer by its pick's id, to tell a double click from other counts.
    receipts: dict[str, str] = field(default_factory=dict)
    #: A text's details as they were last sent, to fill the form again until it is answered for.
    typed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Answers:
    """How many answers some codes have given since the server started."""

    #: The keys of those codes.
    keys: tuple[str, ...]
    #: Those that wait for a batch, and can be withdrawn.
    waiting: int
    #: Those that have joined the totals.
    counted: int
