"""Holds a build's entries on disk, so that memory does not grow with the corpus's text."""

import os
import pickle
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from das import Document
from das_linking.features.counts import Embeddings
from das_linking.sparse import Row, SparseRows
from das_serving.wire.messages import Entries


@dataclass(frozen=True, slots=True)
class Place:
    """Says where in a spool one entry lies."""

    offset: int
    size: int


class Spool:
    """Keeps entries in a file. It has no name, so a killed process leaves no text behind."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(buffering=1 << 20, dir=folder)  # noqa: SIM115
        self.size_bytes = 0

    def close(self) -> None:
        # On a full disk, closing fails as the last write did.
        with suppress(OSError):
            self._file.close()

    def write(self, entries: Entries) -> list[Place]:
        places = []
        embeddings = entries.embeddings
        for document, row, dense in zip(
            entries.documents, embeddings.counts, embeddings.dense, strict=True
        ):
            # A byte holds each count of most texts, which saves a third of the file.
            kind = np.min_scalar_type(int(row.values.max(initial=0))).char
            arrays = (row.indices.tobytes(), row.values.astype(kind).tobytes(), dense.tobytes())
            entry = (document.id, document.text, dict(document.metadata), kind, *arrays)
            size = self._file.write(pickle.dumps(entry))
            places.append(Place(self.size_bytes, size))
            self.size_bytes += size
        self._file.flush()
        return places

    def read(self, places: Iterable[Place]) -> Entries:
        documents = []
        rows = []
        vectors = []
        for place in places:
            entry = pickle.loads(os.pread(self._file.fileno(), place.size, place.offset))
            name, text, metadata, kind, indices, counts, dense = entry
            documents.append(Document(name, text, metadata))
            values = np.frombuffer(counts, kind).astype(np.float32)
            rows.append(Row(np.frombuffer(indices, np.uint32), values))
            vectors.append(np.frombuffer(dense, np.float32))
        return Entries(documents, Embeddings(SparseRows.of(rows), np.stack(vectors)))
