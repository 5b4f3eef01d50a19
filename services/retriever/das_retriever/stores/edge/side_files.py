"""Reads and writes what a generation keeps beside its index: blobs, and a second copy of its documents.

All are gzip files, which carry their own checksums, and so outlive damage to any other file.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from das_linking.sparse import Floats
from das_retriever.stores.base import ENTRY_KEYS, Damaged, Record
from das_retriever.stores.edge.files import write_whole

DOCUMENTS_FILE = "documents.jsonl.gz"

_READ_BYTES = 1 << 20


def write_blob(folder: Path, blob: str, data: bytes) -> None:
    # Not compressed: every command reads the weights, and would start later.
    write_whole(folder / f"{blob}.gz", gzip.compress(data, compresslevel=0))


def read_blob(folder: Path, blob: str) -> bytes | None:
    path = folder / f"{blob}.gz"
    if not path.exists():
        return None
    with _reading(path):
        return gzip.decompress(path.read_bytes())


def open_documents(path: Path) -> gzip.GzipFile:
    return gzip.GzipFile(path, "wb", compresslevel=3)


def document_line(payload: Mapping[str, Any], dense: Floats | Sequence[float] | None) -> bytes:
    fields = {key: payload[key] for key in ENTRY_KEYS}
    if dense is not None:
        fields["dense"] = base64.b64encode(np.asarray(dense, "<f4").tobytes()).decode()
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


def check_documents(folder: Path) -> None:
    """Read the documents' copy through, to verify it.

    A gzip file's checksum comes last, so this must come before any of it is used.
    """
    path = folder / DOCUMENTS_FILE
    with _reading(path), gzip.open(path) as file:
        while file.read(_READ_BYTES):
            pass


def read_documents(folder: Path) -> Iterator[Record]:
    path = folder / DOCUMENTS_FILE
    with _reading(path), gzip.open(path) as file:
        for line in file:
            fields = json.loads(line)
            dense = np.frombuffer(base64.b64decode(fields.pop("dense", "")), "<f4")
            yield Record(fields, dense=dense.tolist())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        # gzip would take an emptied file for a whole one.
        if not path.stat().st_size:
            raise EOFError
        yield
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error):
        raise Damaged(f"{path.name} is missing or has changed") from None
