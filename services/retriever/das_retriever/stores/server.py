"""A Qdrant server, with a collection for each generation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from das.errors import SetupError, Unavailable
from das_linking.batching import batched
from das_linking.sparse import Floats, Row
from das_retriever.stores.base import (
    DENSE,
    DOCUMENT_TAG,
    ENTRY_KEYS,
    FULL_SCAN_POINTS,
    PAGE,
    SPARSE,
    TAGS,
    Filter,
    Points,
    Record,
    Vectors,
    missing,
)
from das_retriever.stores.blob_points import blob_points, read_blob

# Other collections on the same server are never listed or dropped.
_PREFIX = "das-"
_MARKER = "das_deployment"
_TIMEOUT_SECONDS = 120
# A server refuses requests over 32 MiB.
_REQUEST_BYTES = 16 << 20
_REQUEST_POINTS = 512


class ServerStore:
    """Collections on a Qdrant server."""

    kind = "server"

    def __init__(self, client: QdrantClient) -> None:
        self._client = client

    @classmethod
    def connect(cls, url: str, api_key: str) -> Self:
        client = QdrantClient(
            url=url, api_key=api_key or None, timeout=_TIMEOUT_SECONDS, check_compatibility=False
        )
        return cls(client)

    def create(self, name: str, dense_size: int) -> "ServerCollection":
        dense = models.VectorParams(size=dense_size or 1, distance=models.Distance.DOT)
        with _translating():
            self._client.create_collection(
                _PREFIX + name,
                vectors_config={DENSE: dense} if dense_size else {},
                sparse_vectors_config={
                    SPARSE: models.SparseVectorParams(
                        index=models.SparseIndexParams(full_scan_threshold=FULL_SCAN_POINTS)
                    )
                },
                # Searches are exact, so no graph is built.
                hnsw_config=models.HnswConfigDiff(m=0),
            )
            self._client.create_payload_index(
                _PREFIX + name, TAGS, models.PayloadSchemaType.KEYWORD
            )
        return ServerCollection(self._client, _PREFIX + name)

    def open(self, name: str) -> "ServerCollection":
        with _translating():
            if not self._client.collection_exists(_PREFIX + name):
                raise missing(name)
        return ServerCollection(self._client, _PREFIX + name)

    def blob(self, name: str, blob: str) -> bytes | None:
        return read_blob(self.open(name), blob)

    def documents(self, name: str) -> Iterator[Record]:
        collection = self.open(name)
        with _translating():
            has_dense = bool(self._client.get_collection(_PREFIX + name).config.params.vectors)
        return collection.scan(Filter(all_tags=[DOCUMENT_TAG]), ENTRY_KEYS, with_dense=has_dense)

    def verify(self, name: str) -> None:
        """Its files are the server's to check."""
        self.open(name)

    def names(self) -> list[str]:
        with _translating():
            names = [found.name for found in self._client.get_collections().collections]
        return [name.removeprefix(_PREFIX) for name in names if name.startswith(_PREFIX)]

    def drop(self, name: str) -> None:
        with _translating():
            self._client.delete_collection(_PREFIX + name)

    def read_marker(self) -> bytes | None:
        with _translating():
            if not self._client.collection_exists(_MARKER):
                return None
            found = self._client.retrieve(_MARKER, [0])
        return str(found[0].payload["marker"]).encode() if found and found[0].payload else None

    def write_marker(self, data: bytes) -> None:
        point = models.PointStruct(id=0, vector={}, payload={"marker": data.decode()})
        with _translating():
            if not self._client.collection_exists(_MARKER):
                self._client.create_collection(_MARKER, vectors_config={})
            self._client.upsert(_MARKER, [point], wait=True)

    def close(self) -> None:
        self._client.close()


class ServerCollection:
    """One collection on a Qdrant server. It is its own writer."""

    def __init__(self, client: QdrantClient, name: str) -> None:
        self._client = client
        self._name = name

    def add(self, points: Points) -> None:
        converted = (_point(points, row) for row in range(len(points.ids)))
        for some in batched(converted, _json_bytes, _REQUEST_BYTES, _REQUEST_POINTS):
            with _translating():
                self._client.upsert(self._name, some, wait=True)

    def put(self, blob: str, data: bytes) -> None:
        for points in blob_points(blob, data):
            self.add(points)

    def seal(self) -> None:
        """Nothing is left to do: every `add` waited for its points to be stored."""

    def close(self) -> None:
        """Its writing holds nothing open."""

    def check(self) -> None:
        """Its files are the server's to check."""

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        requests = [
            _query(vectors[row], allowed, limit, keys) for row, allowed in enumerate(filters)
        ]
        with _translating():
            responses = self._client.query_batch_points(self._name, requests)
        return [
            [Record(p.payload or {}, p.score) for p in response.points] for response in responses
        ]

    def get(
        self, ids: Sequence[str], keys: Sequence[str], *, with_dense: bool = False
    ) -> list[Record]:
        with _translating():
            found = self._client.retrieve(
                self._name, ids, with_payload=list(keys), with_vectors=with_dense and [DENSE]
            )
        return [_record(record, with_dense) for record in found]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        offset = None
        while True:
            with _translating():
                records, offset = self._client.scroll(
                    self._name,
                    scroll_filter=_filter(wanted),
                    limit=PAGE,
                    offset=offset,
                    with_payload=list(keys),
                    with_vectors=with_dense and [DENSE],
                )
            yield from (_record(record, with_dense) for record in records)
            if offset is None:
                return


@contextmanager
def _translating() -> Iterator[None]:
    """Qdrant's own messages can quote a payload, so only the status is passed on."""
    try:
        yield
    except ResponseHandlingException as error:
        raise Unavailable("The retriever cannot reach Qdrant. Check DAS_QDRANT_URL.") from error
    except UnexpectedResponse as error:
        if error.status_code in (401, 403):
            raise SetupError("Qdrant refused the retriever. Check DAS_QDRANT_API_KEY.") from error
        raise Unavailable(f"Qdrant answered with HTTP {error.status_code}.") from error


def _record(record: models.Record, with_dense: bool) -> Record:
    vectors: Any = record.vector
    return Record(record.payload or {}, dense=vectors[DENSE] if with_dense else None)


def _json_bytes(point: models.PointStruct) -> int:
    return len(point.model_dump_json().encode())


def _query(
    vector: Row | Floats, allowed: Filter, limit: int, keys: Sequence[str]
) -> models.QueryRequest:
    return models.QueryRequest(
        query=_sparse(vector) if isinstance(vector, Row) else vector.tolist(),
        using=SPARSE if isinstance(vector, Row) else DENSE,
        filter=_filter(allowed),
        limit=limit,
        with_payload=list(keys),
    )


def _point(points: Points, row: int) -> models.PointStruct:
    vectors: dict[str, Any] = {}
    if points.sparse:
        vectors[SPARSE] = _sparse(points.sparse[row])
    if points.dense is not None:
        vectors[DENSE] = points.dense[row].tolist()
    payload = {**points.payloads[row], TAGS: list(points.tags[row])}
    return models.PointStruct(id=points.ids[row], vector=vectors, payload=payload)


def _sparse(vector: Row) -> models.SparseVector:
    return models.SparseVector(indices=vector.indices.tolist(), values=vector.values.tolist())


def _filter(wanted: Filter) -> models.Filter:
    def tagged(tags: Sequence[str]) -> list[Any]:
        return [models.FieldCondition(key=TAGS, match=models.MatchValue(value=tag)) for tag in tags]

    must = tagged(wanted.all_tags)
    must_not = tagged(wanted.no_tags)
    if wanted.any_tags:
        must.append(
            models.FieldCondition(key=TAGS, match=models.MatchAny(any=list(wanted.any_tags)))
        )
    if wanted.only is not None:
        must.append(models.HasIdCondition(has_id=list(wanted.only)))
    if wanted.exclude:
        must_not.append(models.HasIdCondition(has_id=list(wanted.exclude)))
    return models.Filter(must=must or None, must_not=must_not or None)
