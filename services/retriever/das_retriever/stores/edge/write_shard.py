"""Writes one shard, in a child process. It imports little, since each addition waits for it.

Its input is a pickled batch after another, and then None.
"""

import os
import pickle
import sys
from pathlib import Path
from typing import Any

import qdrant_edge as edge

#: For each point: its id, its payload, and by name its sparse or dense vectors as raw arrays.
Batch = list[tuple[str, dict[str, Any], dict[str, tuple[bytes, bytes]], dict[str, bytes]]]

INDEX_FOLDER = "index"


def write_shard(folder: Path, settings: dict[str, Any]) -> None:
    folder.mkdir()
    shard = edge.EdgeShard.create(str(folder), _config(settings))
    tags = settings["tags"]
    shard.update(edge.UpdateOperation.create_field_index(tags, edge.PayloadSchemaType.Keyword))
    unindexed = 0
    while (batch := pickle.load(sys.stdin.buffer)) is not None:
        shard.update(edge.UpdateOperation.upsert_points(_points(batch)))
        unindexed += sum(len(pair[0]) // 4 for _, _, sparse, _ in batch for pair in sparse.values())
        if unindexed >= settings["segment_values"]:
            _index_segment(shard)
            unindexed = 0
    _index_segment(shard)
    shard.close()
    _blank_raw_vectors(folder, settings["sparse"])
    # The first opening rewrites a few files. Later ones leave their content as it is.
    edge.EdgeShard.load(str(folder)).close()


def _config(settings: dict[str, Any]) -> edge.EdgeConfig:
    dense = {settings["dense"]: edge.EdgeVectorParams(settings["dense_size"], edge.Distance.Dot)}
    sparse = edge.EdgeSparseVectorParams(settings["full_scan_points"], on_disk=True)
    return edge.EdgeConfig(
        vectors=dense if settings["dense_size"] else None,
        sparse_vectors={settings["sparse"]: sparse},
        # Cached, every shard would hold 32 MB of memory, however few its texts.
        payload_memory=edge.Memory.Cold,
        # Searches are exact, and building a graph would take minutes.
        hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=4, full_scan_threshold=10_000),
        # Segments of the size that they are closed at are not merged.
        optimizers=edge.EdgeOptimizersConfig(
            max_segment_size=settings["segment_values"] * 8 // 1024
        ),
        # An unfinished generation is thrown away, never recovered.
        wal_enabled=False,
    )


def _points(batch: Batch) -> list[edge.Point]:
    points = []
    for name, payload, sparse, dense in batch:
        vectors: dict[str, Any] = {key: _numbers(values, "f") for key, values in dense.items()}
        for key, (indices, values) in sparse.items():
            vectors[key] = edge.SparseVector(_numbers(indices, "I"), _numbers(values, "f"))
        points.append(edge.Point(name, vectors, payload))
    return points


def _numbers(data: bytes, kind: Any) -> list[Any]:
    numbers: list[Any] = memoryview(data).cast(kind).tolist()
    return numbers


def _index_segment(shard: edge.EdgeShard) -> None:
    shard.optimize()
    # Until the flush, Edge also keeps the segment that it has replaced.
    shard.flush()


def _blank_raw_vectors(folder: Path, sparse: str) -> None:
    """Blank the second copy of the sparse vectors, to save disk.

    Edge keeps each sparse vector twice: in its inverted index, and whole, to index it anew.
    A sealed shard is never indexed anew, and searches read the index alone. So the whole copies, two
    fifths of the folder, become holes. Edge has no option for this: it rests on the layout of the
    pinned release, and a test compares every kind of search with plain arithmetic. A release with
    another version of the index would make it anew, and empty. `EdgeStore.open` refuses that.
    """
    for segment in (folder / "segments").iterdir():
        if (segment / f"vector_index-{sparse}" / "inverted_index.dat").exists():
            for page in (segment / f"vector_storage-{sparse}" / "store").glob("page_*.dat"):
                size = page.stat().st_size
                os.truncate(page, 0)
                os.truncate(page, size)


if __name__ == "__main__":
    write_shard(Path(sys.argv[1], INDEX_FOLDER), pickle.load(sys.stdin.buffer))
