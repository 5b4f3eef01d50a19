"""The study's rules. What a volunteer has picked lives in memory, and only until they answer."""

import hmac
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from das import Client, DasError, Document, Job, JobState, SearchOptions
from das.errors import Conflict, InvalidInput, PermissionDenied
from das_study.batches import Batch
from das_study.directory import Directory
from das_study.ledger import Ledger
from das_study.totals import CUTOFFS, Answer, to_sums

# Looking a text up shows it, so an unbound code must not be a way to browse the corpus.
MAX_LOOKUPS = 30


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """What the operator chooses for a study."""

    corpus: str
    fields: Sequence[str]
    search: SearchOptions = field(default_factory=SearchOptions)
    #: How long a volunteer's pick and its job may exist.
    keep_minutes: float = 60
    batch_size: int = 5
    contact: str = ""


@dataclass
class Visit:
    """One volunteer's session: their code, the text that they picked, and its search job."""

    code: str
    expires: float
    document: str = ""
    job: str = ""
    lock: threading.RLock = field(default_factory=threading.RLock)


class Study:
    """A running study, which takes each volunteer from a code through a search to an answer."""

    def __init__(self, client: Client, ledger: Ledger, settings: StudySettings) -> None:
        self.client = client
        self.settings = settings
        self._ledger = ledger
        self.directory = Directory(client, settings.corpus, settings.fields)
        self.batch = Batch(settings.batch_size, ledger.add)
        self._visits: dict[str, Visit] = {}
        self._lookups: dict[str, int] = {}
        # So that no text counts twice. The key dies with the process.
        self._counted: set[bytes] = set()
        self._key = secrets.token_bytes(32)

    def enter(self, typed: str) -> str:
        """Returns the key to a new visit. A code has one visit at a time."""
        invitation = self._ledger.find(typed)
        if invitation is None:
            raise PermissionDenied("That is no invitation code. Check it for a typing slip.")
        self.expire()
        key = secrets.token_urlsafe(32)
        for old, visit in list(self._visits.items()):
            # A closed browser must not cost a search. The earlier browser is shut out.
            same = visit.code == invitation.code and self._visits.pop(old, None) is not None
            if same and visit.job:
                self._visits[key] = visit
                return key
        if not invitation.searches_left:
            raise PermissionDenied("This code's searches are used up.")
        self._visits[key] = Visit(invitation.code, self._deadline())
        return key

    def visit(self, key: str) -> Visit | None:
        visit = self._visits.get(key)
        return visit if visit and visit.expires > time.monotonic() else None

    def searches_left(self, visit: Visit) -> int:
        invitation = self._ledger.find(visit.code)
        return invitation.searches_left if invitation else 0

    def pick(self, visit: Visit, values: Mapping[str, str]) -> None:
        with visit.lock:
            invitation = self._ledger.find(visit.code)
            if visit.job:
                raise Conflict("Finish or withdraw your search first.")
            if (
                not (invitation and invitation.searches_left)
                or self._lookups.get(visit.code, 0) >= MAX_LOOKUPS
            ):
                raise PermissionDenied("This code is used up.")
            found = list(filter(invitation.allows, self.directory.find(values)))
            if not found:
                raise InvalidInput(
                    "No text that your code may use has those details. Check each one."
                )
            if len(found) > 1:
                raise InvalidInput(
                    "Several texts have those details. Please tell the study's operator."
                )
            if self._keyed_hash(visit.code, found[0]) in self._counted:
                raise Conflict("That text has been counted already. Pick another.")
            if invitation.documents is None:
                self._lookups[visit.code] = self._lookups.get(visit.code, 0) + 1
            visit.document = found[0]

    def documents(self, ids: Sequence[str]) -> list[Document]:
        stored = {
            document.id: document
            for document in self.client.documents(self.settings.corpus, ids=ids)
        }
        return [stored.get(name) or Document(name, "This text has been removed.") for name in ids]

    def search(self, visit: Visit, *, is_own: bool) -> None:
        with visit.lock:
            if visit.job:
                return  # The button was pressed twice.
            if not (visit.document and is_own):
                raise InvalidInput("Pick a text, and confirm that you wrote it.")
            if not self._ledger.spend(visit.code):
                raise PermissionDenied("This code's searches are used up.")
            options = replace(self.settings.search, top_k=max(CUTOFFS), no_cache=True)
            try:
                # The orchestrator deletes the job in time, even if this process dies.
                job = self.client.submit(
                    self.settings.corpus,
                    [visit.document],
                    options,
                    keep_seconds=60 * self.settings.keep_minutes,
                )
            except DasError:
                self._ledger.spend(visit.code, -1)
                raise
            visit.job = job.id
            visit.expires = self._deadline()

    def job(self, visit: Visit) -> Job:
        return self.client.job(visit.job)

    def matches(self, visit: Visit) -> list[str]:
        results = list(self.client.watch(visit.job, wait=False)) if visit.job else []
        if not results:
            raise Conflict("There is no finished search to answer for.")
        return [match.id for match in results[0].matches]

    def answer(self, visit: Visit, answer: Answer) -> None:
        with visit.lock:
            shown = len(self.matches(visit))
            sums = to_sums(
                answer, self.client.corpus(self.settings.corpus).contents.documents, shown
            )
            self._counted.add(self._keyed_hash(visit.code, visit.document))
            self.forget(visit)
            self.batch.add(sums, visit.code)

    def leave(self, key: str) -> None:
        if visit := self._visits.pop(key, None):
            self.forget(visit)

    def expire(self, *, everyone: bool = False) -> None:
        for key in list(self._visits):
            if everyone or not self.visit(key):
                self.leave(key)

    def forget(self, visit: Visit) -> None:
        """Delete the pick and its job. A search that failed costs no quota."""
        with visit.lock:
            job = visit.job
            visit.job = ""
            visit.document = ""
            if job:
                # Should the orchestrator be away, the job still expires there.
                with suppress(DasError):
                    if self.client.job(job).state == JobState.FAILED:
                        self._ledger.spend(visit.code, -1)
                    self.client.delete_job(job)

    def _keyed_hash(self, code: str, document: str) -> bytes:
        return hmac.digest(self._key, f"{code}/{document}".encode(), "sha256")

    def _deadline(self) -> float:
        return time.monotonic() + 60 * self.settings.keep_minutes
