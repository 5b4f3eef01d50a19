"""The store's record of which catalog it belongs to."""

import json
import threading
from dataclasses import asdict

from das.errors import SetupError
from das_retriever.stores.base import Store
from das_serving.messages import StoreMarker

MARKER_VERSION = 1


class Marker:
    """Reads and writes the marker of one store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()

    def read(self) -> StoreMarker | None:
        data = self._store.read_marker()
        if data is None:
            return None
        try:
            stored = json.loads(data)
            if stored["version"] > MARKER_VERSION:
                raise SetupError("A later release has written to this store. Upgrade DAS.")
            return StoreMarker(stored["deployment"], stored["sequence"], stored["names"])
        except (ValueError, KeyError, TypeError):
            return StoreMarker(deployment="")

    def write(self, marker: StoreMarker, *, force: bool) -> None:
        with self._lock:
            stored = None if force else self.read()
            if stored and stored.deployment != marker.deployment:
                raise SetupError("The retriever's store belongs to another catalog.")
            if stored is None or stored.sequence < marker.sequence:
                data = json.dumps({"version": MARKER_VERSION, **asdict(marker)})
                self._store.write_marker(data.encode())
