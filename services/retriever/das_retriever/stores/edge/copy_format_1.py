"""Gives a folder of format 1 its side files, in a child process.

Format 1 has no checksums, so this tests what it can: every text against its digest, and the index
against the vectors of a few documents. It adds files, and changes none, so it may be killed at any point.
"""

import json
import signal
import sys
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from das_linking.digests import digest
from das_linking.features.views import STYLE_FEATURES
from das_retriever.stores.base import DOCUMENT_TAG, ENTRY_KEYS, SPARSE, Damaged, Filter
from das_retriever.stores.blob_points import read_blob
from das_retriever.stores.edge import side_files
from das_retriever.stores.edge.files import sync
from das_retriever.stores.edge.shard import EdgeCollection

# Edge hangs on some damaged files. No step of a healthy read comes near this, for each segment.
_STEP_SECONDS = 15
_PROBES = 20


def copy_format_1(folder: Path) -> None:
    seconds = _STEP_SECONDS * max(1, len(list((folder / "segments").iterdir())) // 2)
    signal.alarm(seconds)
    shard = edge.EdgeShard.load(str(folder))
    collection = EdgeCollection(folder.name, shard, lambda: None)
    for blob in ("style-model", "manifest", "weights", "sample"):
        signal.alarm(seconds)
        if data := read_blob(collection, blob):
            side_files.write_blob(folder, blob, data)
    if not (folder / side_files.DOCUMENTS_FILE).exists():
        _copy_documents(folder, collection, seconds)
    signal.alarm(seconds)
    _probe_index(shard)
    shard.close()
    # The first opening rewrites a few files. Later ones leave their content as it is.
    signal.alarm(seconds)
    edge.EdgeShard.load(str(folder)).close()


def _copy_documents(folder: Path, collection: EdgeCollection, seconds: int) -> None:
    manifest = json.loads(side_files.read_blob(folder, "manifest") or b"")
    records = collection.scan(
        Filter(all_tags=[DOCUMENT_TAG]),
        [*ENTRY_KEYS, "digest"],
        with_dense=bool(manifest["recipe"]["encoder"]),
    )
    unfinished = folder / f"{side_files.DOCUMENTS_FILE}.unfinished"
    copied = 0
    with side_files.open_documents(unfinished) as file:
        for record in records:
            signal.alarm(seconds)
            if digest(record.payload["text"]) != record.payload["digest"]:
                raise Damaged
            file.write(side_files.document_line(record.payload, record.dense))
            copied += 1
    if copied != manifest["documents"]:
        raise Damaged
    sync(unfinished)
    unfinished.replace(folder / side_files.DOCUMENTS_FILE)


def _probe_index(shard: edge.EdgeShard) -> None:
    """Check the index with a few queries.

    With ones for a document's own features as the query, it must score the sum of their values.
    """
    documents = edge.Filter(must=[edge.HasVectorCondition(SPARSE)])
    records, _ = shard.scroll(edge.ScrollRequest(None, _PROBES, documents, False, [SPARSE]))
    for record in records:
        vectors: Any = record.vector
        pairs = zip(vectors[SPARSE].indices, vectors[SPARSE].values, strict=True)
        own = {index: value for index, value in pairs if index < STYLE_FEATURES}
        if not own:
            continue
        query = edge.Query.Nearest(edge.SparseVector(list(own), [1.0] * len(own)), using=SPARSE)
        # Without a filter Edge walks each list from end to end, as it does in a search.
        best = shard.query(edge.QueryRequest(1, query=query))
        itself = edge.Filter(must=[edge.HasIdCondition({record.id})])
        (found,) = shard.query(edge.QueryRequest(1, query=query, filter=itself))
        expected = sum(own.values())
        if not (abs(found.score - expected) <= 1e-3 * expected <= 1.002e-3 * best[0].score):
            raise Damaged


if __name__ == "__main__":
    copy_format_1(Path(sys.argv[1]))
