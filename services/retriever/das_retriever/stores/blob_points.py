"""Keeps bytes as points without vectors, which no query finds: on a server, and in format 1."""

import base64
from collections.abc import Iterator

from das_retriever.stores.base import Collection, Damaged, Points, hashed_id

_PIECE_BYTES = 3 << 18


def blob_points(name: str, data: bytes) -> Iterator[Points]:
    starts = range(0, len(data), _PIECE_BYTES)
    for number, start in enumerate(starts):
        piece = base64.b64encode(data[start : start + _PIECE_BYTES]).decode()
        payload = {"data": piece, "parts": len(starts)}
        yield Points([hashed_id("blob", name, str(number))], [payload], [()])


def read_blob(collection: Collection, name: str) -> bytes | None:
    pieces: list[bytes] = []
    count = 1
    while len(pieces) < count:
        found = collection.get([hashed_id("blob", name, str(len(pieces)))], ("data", "parts"))
        if not found and not pieces:
            return None
        if not found:
            raise Damaged(f"a piece of its {name} is missing")
        count = found[0].payload["parts"]
        pieces.append(base64.b64decode(found[0].payload["data"]))
    return b"".join(pieces)
