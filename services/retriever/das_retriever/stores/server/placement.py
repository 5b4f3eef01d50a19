"""Creates collections, spread over Qdrant's cluster as the operator asked."""

from dataclasses import dataclass

from qdrant_client import QdrantClient, models

from das_retriever.stores.base import DENSE, FULL_SCAN_POINTS, SPARSE, TAGS
from das_retriever.stores.server.connection import TIMEOUT_SECONDS
from das_retriever.stores.server.failures import check_completed

# Other collections on the same server are never listed or dropped.
PREFIX = "das-"


@dataclass(frozen=True)
class Placement:
    """Says where Qdrant keeps a new collection. What is not given is left to the server's settings."""

    shards: int | None = None
    #: How many copies each shard has. A write waits for all, so that any of them can be read.
    replicas: int | None = None
    #: Whether vectors and indexes are read from disk, and not held in memory.
    on_disk: bool = False


def create_for_points(
    client: QdrantClient, collection: str, dense_size: int, placement: Placement
) -> None:
    on_disk = True if placement.on_disk else None
    dense = {}
    if dense_size:
        dense[DENSE] = models.VectorParams(
            size=dense_size, distance=models.Distance.DOT, on_disk=on_disk
        )
    index = models.SparseIndexParams(full_scan_threshold=FULL_SCAN_POINTS, on_disk=on_disk)
    client.create_collection(
        collection,
        vectors_config=dense,
        sparse_vectors_config={SPARSE: models.SparseVectorParams(index=index)},
        # Searches are exact, so no graph is built.
        hnsw_config=models.HnswConfigDiff(m=0),
        shard_number=placement.shards,
        replication_factor=placement.replicas,
        write_consistency_factor=placement.replicas,
        on_disk_payload=on_disk,
        timeout=TIMEOUT_SECONDS,
    )
    keywords = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, on_disk=on_disk)
    result = client.create_payload_index(
        collection, TAGS, keywords, wait=True, timeout=TIMEOUT_SECONDS
    )
    check_completed(result)


def create_for_marker(client: QdrantClient, collection: str, placement: Placement) -> None:
    client.create_collection(
        collection,
        vectors_config={},
        shard_number=1,
        replication_factor=placement.replicas,
        write_consistency_factor=placement.replicas,
        timeout=TIMEOUT_SECONDS,
    )
