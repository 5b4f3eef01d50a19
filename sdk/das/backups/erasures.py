"""Tells what was erased from a corpus after a backup was made of it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from das._types import Erasure

# What stands for a whole corpus, in place of an id's hash.
_WHOLE = ""


def id_hash(corpus: str, document: str) -> str:
    """Hash a document's id, so that its removal can be recorded without it."""
    return hashlib.sha256(f"{corpus}/{document}".encode()).hexdigest()


class Erasures:
    """Holds the last time that each corpus was deleted, and that each document was removed."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self._times: dict[str, dict[str, float]] = defaultdict(dict)
        for erasure in sorted(erasures, key=lambda erasure: erasure.unix_seconds):
            self._times[erasure.corpus][erasure.id_hash] = erasure.unix_seconds

    def __iter__(self) -> Iterator[Erasure]:
        for corpus, times in self._times.items():
            yield from (Erasure(corpus, hashed, time) for hashed, time in times.items())

    def deletion(self, corpus: str, after: float) -> float | None:
        """Return when the corpus was deleted, if that was after this time."""
        time = self._times[corpus].get(_WHOLE, after)
        return time if time > after else None

    def removals(self, corpus: str, after: float) -> dict[str, float]:
        """Return when documents were removed after this time, by the hashes of their ids."""
        times = self._times[corpus].items()
        return {hashed: time for hashed, time in times if hashed != _WHOLE and time > after}
