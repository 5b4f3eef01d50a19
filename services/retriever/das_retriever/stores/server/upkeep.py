"""Reads back what a Qdrant server does without a word: its release, its copies and its snapshots."""

from collections import Counter
from importlib.metadata import version

from qdrant_client import QdrantClient, models
from qdrant_client.common.version_check import is_compatible

from das.wording import count
from das_retriever.stores.server.placement import Placement

_SNAPSHOTS_KEEP = (
    "No erasure reaches a snapshot, and it outlives its collection. Back up with "
    "`das corpus backup`, and delete the snapshots."
)


def release_faults(client: QdrantClient) -> list[str]:
    """Say so if qdrant-client calls the server's release incompatible with its own."""
    own, server = version("qdrant-client"), client.info().version
    if is_compatible(own, server):
        return []
    return [
        f"Qdrant {server} and qdrant-client {own} are incompatible: they may differ by one minor "
        "release. Upgrade the older one, and a server by one minor release at a time."
    ]


def copy_faults(client: QdrantClient, collection: str, placement: Placement) -> list[str]:
    """Say so if a shard has fewer working copies than were asked for.

    Qdrant gives a new collection at most one on each peer that it knows, and never adds any.
    """
    stated = client.get_collection(collection).config.params.replication_factor
    wanted = max(stated or 1, placement.replicas or 1)
    cluster = client.collection_cluster_info(collection)
    copies: Counter[int] = Counter()
    for shards in (cluster.local_shards, cluster.remote_shards):
        for shard in shards:
            copies[shard.shard_id] += shard.state == models.ReplicaState.ACTIVE
    fewest = min(copies.values(), default=0)
    return [f"has a shard with {fewest} of {wanted} copies active"] if fewest < wanted else []


def snapshot_faults(client: QdrantClient, collection: str) -> list[str]:
    snapshots = count(number := len(client.list_snapshots(collection)), "snapshot")
    return [f"Its collection {collection} has {snapshots}. {_SNAPSHOTS_KEEP}"] if number else []


def full_snapshot_faults(client: QdrantClient) -> list[str]:
    snapshots = count(number := len(client.list_full_snapshots()), "snapshot")
    return [f"Qdrant has {snapshots} of its whole storage. {_SNAPSHOTS_KEEP}"] if number else []
