"""Keeps generations as the folders of one data folder. docs/storage.md lists their files."""

import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import qdrant_edge as edge

from das.errors import SetupError
from das_retriever.stores.base import (
    DENSE,
    DOCUMENT_TAG,
    ENTRY_KEYS,
    Damaged,
    Filter,
    Record,
    missing,
)
from das_retriever.stores.edge import checksums, side_files
from das_retriever.stores.edge.child import held, start_child
from das_retriever.stores.edge.files import write_whole
from das_retriever.stores.edge.shard import EdgeCollection
from das_retriever.stores.edge.write_shard import INDEX_FOLDER
from das_retriever.stores.edge.writer import EdgeWriter
from das_serving.wire.messages import StoreFaults

_MARKER = "deployment.json"
_NO_ROOM_BYTES = 1 << 20


class EdgeStore:
    """Keeps collections as Edge shards. Edge is given no file that has not passed its checksum."""

    kind = "edge"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Edge locks a folder, so each is opened once.
        self._open: dict[str, EdgeCollection] = {}
        self._checksums: dict[str, checksums.Checksums] = {}
        self._locks: dict[str, threading.RLock] = defaultdict(threading.RLock)

    def create(self, name: str, dense_size: int, *, one_shard: bool = False) -> EdgeWriter:
        return EdgeWriter(self._folder / name, dense_size)

    def open(self, name: str) -> EdgeCollection:
        with self._locks[name]:
            if name not in self._open:
                self._check_index(name)
                collection = EdgeCollection(name, self._load(name), lambda: self._check_index(name))
                try:
                    collection.check()
                except Damaged:
                    # Edge makes an index of another version anew, from the vectors that were blanked.
                    collection.close()
                    raise Damaged("this release of Qdrant Edge cannot use its index") from None
                self._open[name] = collection
            return self._open[name]

    def blob(self, name: str, blob: str) -> bytes | None:
        folder = self._existing(name)
        if not (folder / f"{blob}.gz").exists():
            self._upgrade_if_format_1(name)
        return side_files.read_blob(folder, blob)

    def documents(self, name: str) -> Iterator[Record]:
        folder = self._existing(name)
        try:
            if not (folder / side_files.DOCUMENTS_FILE).exists():
                self._upgrade_if_format_1(name)
        except Damaged:
            # It may have copied the documents before it came to the damage.
            if not (folder / side_files.DOCUMENTS_FILE).exists():
                raise
        try:
            side_files.check_documents(folder)
        except Damaged:
            self._check_index(name, read_all=True)
            has_dense = any(folder.glob(f"**/vector_storage-{DENSE}"))
            wanted = Filter(all_tags=[DOCUMENT_TAG])
            return self.open(name).scan(wanted, ENTRY_KEYS, with_dense=has_dense)
        return side_files.read_documents(folder)

    def verify(self, name: str) -> None:
        with self._locks[name]:
            self._existing(name)
            self._upgrade_if_format_1(name)
            self._checksums[name] = checksums.Checksums(self._folder / name)
            self._checksums[name].check(read_all=True)

    def faults(self) -> StoreFaults:
        return StoreFaults()

    def names(self) -> list[str]:
        return [path.name for path in self._folder.iterdir() if path.is_dir()]

    def drop(self, name: str) -> None:
        folder = self._folder / name
        with self._locks[name]:
            if collection := self._open.pop(name, None):
                collection.close()
            self._checksums.pop(name, None)
            # Edge keeps deleted points readable in its files, so only the whole folder will do.
            if folder.exists():
                with held(folder):
                    shutil.rmtree(folder)
        self._locks.pop(name, None)

    def read_markers(self) -> list[bytes]:
        path = self._folder / _MARKER
        return [path.read_bytes()] if path.exists() else []

    def write_marker(self, data: bytes, replacing: Sequence[bytes] = ()) -> None:
        """Replace the marker. A folder has one writer, and so one marker."""
        write_whole(self._folder / _MARKER, data)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _existing(self, name: str) -> Path:
        if not (self._folder / name).is_dir():
            raise missing(name)
        return self._folder / name

    def _is_format_1(self, name: str) -> bool:
        """Say whether a generation is of format 1, whose shard lies in the folder itself."""
        return (self._folder / name / "segments").is_dir()

    def _check_index(self, name: str, *, read_all: bool = False) -> None:
        with self._locks[name]:
            folder = self._existing(name)
            if name not in self._checksums:
                self._upgrade_if_format_1(name)
                self._checksums[name] = checksums.Checksums(folder)
            prefixes = ("segments", "edge_config") if self._is_format_1(name) else (INDEX_FOLDER,)
            for prefix in prefixes:
                self._checksums[name].check(prefix, read_all=read_all)

    def _upgrade_if_format_1(self, name: str) -> None:
        folder = self._folder / name
        with self._locks[name]:
            if self._is_format_1(name) and not (folder / checksums.FILE_NAME).exists():
                child = start_child("copy_format_1", folder)
                child.communicate()
                if child.returncode:
                    self._raise_if_full()
                    raise Damaged("its files of format 1 do not read back as they should")
                checksums.record_checksums(folder)

    def _load(self, name: str) -> edge.EdgeShard:
        folder = self._folder / name
        try:
            return edge.EdgeShard.load(
                str(folder if self._is_format_1(name) else folder / INDEX_FOLDER)
            )
        except Exception as error:
            self._raise_if_full()
            raise Damaged("Qdrant Edge cannot open its files, or may not write to them") from error

    def _raise_if_full(self) -> None:
        if shutil.disk_usage(self._folder).free < _NO_ROOM_BYTES:
            raise SetupError("The retriever's disk is too full to open a corpus. Make some room.")
