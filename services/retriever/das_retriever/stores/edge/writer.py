"""Writes a generation's folder: its index through a child process, and the rest itself."""

import pickle
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np

from das.errors import SetupError
from das_retriever.stores.base import DENSE, FULL_SCAN_POINTS, SPARSE, TAGS, Points
from das_retriever.stores.edge import side_files
from das_retriever.stores.edge.checksums import record_checksums
from das_retriever.stores.edge.child import start_child
from das_retriever.stores.edge.write_shard import Batch

# Indexing a segment takes about 80 bytes of memory for each sparse value in it.
_SEGMENT_VALUES = 24_000_000
# Edge gives back what it wrote of a segment that it could not finish.
_NEARLY_FULL_BYTES = 1 << 30


class EdgeWriter:
    """Writes one generation's folder."""

    def __init__(self, folder: Path, dense_size: int) -> None:
        self._folder = folder
        folder.mkdir()
        self._documents = side_files.open_documents(folder / side_files.DOCUMENTS_FILE)
        self._child = start_child("write_shard", folder)
        self._send(
            {
                "sparse": SPARSE,
                "dense": DENSE,
                "tags": TAGS,
                "dense_size": dense_size,
                "full_scan_points": FULL_SCAN_POINTS,
                "segment_values": _SEGMENT_VALUES,
            }
        )

    def add(self, points: Points) -> None:
        batch: Batch = []
        lines = []
        for row, payload in enumerate(points.payloads):
            sparse = {}
            if points.sparse:
                indices, values = points.sparse[row]
                sparse[SPARSE] = (indices.astype(np.uint32).tobytes(), values.tobytes())
            vector = None if points.dense is None else points.dense[row]
            dense = {} if vector is None else {DENSE: vector.tobytes()}
            tagged = {**payload, TAGS: list(points.tags[row])}
            batch.append((points.ids[row], tagged, sparse, dense))
            lines.append(side_files.document_line(payload, vector))
        self._send(batch)
        self._documents.write(b"".join(lines))

    def put(self, blob: str, data: bytes) -> None:
        side_files.write_blob(self._folder, blob, data)

    def seal(self) -> None:
        self._send(None)
        self._documents.close()
        if self._child.wait():
            raise self._failure()
        record_checksums(self._folder)

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        assert self._child.stdin
        for file in (self._child.stdin, self._documents):
            with suppress(OSError):
                file.close()

    def _send(self, message: object) -> None:
        assert self._child.stdin
        try:
            pickle.dump(message, self._child.stdin)
            self._child.stdin.flush()
        except BrokenPipeError:
            raise self._failure() from None

    def _failure(self) -> SetupError:
        status = self._child.wait()
        if status == -signal.SIGKILL:
            cause = "Its writer was killed, perhaps for lack of memory."
        elif status == -signal.SIGBUS or shutil.disk_usage(self._folder).free < _NEARLY_FULL_BYTES:
            cause = "Its disk is full. Make room, and try again."
        else:
            cause = f"Its writer ended with status {status}. Check its disk's space and quotas."
        return SetupError(f"The retriever could not write the index, and changed nothing. {cause}")
