"""Keeps the store's record of which catalog it belongs to.

Retrievers that share a Qdrant server share no lock. So none overwrites a marker: it adds its own,
deletes those that it had read, and the highest of what is left counts.
"""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from das.errors import SetupError, Unavailable
from das_retriever.stores.base import Store
from das_serving.wire.messages import StoreMarker

MARKER_VERSION = 1

_TURN_SECONDS = 8
_DAMAGED = StoreMarker(deployment="")
_FOREIGN = "The retriever's store belongs to another catalog."


@dataclass(frozen=True)
class _Stored:
    marker: StoreMarker
    #: How often a recovery has given the store to another catalog.
    takeovers: int = 0


class Marker:
    """Reads and writes the marker of one store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()

    def read(self) -> StoreMarker | None:
        stored = _highest(self._store.read_markers())
        return stored.marker if stored else None

    def write(self, marker: StoreMarker, *, force: bool) -> None:
        with self._turn():
            earlier = self._store.read_markers()
            stored = _highest(earlier)
            takeovers = stored.takeovers if stored else 0
            if force:
                takeovers += 1
            elif stored and stored.marker.deployment != marker.deployment:
                raise SetupError(_FOREIGN)
            elif stored and stored.marker.sequence >= marker.sequence:
                return
            fields = {"version": MARKER_VERSION, "takeovers": takeovers, **asdict(marker)}
            self._store.write_marker(json.dumps(fields).encode(), replacing=earlier)
            if (self.read() or _DAMAGED).deployment != marker.deployment:
                raise SetupError(_FOREIGN)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait briefly for the write before. Behind one that hangs, the waiting would use up the threads."""
        if not self._lock.acquire(timeout=_TURN_SECONDS):
            raise Unavailable("The retriever's store is slow to take a write. Try again later.")
        try:
            yield
        finally:
            self._lock.release()


def _highest(markers: Sequence[bytes]) -> _Stored | None:
    def height(stored: _Stored) -> tuple[int, str, int]:
        return stored.takeovers, stored.marker.deployment, stored.marker.sequence

    return max(map(_parse, markers), key=height, default=None)


def _parse(data: bytes) -> _Stored:
    try:
        fields = json.loads(data)
        if fields["version"] > MARKER_VERSION:
            raise SetupError("A later release has written to this store. Upgrade DAS.")
        marker = StoreMarker(fields["deployment"], fields["sequence"], fields["names"])
        return _Stored(marker, fields.get("takeovers", 0))
    except (ValueError, KeyError, TypeError):
        return _Stored(_DAMAGED)
