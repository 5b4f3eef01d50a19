"""How a generation is laid out as Qdrant points. docs/development.md describes it."""

import base64
import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from das import Document
from das.errors import SetupError
from das.limits import SHORT_TEXT_BYTES
from das_retriever.scoring import Vector
from das_retriever.stores.base import Collection, Point, Record
from das_serving.messages import Embedding, Entry, Hit, digest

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


def document_point(entry: Entry, vector: Vector, copies: int) -> Point:
    document = entry.document
    payload = {
        "id": document.id,
        "text": document.text,
        "metadata": dict(document.metadata),
        "digest": digest(document.text),
        "copies": copies,
        "size_bytes": len(document.text.encode()),
    }
    tags = [DOCUMENT_TAG, *metadata_tags(document.metadata)]
    dense = entry.embedding.dense_array
    return Point(point_id(document.id), payload, tags, vector, dense if len(dense) else None)


def to_hit(payload: Mapping[str, Any], score: float) -> Hit:
    size = payload["size_bytes"]
    # The last digits depend on the order of a sum, and must not decide between equal texts.
    score = round(score, 5) + 0.0
    return Hit(
        payload["id"], score, payload["digest"], payload["copies"], size < SHORT_TEXT_BYTES, size
    )


def to_entry(record: Record) -> Entry:
    payload = record.payload
    dense = np.array(record.dense or (), "<f4").tobytes()
    return Entry(
        Document(payload["id"], payload["text"], payload["metadata"]), Embedding(dense=dense)
    )


def blob_points(name: str, data: bytes) -> Iterator[Point]:
    """Points without vectors, which no query finds."""
    starts = range(0, len(data), _BLOB_PART_BYTES)
    for number, start in enumerate(starts):
        part = base64.b64encode(data[start : start + _BLOB_PART_BYTES]).decode()
        yield Point(_uuid("blob", name, str(number)), {"data": part, "parts": len(starts)})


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
