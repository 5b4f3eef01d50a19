"""Holds answers back until so many volunteers have answered that none can be read off the totals."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable

from das_study.totals import Sums


class Batch:
    """The answers that have not yet been added to the stored totals, and can still be withdrawn.

    They are kept in memory alone: on disk, a batch of one would be one volunteer's answer.
    """

    def __init__(self, size: int, store: Callable[[Sums], None]) -> None:
        self._size = size
        self._store = store
        self._lock = threading.Lock()
        self._answers: list[tuple[str, Sums]] = []

    @property
    def waiting(self) -> int:
        return len(self._answers)

    def waiting_from(self, volunteer: str) -> int:
        return sum(giver == volunteer for giver, _ in self._answers)

    def add(self, sums: Sums, volunteer: str) -> None:
        """If a full batch cannot be stored, this answer is not taken, and can be sent again."""
        with self._lock:
            answers = [*self._answers, (volunteer, sums)]
            # An answer with nothing to find hides no other, so it does not fill the batch.
            volunteers = {giver for giver, given in answers if "searches" in given}
            if len(volunteers) >= self._size:
                self._store(_added(given for _, given in answers))
                answers = []
            self._answers = answers

    def withdraw(self, volunteer: str) -> int:
        """Take a volunteer's answers out, and return how many there were."""
        with self._lock:
            withdrawn = self.waiting_from(volunteer)
            self._answers = [(giver, given) for giver, given in self._answers if giver != volunteer]
            return withdrawn


def _added(answers: Iterable[Sums]) -> Sums:
    total: dict[str, float] = defaultdict(float)
    for sums in answers:
        for name, value in sums.items():
            total[name] += value
    return total
