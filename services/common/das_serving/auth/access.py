"""Identifies a caller by its token, and says what it may do."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path

from das.errors import DasError, InvalidInput, Unauthenticated, Unavailable
from das.limits import check_range
from das_serving.server.logs import log
from das_serving.settings_files import read_named_tables

#: Of the tokens file. Version 2 adds `withheld` and `daily_judge_calls`, and changes nothing else.
TOKENS_VERSION = 2
#: The name of whoever calls a server that has neither tokens nor mutual TLS.
LOCAL_CALLER = "local:"


class Action(StrEnum):
    """Names something that a token may allow."""

    #: Rankings by id, and one's own jobs.
    SEARCH = "search"
    #: Stored text: documents, excerpts and shared habits.
    READ = "read"
    INDEX = "index"
    DELETE = "delete"
    #: Purging, diagnosing and everyone's jobs, which are about no one corpus.
    ADMIN = "admin"


class Right(StrEnum):
    """Names a way to search that shows what stored documents hold. A token has it unless it is withheld."""

    #: The scores of short probes tell which words a document has.
    OUTSIDE_TEXTS = "outside-texts"
    #: A document that drops out of a ranking has the value that was excluded.
    METADATA_FILTERS = "metadata-filters"


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Says who makes a call, and which actions they may take on which corpora."""

    name: str
    #: Names, or patterns such as `audit-*`.
    corpora: Sequence[str]
    actions: Sequence[Action]
    withheld: Sequence[Right] = ()
    #: The most judge calls in a day, by UTC. None for no limit.
    daily_judge_calls: int | None = None

    @classmethod
    def unrestricted(cls, name: str) -> "Caller":
        return Caller(name=name, corpora=["*"], actions=list(Action))

    def may(self, need: Action | Right) -> bool:
        return need not in self.withheld if isinstance(need, Right) else need in self.actions

    def sees(self, corpus: str) -> bool:
        return any(fnmatchcase(corpus, pattern) for pattern in self.corpora)


@dataclass(frozen=True, kw_only=True)
class Token(Caller):
    """Describes a caller as the tokens file lists one."""

    sha256: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.@-]{1,64}", self.name, re.ASCII):
            raise InvalidInput("A token's name is 1 to 64 letters, digits and the marks . @ - _.")
        if not re.fullmatch("[0-9a-f]{64}", self.sha256):
            raise InvalidInput("sha256 must be the token's hash, as `das token` writes it.")
        check_range("daily_judge_calls", self.daily_judge_calls or 0, 0, 10**9)


def new_token() -> str:
    return f"das_{secrets.token_urlsafe(32)}"


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def read_tokens(file: Path) -> list[Token]:
    return read_named_tables(file, "tokens", Token, newest_version=TOKENS_VERSION)


@dataclass(frozen=True)
class _Stamp:
    inode: int
    changed: float
    size: int


class Gate:
    """Checks bearer tokens: the named ones in a file, or the one secret that the services share."""

    def __init__(self, file: Path | None, service_token: str) -> None:
        self._file = file
        self._service_token = service_token.strip()
        self._stamp = self._file_stamp()
        self._tokens = read_tokens(file) if file else []
        self._is_broken = False

    def admit(self, authorization: str, certificate_name: str) -> Caller:
        if not (self._file or self._service_token):
            # A colon is in no token's name, so these own no token's jobs.
            name = f"cert:{certificate_name}" if certificate_name else LOCAL_CALLER
            return Caller.unrestricted(name)
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token:
            raise Unauthenticated("This server needs a token. Set DAS_TOKEN.")
        presented = token_hash(token)
        if self._service_token and hmac.compare_digest(presented, token_hash(self._service_token)):
            return Caller.unrestricted("service:")
        self._refresh()
        for known in self._tokens:
            if hmac.compare_digest(presented, known.sha256):
                return known
        raise Unauthenticated("This server does not know that token. Check DAS_TOKEN.")

    def look_up(self, name: str, sha256: str, admitted: float = 0.0) -> Token:
        """Return a token that was admitted earlier, as the file has it now.

        An empty hash matches any.
        `admitted` is the time at which another replica did so, whose copy of the file may be newer.
        """
        self._refresh()
        for known in self._tokens:
            if known.name == name and sha256 in ("", known.sha256):
                return known
        stamp = self._stamp
        if self._is_broken or not stamp or not stamp.size or stamp.changed < admitted:
            raise Unavailable(
                "The server's tokens file is empty, broken or out of date. Ask the operator."
            )
        raise Unauthenticated(f"The token {name} has been revoked.")

    def _refresh(self) -> None:
        """Read the file again if it has changed.

        A broken file admits nobody, since it may be a revocation.
        """
        if self._file and (stamp := self._file_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._tokens = read_tokens(self._file)
                self._is_broken = False
            except DasError as error:
                self._tokens = []
                self._is_broken = True
                log.error("tokens unreadable", cause=str(error))

    def _file_stamp(self) -> _Stamp | None:
        if self._file is None:
            return None
        try:
            status = self._file.stat()
        except OSError:
            return None
        return _Stamp(status.st_ino, status.st_ctime, status.st_size)
