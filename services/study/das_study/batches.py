"""Holds answers back until so many volunteers have answered that none can be read off the totals."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from das_study.totals import Sums


@dataclass(frozen=True)
class _Waiting:
    sums: Sums
    volunteer: str
    #: Its code's key and its browser. Answers that share either are taken to be one person's.
    sources: frozenset[str]


class Batch:
    """The answers that have not yet been added to the stored totals, and can still be withdrawn.

    They are kept in memory alone: on disk, a batch of one would be one volunteer's answer.
    """

    def __init__(self, size: int, store: Callable[[Sums], None]) -> None:
        self._size = size
        self._store = store
        self._lock = threading.Lock()
        self._answers: list[_Waiting] = []

    @property
    def waiting(self) -> int:
        return len(self._answers)

    def waiting_from(self, volunteer: str) -> int:
        return sum(answer.volunteer == volunteer for answer in self._answers)

    def add(self, sums: Sums, volunteer: str, *browsers: str) -> None:
        """Take an answer. If a full batch cannot be stored, it is not taken, and can be sent again."""
        with self._lock:
            answers = [*self._answers, _Waiting(sums, volunteer, frozenset([volunteer, *browsers]))]
            # An answer with nothing to find hides no other, so it does not fill the batch.
            if _people(one.sources for one in answers if "searches" in one.sums) >= self._size:
                self._store(_added(answer.sums for answer in answers))
                answers = []
            self._answers = answers

    def withdraw(self, volunteer: str) -> int:
        """Take a volunteer's answers out, and return how many there were."""
        with self._lock:
            withdrawn = self.waiting_from(volunteer)
            self._answers = [answer for answer in self._answers if answer.volunteer != volunteer]
            return withdrawn


def _people(answers: Iterable[frozenset[str]]) -> int:
    """Count the groups of answers that no shared source joins, even by way of other answers."""
    people: list[frozenset[str]] = []
    for sources in answers:
        joined = sources.union(*(person for person in people if person & sources))
        people = [*(person for person in people if not person & sources), joined]
    return len(people)


def _added(answers: Iterable[Sums]) -> Sums:
    total: dict[str, float] = defaultdict(float)
    for sums in answers:
        for name, value in sums.items():
            total[name] += value
    return total
