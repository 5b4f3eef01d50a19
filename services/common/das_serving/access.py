"""Who is calling, and what they may do."""

import hashlib
import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path

from das.errors import DasError, InvalidInput, Unauthenticated
from das_serving.logs import log
from das_serving.settings_files import read_named_tables


class Action(StrEnum):
    """Something that a token may allow."""

    #: Rankings by id, and one's own jobs.
    SEARCH = "search"
    #: Stored text: documents, excerpts and shared habits.
    READ = "read"
    INDEX = "index"
    DELETE = "delete"
    #: Purging and diagnosing, which are about no one corpus.
    ADMIN = "admin"


@dataclass(frozen=True, kw_only=True)
class Caller:
    """Who makes a call, and which actions they may take on which corpora."""

    name: str
    #: Names, or patterns such as `audit-*`.
    corpora: Sequence[str]
    actions: Sequence[Action]

    @classmethod
    def unrestricted(cls, name: str) -> "Caller":
        return Caller(name=name, corpora=["*"], actions=list(Action))

    def sees(self, corpus: str) -> bool:
        return any(fnmatchcase(corpus, pattern) for pattern in self.corpora)


@dataclass(frozen=True, kw_only=True)
class Token(Caller):
    """A caller as the tokens file lists one."""

    sha256: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.@-]{1,64}", self.name, re.ASCII):
            raise InvalidInput("A token's name is 1 to 64 letters, digits and the marks . @ - _.")
        if not re.fullmatch("[0-9a-f]{64}", self.sha256):
            raise InvalidInput("sha256 must be the token's hash, as `das token` writes it.")


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Gate:
    """Checks bearer tokens: the named ones in a file, or the one secret that the services share."""

    def __init__(self, file: Path | None, service_token: str) -> None:
        self._file = file
        self._service_token = service_token.strip()
        self._stamp = self._file_stamp()
        self._tokens = read_named_tables(file, "tokens", Token) if file else []

    def admit(self, authorization: str, certificate_name: str) -> Caller:
        if not (self._file or self._service_token):
            # A colon is in no token's name, so these own no token's jobs.
            return Caller.unrestricted(f"cert:{certificate_name}" if certificate_name else "local:")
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

    def _refresh(self) -> None:
        """A change takes effect at once. A broken file admits nobody, since it may be a revocation."""
        if self._file and (stamp := self._file_stamp()) != self._stamp:
            self._stamp = stamp
            self._tokens = []
            try:
                self._tokens = read_named_tables(self._file, "tokens", Token)
            except DasError as error:
                log.error("tokens unreadable", cause=str(error))

    def _file_stamp(self) -> tuple[int, int, int] | None:
        if not (self._file and self._file.exists()):
            return None
        status = self._file.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
