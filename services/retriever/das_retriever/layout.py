"""Lays documents out as Qdrant points. docs/storage.md describes it."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from das import Document
from das.limits import SHORT_TEXT_BYTES
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_linking.ranking.calibration import Calibration
from das_linking.ranking.scoring import DECIMALS
from das_linking.ranking.statistics import Indexed
from das_linking.sparse import Floats, SparseRows
from das_retriever.stores.base import DOCUMENT_TAG, ENTRY_KEYS, Points, Record, hashed_id
from das_serving.wire.messages import Entries, Hit

FORMAT_VERSION = 2

HIT_KEYS = ("id", "digest", "copies", "size_bytes")
MEASURED_KEYS = (*ENTRY_KEYS, "measures")


def point_id(document_id: str) -> str:
    return hashed_id("document", document_id)


def metadata_tags(metadata: Mapping[str, str]) -> list[str]:
    """Return a tag for each metadata value.

    Tags are hashed, so that a field's name is never read as a path into the payload.
    """
    return [hashed_id("metadata", key, value) for key, value in metadata.items()]


def document_points(
    entries: Entries, indexed: Indexed, rows: Sequence[int], copies: Mapping[str, int]
) -> Points:
    """Make the points that store these documents.

    `rows` says where in `indexed` each text is, and `copies`, by digest, how many documents have
    it.
    """
    documents = entries.documents
    payloads = [document_payload(document, copies) for document in documents]
    calibration = indexed.calibration
    measures = np.column_stack([calibration.mean, calibration.deviation, indexed.crowding])
    for payload, row in zip(payloads, rows, strict=True):
        payload["measures"] = base64.b64encode(measures[row].astype("<f4").tobytes()).decode()
    dense = entries.embeddings.dense
    return Points(
        ids=[point_id(document.id) for document in documents],
        payloads=payloads,
        # By its digest, an addition finds the copies of its text. Format 1 lacks that tag.
        tags=[[DOCUMENT_TAG, one["digest"], *metadata_tags(one["metadata"])] for one in payloads],
        sparse=indexed.vectors.take(rows),
        dense=dense if dense.size else None,
    )


def document_payload(document: Document, copies: Mapping[str, int]) -> dict[str, Any]:
    own_digest = digest(document.text)
    return {
        "id": document.id,
        "text": document.text,
        "metadata": dict(document.metadata),
        "digest": own_digest,
        "copies": copies.get(own_digest, 1),
        "size_bytes": len(document.text.encode()),
    }


def read_measures(records: Sequence[Record]) -> tuple[Calibration, Floats]:
    """Return the calibration and the crowding that these documents were stored with."""
    data = b"".join(base64.b64decode(record.payload["measures"]) for record in records)
    measures = np.frombuffer(data, "<f4").reshape(len(records), -1)
    mean, deviation = np.hsplit(measures[:, :-1], 2)
    return Calibration(mean, deviation), measures[:, -1]


def to_hit(payload: Mapping[str, Any], score: float, copies: Mapping[str, int]) -> Hit:
    """Make a hit from a point's payload.

    `copies` corrects the payload's count, for texts that were added again since.
    """
    size = payload["size_bytes"]
    return Hit(
        id=payload["id"],
        score=round(score, DECIMALS) + 0.0,
        digest=payload["digest"],
        copies=copies.get(payload["digest"], payload["copies"]),
        short=size < SHORT_TEXT_BYTES,
        size_bytes=size,
    )


def record_size(record: Record) -> int:
    """Estimate how many characters a fetched document has."""
    payload = record.payload
    return len(payload["id"]) + len(payload["text"]) + sum(map(len, payload["metadata"].values()))


def to_entries(records: Sequence[Record]) -> Entries:
    payloads = [record.payload for record in records]
    documents = [Document(one["id"], one["text"], one["metadata"]) for one in payloads]
    dense = np.array([record.dense or () for record in records], np.float32)
    return Entries(documents, Embeddings(SparseRows.empty(len(records)), dense))
