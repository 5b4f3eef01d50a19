"""Qdrant Edge: Qdrant's engine inside this process, with a folder for each generation."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from das.errors import SetupError
from das_linking.sparse import Floats, Row
from das_retriever.stores.base import (
    DENSE,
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
from das_retriever.stores.files import write_whole

# Indexing a segment takes about 80 bytes of memory for each sparse value in it.
_SEGMENT_VALUES = 24_000_000
_MARKER = "deployment.json"


class EdgeStore:
    """Collections as Edge shards, in the folders of one data folder."""

    kind = "edge"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Edge locks a folder, so each is opened once.
        self._shards: dict[str, edge.EdgeShard] = {}
        self._lock = threading.Lock()

    def create(self, name: str, dense_size: int) -> "EdgeCollection":
        config = edge.EdgeConfig(
            vectors={DENSE: edge.EdgeVectorParams(dense_size, edge.Distance.Dot)}
            if dense_size
            else None,
            sparse_vectors={
                SPARSE: edge.EdgeSparseVectorParams(
                    full_scan_threshold=FULL_SCAN_POINTS, on_disk=True
                )
            },
            # Edge drops its files from the page cache as it closes. Cold payloads would come back
            # a page at a time, in thousands of reads for the first search.
            payload_memory=edge.Memory.Cached,
            # Searches are exact, and building a graph would hold the GIL for minutes.
            hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=4, full_scan_threshold=10_000),
            # Segments of the size that `add` closes them at are not merged.
            optimizers=edge.EdgeOptimizersConfig(max_segment_size=_SEGMENT_VALUES * 8 // 1024),
            # An unfinished generation is thrown away, never recovered.
            wal_enabled=False,
        )
        with self._lock:
            (self._folder / name).mkdir()
            shard = self._shards[name] = edge.EdgeShard.create(str(self._folder / name), config)
        shard.update(edge.UpdateOperation.create_field_index(TAGS, edge.PayloadSchemaType.Keyword))
        return EdgeCollection(shard)

    def open(self, name: str) -> "EdgeCollection":
        with self._lock:
            if name not in self._shards:
                self._shards[name] = self._load(name)
            return EdgeCollection(self._shards[name])

    def names(self) -> list[str]:
        return [path.name for path in self._folder.iterdir() if path.is_dir()]

    def drop(self, name: str) -> None:
        with self._lock:
            if shard := self._shards.pop(name, None):
                shard.close()
            # Edge keeps deleted points readable in its files, so only the whole folder will do.
            if (self._folder / name).exists():
                shutil.rmtree(self._folder / name)

    def read_marker(self) -> bytes | None:
        path = self._folder / _MARKER
        return path.read_bytes() if path.exists() else None

    def write_marker(self, data: bytes) -> None:
        write_whole(self._folder / _MARKER, data)

    def close(self) -> None:
        with self._lock:
            while self._shards:
                self._shards.popitem()[1].close()

    def _load(self, name: str) -> edge.EdgeShard:
        if not (self._folder / name).is_dir():
            raise missing(name)
        try:
            return edge.EdgeShard.load(str(self._folder / name))
        except Exception as error:
            raise SetupError(
                f"Qdrant Edge cannot open generation {name}: its files are damaged or unreadable. "
                "Restore them, or index the corpus again with --replace."
            ) from error


class EdgeCollection:
    """One open Edge shard."""

    def __init__(self, shard: edge.EdgeShard) -> None:
        self._shard = shard
        self._unindexed = 0

    def add(self, points: Points) -> None:
        converted = [_point(points, row) for row in range(len(points.ids))]
        self._shard.update(edge.UpdateOperation.upsert_points(converted))
        self._unindexed += len(points.sparse.indices) if points.sparse else 0
        if self._unindexed >= _SEGMENT_VALUES:
            self.seal()

    def seal(self) -> None:
        self._shard.optimize()
        # Until the flush, Edge also keeps the segment that it has replaced.
        self._shard.flush()
        self._unindexed = 0

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        # One call each: Edge holds the GIL, and health checks need their turn.
        return [
            self._search(vectors[row], allowed, limit, keys) for row, allowed in enumerate(filters)
        ]

    def get(self, ids: Sequence[str], keys: Sequence[str]) -> list[Record]:
        found = self._shard.retrieve(list(ids), with_payload=list(keys), with_vector=False)
        return [Record(record.payload or {}) for record in found]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        conditions = _filter(wanted)
        offset = None
        while True:
            request = edge.ScrollRequest(
                offset, PAGE, conditions, list(keys), with_dense and [DENSE]
            )
            records, offset = self._shard.scroll(request)
            for record in records:
                vectors: Any = record.vector
                yield Record(record.payload or {}, dense=vectors[DENSE] if with_dense else None)
            if offset is None:
                return

    def _search(
        self, vector: Row | Floats, allowed: Filter, limit: int, keys: Sequence[str]
    ) -> list[Record]:
        if isinstance(vector, Row):
            query = edge.Query.Nearest(_sparse(vector), using=SPARSE)
        else:
            query = edge.Query.Nearest(vector.tolist(), using=DENSE)
        request = edge.QueryRequest(
            limit, query=query, filter=_filter(allowed), with_payload=list(keys)
        )
        return [Record(point.payload or {}, point.score) for point in self._shard.query(request)]


def _point(points: Points, row: int) -> edge.Point:
    vectors: dict[str, Any] = {}
    if points.sparse:
        vectors[SPARSE] = _sparse(points.sparse[row])
    if points.dense is not None:
        vectors[DENSE] = points.dense[row].tolist()
    return edge.Point(
        points.ids[row], vectors, {**points.payloads[row], TAGS: list(points.tags[row])}
    )


def _sparse(vector: Row) -> edge.SparseVector:
    return edge.SparseVector(vector.indices.tolist(), vector.values.tolist())


def _filter(wanted: Filter) -> edge.Filter:
    def tagged(tags: Sequence[str]) -> list[Any]:
        return [edge.FieldCondition(TAGS, match=edge.MatchValue(tag)) for tag in tags]

    must = tagged(wanted.all_tags)
    must_not = tagged(wanted.no_tags)
    if wanted.only is not None:
        must.append(edge.HasIdCondition(set(wanted.only)))
    if wanted.exclude:
        must_not.append(edge.HasIdCondition(set(wanted.exclude)))
    return edge.Filter(must=must or None, must_not=must_not or None)
