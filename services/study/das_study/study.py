"""The study's rules. What a volunteer has picked lives in memory, and only until they answer.

Methods that act on a pick take its id from the form. Without one, as from a program that was
written before forms had it, they mean the current pick.
"""

import hmac
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus

from das import Client, Document, SearchOptions
from das.errors import NotFound
from das_study.batches import Batch
from das_study.directory import Directory
from das_study.ledger import Invitation, Ledger, plain_code
from das_study.refusals import Refusal, out_of_date, whom_to_ask
from das_study.searches import Searches
from das_study.totals import Answer, ImpossibleCount, to_sums
from das_study.visits import Answers, Ending, Limit, Pick, Visit, Volunteer

# Looking a text up shows it, so an unbound code must not be a way to browse the corpus.
MAX_LOOKUPS = 30
# A search that is given up costs no quota, but the operator may have paid a judge for it.
MAX_ABANDONED = 10
# Texts with the same details are read through, to find the one with the volunteer's words.
MAX_NAMESAKES = 1000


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


class Study:
    """A running study, which takes each volunteer from a code through a search to an answer."""

    def __init__(self, client: Client, ledger: Ledger, settings: StudySettings) -> None:
        self.client = client
        self.settings = settings
        self.directory = Directory(client, settings.corpus, settings.fields)
        self.batch = Batch(settings.batch_size, ledger.add)
        self._ledger = ledger
        self.searches_at_start = self.searches_counted()
        self._keep_seconds = 60 * settings.keep_minutes
        self.searches = Searches(client, settings.corpus, settings.search, self._keep_seconds)
        self._operator = whom_to_ask(settings.contact)
        self._volunteers: dict[str, Volunteer] = {}
        # It dies with the process.
        self._secret = secrets.token_bytes(32)

    def identify(self, typed: str) -> str:
        """Give the key of a code's holder. A revoked code has one too, so that it can withdraw."""
        if not (self._ledger.find(typed) or self._ledger.was_revoked(typed)):
            raise Refusal(
                HTTPStatus.FORBIDDEN,
                "That is no invitation code. Check it for a typing slip. "
                f"If there is none, ask {self._operator}.",
                "code",
            )
        key = self._hash(plain_code(typed))
        self._volunteers.setdefault(key, Volunteer(key))
        return key

    def enter(self, typed: str, browser: str) -> None:
        """Open the code's one visit in this browser, and refuse if it can go no further.

        Any earlier browser is shut out.
        """
        volunteer = self._volunteers[self.identify(typed)]
        with volunteer.lock:
            self._end_if_over(volunteer)
            invitation = self._ledger.find(typed)
            if invitation is None:
                volunteer.ending = Ending.REVOKED
                raise self._revoked()
            # A closed browser must not cost a search, so a visit that is under way goes on.
            visit = volunteer.visit or Visit(volunteer, invitation.code, browser, self._deadline())
            visit.browser = browser
            volunteer.visit = visit
            if not visit.pick and self.limit(visit):
                raise Refusal(HTTPStatus.FORBIDDEN, "This code can start no more searches.", "code")

    def visit(self, key: str, browser: str) -> Visit | Ending:
        """The browser's visit, or why it is over."""
        volunteer = self._volunteers.get(key)
        if volunteer is None:
            return Ending.RESTARTED
        with volunteer.lock:
            self._end_if_over(volunteer)
            if volunteer.visit is None:
                return volunteer.ending
            return volunteer.visit if volunteer.visit.browser == browser else Ending.MOVED

    def searches_left(self, visit: Visit) -> int:
        return self._invitation(visit).searches_left

    def limit(self, visit: Visit) -> Limit | None:
        """What keeps the volunteer from picking another text, if anything does."""
        invitation = self._invitation(visit)
        volunteer = visit.volunteer
        if not invitation.searches_left:
            return Limit.NO_SEARCHES
        if invitation.documents and len(volunteer.answered) >= len(set(invitation.documents)):
            return Limit.ALL_ANSWERED
        if volunteer.lookups >= MAX_LOOKUPS or volunteer.abandoned >= MAX_ABANDONED:
            return Limit.TOO_MANY_TRIES
        return None

    def pick(self, visit: Visit, values: Mapping[str, str], words: str = "") -> None:
        with self._held(visit):
            if visit.pick and visit.pick.job:
                raise Refusal(HTTPStatus.CONFLICT, "Finish or withdraw your search first.")
            if self.limit(visit):
                raise Refusal(HTTPStatus.FORBIDDEN, "Your code can pick no further text.")
            document = self._look_up(visit, values, words)
            if visit.pick is None or visit.pick.document != document:
                visit.pick = Pick(document)
            visit.expires = self._deadline()

    def search(self, visit: Visit, pick_id: str, *, is_own: bool) -> None:
        with self._held(visit):
            pick = _current_pick(visit, pick_id)
            if pick and pick.job:
                return  # The button was pressed twice.
            if not (pick and is_own):
                raise Refusal(
                    HTTPStatus.BAD_REQUEST, "Pick a text, and confirm that you wrote it.", "own"
                )
            try:
                pick.job = self.searches.start(pick.document)
            except NotFound:
                visit.pick = None
                raise Refusal(HTTPStatus.GONE, "That text has been removed.") from None
            visit.expires = self._deadline()

    def results(self, visit: Visit, pick: Pick) -> list[Document]:
        """The matches, to be shown. Only now does the search cost one of the code's."""
        with self._held(visit):
            matches = self.searches.documents(self._matches(pick))
            self._charge(visit, pick)
            return matches

    def answer(self, visit: Visit, pick_id: str, answer: Answer) -> None:
        with self._held(visit):
            receipt = self._hash(repr(answer))
            if _is_repeat(visit, pick_id, receipt):
                return
            pick = _current_pick(visit, pick_id)
            if pick is None:
                raise _no_finished_search()
            shown = len(self._matches(pick))
            documents = self.client.corpus(self.settings.corpus).contents.documents
            try:
                sums = to_sums(answer, documents, shown)
            except ImpossibleCount as error:
                raise Refusal(HTTPStatus.BAD_REQUEST, str(error), error.name) from None
            self._charge(visit, pick)
            self.batch.add(sums, visit.volunteer.key, visit.browser)
            visit.volunteer.answered.append(self._hash(visit.code, pick.document))
            visit.receipts[pick.id] = receipt
            visit.typed = {}
            visit.expires = self._deadline()
            self._forget_pick(visit)

    def begin_again(self, visit: Visit, pick_id: str, *, unless_searched: bool = False) -> None:
        with self._held(visit):
            if visit.pick is None:
                return  # The button was pressed twice.
            pick = _current_pick(visit, pick_id)
            if unless_searched and pick and pick.job:
                raise out_of_date()
            self._forget_pick(visit)

    def leave(self, keys: Iterable[str], browser: str) -> None:
        """End the visits that these codes have in this browser. Their answers stay."""
        for volunteer in self._known(keys):
            with volunteer.lock:
                if volunteer.visit and volunteer.visit.browser == browser:
                    self._end(volunteer, Ending.LEFT)

    def withdraw(self, keys: Iterable[str]) -> None:
        """End these codes' visits in any browser, and take back their answers that wait."""
        for volunteer in self._known(keys):
            with volunteer.lock:
                for _ in range(self.batch.withdraw(volunteer.key)):
                    volunteer.answered.pop()
                self._end(volunteer, Ending.LEFT)

    def answers(self, keys: Iterable[str]) -> Answers:
        """Count these codes' answers. A key from before the server's start is left out."""
        volunteers = self._known(keys)
        waiting = 0
        given = 0
        for volunteer in volunteers:
            with volunteer.lock:
                waiting += self.batch.waiting_from(volunteer.key)
                given += len(volunteer.answered)
        return Answers(tuple(one.key for one in volunteers), waiting, counted=given - waiting)

    def searches_counted(self) -> int:
        """The searches in the stored totals. Every batch raises the number."""
        return self._ledger.totals().searches

    def tidy(self) -> None:
        """End the visits that are over, though their browsers may never return."""
        self.searches.retry_deletions()
        for volunteer in list(self._volunteers.values()):
            with volunteer.lock:
                self._end_if_over(volunteer)

    def close(self) -> None:
        for volunteer in list(self._volunteers.values()):
            with volunteer.lock:
                self._end(volunteer, Ending.RESTARTED)

    def _known(self, keys: Iterable[str]) -> list[Volunteer]:
        return [self._volunteers[key] for key in dict.fromkeys(keys) if key in self._volunteers]

    def _look_up(self, visit: Visit, values: Mapping[str, str], words: str) -> str:
        invitation = self._invitation(visit)
        found = self.directory.find(values, invitation.allows)
        if not found:
            raise Refusal(
                HTTPStatus.BAD_REQUEST,
                "No text that your code may use has those details. Check each one.",
            )
        answered = visit.volunteer.answered
        found = [name for name in found if self._hash(visit.code, name) not in answered]
        if not found:
            raise Refusal(HTTPStatus.CONFLICT, "That text has been counted already. Pick another.")
        if len(found) > MAX_NAMESAKES:
            raise Refusal(
                HTTPStatus.BAD_REQUEST,
                f"Too many texts have those details. Please tell {self._operator}.",
            )
        if len(found) > 1 and not words.strip():
            raise _needs_words("Several texts have those details. Add a few words from yours.")
        # Trying words counts too, since it tells what other people's texts hold.
        if invitation.documents is None:
            visit.volunteer.lookups += 1
        if len(found) > 1:
            found = self.directory.with_words(found, words)
        if len(found) != 1:
            how_many = "Several" if found else "None"
            raise _needs_words(
                f"{how_many} of the texts with those details have those words. Try other words."
            )
        return found[0]

    def _matches(self, pick: Pick) -> list[str]:
        matches = self.searches.matches(pick.job) if pick.job else None
        if matches is None:
            raise _no_finished_search()
        return matches

    def _charge(self, visit: Visit, pick: Pick) -> None:
        if not (pick.paid or self._ledger.spend(visit.code)):
            self._forget_pick(visit)
            raise Refusal(HTTPStatus.FORBIDDEN, "This code's searches are used up.")
        pick.paid = True

    def _forget_pick(self, visit: Visit) -> None:
        pick = visit.pick
        visit.pick = None
        if pick and pick.job:
            if not pick.paid and self.searches.is_sound(pick.job):
                visit.volunteer.abandoned += 1
            self.searches.delete(pick.job)

    def _end_if_over(self, volunteer: Volunteer) -> None:
        if volunteer.visit is None:
            return
        # `das study revoke` is another process, so only the ledger knows of it.
        if self._ledger.find(volunteer.visit.code) is None:
            self._end(volunteer, Ending.REVOKED)
        elif volunteer.visit.expires <= time.monotonic():
            self._end(volunteer, Ending.EXPIRED)

    def _end(self, volunteer: Volunteer, ending: Ending) -> None:
        if visit := volunteer.visit:
            volunteer.visit = None
            volunteer.ending = ending
            self._forget_pick(visit)

    @contextmanager
    def _held(self, visit: Visit) -> Iterator[None]:
        """Keep the volunteer's other requests out. One of them may have ended the visit."""
        with visit.volunteer.lock:
            if visit.volunteer.visit is not visit:
                raise out_of_date()
            yield

    def _invitation(self, visit: Visit) -> Invitation:
        invitation = self._ledger.find(visit.code)
        if invitation is None:
            raise self._revoked()
        return invitation

    def _revoked(self) -> Refusal:
        return Refusal(HTTPStatus.FORBIDDEN, "This code has been revoked.", "code")

    def _hash(self, *parts: str) -> str:
        return hmac.new(self._secret, "/".join(parts).encode(), "sha256").hexdigest()

    def _deadline(self) -> float:
        return time.monotonic() + self._keep_seconds


def _current_pick(visit: Visit, pick_id: str) -> Pick | None:
    """The visit's pick, unless the form is about another."""
    if pick_id and not (visit.pick and visit.pick.id == pick_id):
        raise out_of_date()
    return visit.pick


def _is_repeat(visit: Visit, pick_id: str, receipt: str) -> bool:
    """Whether this very answer has been taken already, as after a double click."""
    if not (pick_id or visit.pick):
        pick_id = next(reversed(visit.receipts), "")
    if pick_id not in visit.receipts:
        return False
    if visit.receipts[pick_id] != receipt:
        raise Refusal(
            HTTPStatus.CONFLICT, "You have answered for that text already. The first counts stand."
        )
    return True


def _needs_words(message: str) -> Refusal:
    return Refusal(HTTPStatus.BAD_REQUEST, message, "words")


def _no_finished_search() -> Refusal:
    return Refusal(HTTPStatus.CONFLICT, "There is no finished search to answer for.")
