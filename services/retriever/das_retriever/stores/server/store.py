"""Keeps the collections of DAS on a Qdrant server."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from qdrant_client import QdrantClient, models

from das.errors import NotFound, SetupError
from das_retriever.stores.base import DOCUMENT_TAG, ENTRY_KEYS, Filter, Record, hashed_id, missing
from das_retriever.stores.blob_points import read_blob
from das_retriever.stores.server.collection import ServerCollection
from das_retriever.stores.server.connection import TIMEOUT_SECONDS
from das_retriever.stores.server.failures import check_completed, translating
from das_retriever.stores.server.placement import (
    PREFIX,
    Placement,
    create_for_marker,
    create_for_points,
)
from das_retriever.stores.server.upkeep import (
    copy_faults,
    full_snapshot_faults,
    release_faults,
    snapshot_faults,
)
from das_retriever.stores.server.writer import ServerWriter
from das_serving.wire.messages import StoreFaults

_MARKER = "das_deployment"
# Each retriever leaves at most one, and the next write deletes them all.
_MOST_MARKERS = 1000


class ServerStore:
    """Keeps collections on a Qdrant server."""

    kind = "server"

    def __init__(self, client: QdrantClient, placement: Placement) -> None:
        self._client = client
        self._placement = placement

    def create(self, name: str, dense_size: int, *, one_shard: bool = False) -> ServerWriter:
        placement = replace(self._placement, shards=1) if one_shard else self._placement
        with translating(name):
            create_for_points(self._client, PREFIX + name, dense_size, placement)
        return ServerWriter(self._client, name)

    def open(self, name: str) -> ServerCollection:
        if not self._exists(PREFIX + name):
            raise missing(name)
        return ServerCollection(self._client, name)

    def blob(self, name: str, blob: str) -> bytes | None:
        return read_blob(ServerCollection(self._client, name), blob)

    def documents(self, name: str) -> Iterator[Record]:
        with translating(name):
            has_dense = bool(self._client.get_collection(PREFIX + name).config.params.vectors)
        collection = ServerCollection(self._client, name)
        return collection.scan(Filter(all_tags=[DOCUMENT_TAG]), ENTRY_KEYS, with_dense=has_dense)

    def verify(self, name: str) -> None:
        """Check only that the collection is there. Its files are the server's to check."""
        self.open(name)

    def faults(self) -> StoreFaults:
        with translating():
            general = [*release_faults(self._client), *full_snapshot_faults(self._client)]
        if self._exists(_MARKER):
            general += [
                f"The collection {_MARKER} {fault}. Start the missing peers. If that does not mend "
                "it, delete that collection, which `das doctor` then writes anew."
                for fault in self._copy_faults(_MARKER)
            ]
        found = {name: " ".join(self._faults_of(name)) for name in self.names()}
        return StoreFaults(general, {name: faults for name, faults in found.items() if faults})

    def names(self) -> list[str]:
        with translating():
            names = [found.name for found in self._client.get_collections().collections]
        return [name.removeprefix(PREFIX) for name in names if name.startswith(PREFIX)]

    def drop(self, name: str) -> None:
        with suppress(NotFound), translating(name):
            self._client.delete_collection(PREFIX + name, timeout=TIMEOUT_SECONDS)

    def read_markers(self) -> list[bytes]:
        if not self._exists(_MARKER):
            return []
        with translating():
            found, _ = self._client.scroll(_MARKER, limit=_MOST_MARKERS, timeout=TIMEOUT_SECONDS)
        return [str((point.payload or {}).get("marker")).encode() for point in found]

    def write_marker(self, data: bytes, replacing: Sequence[bytes] = ()) -> None:
        if not self._exists(_MARKER):
            self._create_marker_collection()
        point = models.PointStruct(
            id=_marker_id(data), vector={}, payload={"marker": data.decode()}
        )
        replaced = models.PointIdsList(points=[_marker_id(one) for one in replacing if one != data])
        # Several retrievers write these points, and all their replicas must end up alike.
        # Strong ordering would also wait for one fixed peer, even once it is known to be down.
        ordering = models.WriteOrdering.MEDIUM
        with translating():
            result = self._client.upsert(
                _MARKER, [point], wait=True, ordering=ordering, timeout=TIMEOUT_SECONDS
            )
            check_completed(result)
            if replaced.points:
                self._client.delete(
                    _MARKER, replaced, wait=True, ordering=ordering, timeout=TIMEOUT_SECONDS
                )

    def close(self) -> None:
        self._client.close()

    def _exists(self, collection: str) -> bool:
        with translating():
            return self._client.collection_exists(collection)

    def _faults_of(self, name: str) -> Iterator[str]:
        # It may have been dropped since it was listed.
        with suppress(NotFound):
            for fault in self._copy_faults(PREFIX + name):
                yield (
                    f"Its collection {PREFIX + name} {fault}. Start the missing peers. If that does "
                    "not mend it, run `das corpus rebuild`."
                )
            with translating(name):
                yield from snapshot_faults(self._client, PREFIX + name)

    def _copy_faults(self, collection: str) -> list[str]:
        with translating(collection):
            return copy_faults(self._client, collection, self._placement)

    def _create_marker_collection(self) -> None:
        try:
            with translating():
                create_for_marker(self._client, _MARKER, self._placement)
        except SetupError:
            # Another retriever may have created it first.
            if not self._exists(_MARKER):
                raise


def _marker_id(data: bytes) -> str:
    return hashed_id("marker", data.decode())
