"""Notices damage to a folder's files. Edge itself would answer wrongly, hang or crash."""

import errno
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from das_retriever.stores.base import Damaged
from das_retriever.stores.edge.files import sync, write_whole

FILE_NAME = "checksums.json"

_CHUNK_BYTES = 1 << 20
_ZEROS = bytes(_CHUNK_BYTES)
# Edge touches a few small files whenever it opens a folder. Their stamps are not worth saving.
_SAVE_AFTER_BYTES = 4 << 20


class Checksums:
    """Keeps each file's checksum, and its size and times when that was last found to hold."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            stored = json.loads((folder / FILE_NAME).read_bytes())
            self._sums: dict[str, str] = stored["sums"]
            self._stamps: dict[str, str] = stored["stamps"]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise Damaged(f"{FILE_NAME} is missing or unreadable") from None

    def check(self, prefix: str = "", *, read_all: bool = False) -> None:
        """Check the files whose paths begin so. Without `read_all`, only those touched since."""
        read_bytes = 0
        for name in (name for name in self._sums if name.startswith(prefix)):
            path = os.path.join(self._folder, name)  # noqa: PTH118 - Every search comes this way.
            try:
                status = os.stat(path)  # noqa: PTH116
            except FileNotFoundError:
                raise Damaged(f"{name} is missing") from None
            if _stamp(status) == self._stamps.get(name):
                if not read_all:
                    continue
            else:
                read_bytes = max(read_bytes, status.st_blocks * 512)
            if _checksum(Path(path)) != self._sums[name]:
                # A disk can decay without touching a file. From now on, the quick check fails too.
                self._stamps.pop(name, None)
                self._save()
                raise Damaged(f"{name} has changed")
            self._stamps[name] = _stamp(status)
        if read_bytes > _SAVE_AFTER_BYTES:
            self._save()

    def _save(self) -> None:
        # Stamps only save time, so a full disk may go without them.
        with suppress(OSError):
            _write(self._folder, self._sums, self._stamps)


def record_checksums(folder: Path) -> None:
    """Record each file's checksum, once all of the folder is on the disk.

    A folder without this record is unfinished.
    """
    sums = {}
    stamps = {}
    for path in sorted(folder.rglob("*")):
        sync(path)
        if path.is_file() and not path.name.startswith(FILE_NAME):
            name = path.relative_to(folder).as_posix()
            sums[name] = _checksum(path)
            stamps[name] = _stamp(path.stat())
    _write(folder, sums, stamps)
    sync(folder.parent)


def _write(folder: Path, sums: dict[str, str], stamps: dict[str, str]) -> None:
    write_whole(folder / FILE_NAME, json.dumps({"sums": sums, "stamps": stamps}).encode())


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _checksum(path: Path) -> str:
    """Return a file's size and checksum.

    Edge's files are mostly holes, which are passed over, as are the zeros that a copy has there.
    """
    total = 0
    with path.open("rb", buffering=0) as file:
        for offset in _chunks_with_data(file.fileno()):
            chunk = os.pread(file.fileno(), _CHUNK_BYTES, offset)
            if not _ZEROS.startswith(chunk):
                total = zlib.crc32(chunk, zlib.crc32(b"%d" % offset, total))
    return f"{path.stat().st_size} {total:08x}"


def _chunks_with_data(descriptor: int) -> Iterator[int]:
    offset = 0
    while True:
        try:
            offset = os.lseek(descriptor, offset, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        offset -= offset % _CHUNK_BYTES
        yield offset
        offset += _CHUNK_BYTES
