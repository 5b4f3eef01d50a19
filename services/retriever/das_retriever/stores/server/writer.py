"""Fills a collection on a Qdrant server."""

from qdrant_client import QdrantClient, models

from das.errors import InvalidInput
from das_retriever.stores.base import Points
from das_retriever.stores.blob_points import blob_points
from das_retriever.stores.server.connection import (
    MAX_ITEM_BYTES,
    TIMEOUT_SECONDS,
    json_bytes,
    request_batches,
)
from das_retriever.stores.server.conversion import to_point
from das_retriever.stores.server.failures import check_completed, translating
from das_retriever.stores.server.placement import PREFIX


class ServerWriter:
    """Sends each write once the last is stored. So whoever finds the manifest finds all before it."""

    def __init__(self, client: QdrantClient, name: str) -> None:
        self._client = client
        self._name = name
        self._collection = PREFIX + name

    def add(self, points: Points) -> None:
        converted = (to_point(points, row) for row in range(len(points.ids)))
        for batch in request_batches(converted):
            if json_bytes(batch[0]) > MAX_ITEM_BYTES:
                self._add_in_two_steps(batch[0])
            else:
                self._upsert(batch)

    def put(self, blob: str, data: bytes) -> None:
        for points in blob_points(blob, data):
            self.add(points)

    def seal(self) -> None:
        """Do nothing: every `add` waited for its points to be stored."""

    def close(self) -> None:
        """Do nothing: its writing holds nothing open."""

    def _upsert(self, points: list[models.PointStruct]) -> None:
        with translating(self._name):
            result = self._client.upsert(
                self._collection, points, wait=True, timeout=TIMEOUT_SECONDS
            )
        check_completed(result)

    def _add_in_two_steps(self, point: models.PointStruct) -> None:
        """Store a point's vectors, and then its payload.

        JSON's escapes can make 24 MiB of a text.
        """
        payload = point.payload or {}
        vectors_alone = models.PointStruct(id=point.id, vector=point.vector)
        if json_bytes(vectors_alone) > MAX_ITEM_BYTES:
            raise InvalidInput(
                f"Document {payload.get('id')!r} has more distinct features than fit in one request "
                "to a Qdrant server. Split it."
            )
        self._upsert([vectors_alone])
        with translating(self._name):
            result = self._client.set_payload(
                self._collection, payload, [point.id], wait=True, timeout=TIMEOUT_SECONDS
            )
        check_completed(result)
