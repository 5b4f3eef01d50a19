"""How a generation is laid out as Qdrant points. docs/development.md describes it."""

import base64
import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from das import Document
from das.errors import SetupError
from das.limits import SHORT_TEXT_BYTES
from das_linking.digests import digest
from das_linking.features import Embeddings
from das_linking.scoring import DECIMALS
from das_linking.sparse import SparseRows
from das_retriever.stores.base import Collection, Points, Record
from das_serving.messages import Entries, Hit

FORMAT_VERSION = 1

DOCUMENT_TAG = "document"
HIT_KEYS = ("id", "digest", "copies", "size_bytes")
ENTRY_KEYS = ("id", "text", "metadata")

_BLOB_PART_BYTES = 3 << 18


def point_id(document_id: str) -> str:
    return _uuid("document", document_id)


def metadata_tags(metadata: Mapping[str, str]) -> list[str]:
    """Hashed, so that a field's name is never read as a path into the payload."""
    return [_uuid("metadata", key, value) for key, value in metadata.items()]


def document_points(entries: Entries, vectors: SparseRows, copies: Mapping[str, int]) -> Points:
    """`copies` says, by digest, how many documents of the generation have each text."""
    documents = entries.documents
    dense = entries.embeddings.dense
    return Points(
        ids=[point_id(document.id) for document in documents],
        payloads=[document_payload(document, copies) for document in documents],
        tags=[[DOCUMENT_TAG, *metadata_tags(document.metadata)] for document in documents],
        sparse=vectors,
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


def to_hit(payload: Mapping[str, Any], score: float) -> Hit:
    size = payload["size_bytes"]
    score = round(score, DECIMALS) + 0.0
    return Hit(
        payload["id"], score, payload["digest"], payload["copies"], size < SHORT_TEXT_BYTES, size
    )


def record_size(record: Record) -> int:
    """About how many characters a fetched document has."""
    payload = record.payload
    return len(payload["id"]) + len(payload["text"]) + sum(map(len, payload["metadata"].values()))


def to_entries(records: Sequence[Record]) -> Entries:
    payloads = [record.payload for record in records]
    documents = [Document(one["id"], one["text"], one["metadata"]) for one in payloads]
    dense = np.array([record.dense or () for record in records], np.float32)
    return Entries(documents, Embeddings(SparseRows.empty(len(records)), dense))


def blob_points(name: str, data: bytes) -> Iterator[Points]:
    """Points without vectors, which no query finds."""
    starts = range(0, len(data), _BLOB_PART_BYTES)
    for number, start in enumerate(starts):
        part = base64.b64encode(data[start : start + _BLOB_PART_BYTES]).decode()
        payload = {"data": part, "parts": len(starts)}
        yield Points([_uuid("blob", name, str(number))], [payload], [()])


def read_blob(collection: Collection, name: str) -> bytes:
    parts: list[bytes] = []
    count = 1
    while len(parts) < count:
        found = collection.get([_uuid("blob", name, str(len(parts)))], ("data", "parts"))
        if not found:
            raise SetupError("The corpus's stored data are incomplete. Index it with --replace.")
        count = found[0].payload["parts"]
        parts.append(base64.b64decode(found[0].payload["data"]))
    return b"".join(parts)


def _uuid(*parts: str) -> str:
    return str(uuid.UUID(bytes=hashlib.sha256(json.dumps(parts).encode()).digest()[:16]))
