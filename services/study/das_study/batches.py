"""Holds answers back until so many volunteers have answered that none can be read off the totals."""

import threading
from collections import defaultdict
from collections.abc import Callable

from das_study.totals import Sums


class Batch:
    """The sums of the answers that have not yet been added to the stored totals.

    They are kept in memory alone: on disk, a batch of one would be one volunteer's answer.
    """

    def __init__(self, size: int, store: Callable[[Sums], None]) -> None:
        self._size = size
        self._store = store
        self._lock = threading.Lock()
        self._sums: dict[str, float] = defaultdict(float)
        self._volunteers: set[str] = set()

    @property
    def waiting(self) -> int:
        return int(self._sums.get("searches", 0) + self._sums.get("only_text", 0))

    def add(self, sums: Sums, volunteer: str) -> None:
        with self._lock:
            for name, value in sums.items():
                self._sums[name] += value
            # An answer with nothing to find hides no other, so it does not fill the batch.
            if "searches" in sums:
                self._volunteers.add(volunteer)
            if len(self._volunteers) >= self._size:
                self._store(self._sums)
                self._sums = defaultdict(float)
                self._volunteers = set()
