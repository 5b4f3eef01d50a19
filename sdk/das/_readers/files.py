"""A file's bytes, unpacked if its name ends in .gz, and never more of them than the limits allow."""

import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from das.errors import InvalidInput
from das.limits import MAX_EXPANSION, MAX_RECORD_BYTES

# A stream holds little in memory, so it may unpack this far however well it was compressed.
_FREE_STREAM_BYTES = 4 * MAX_RECORD_BYTES
# Each line and each JSON value takes time, however short it is.
_FREE_STREAM_RECORDS = 1_000_000
_BLOCK_BYTES = 1 << 16


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def suffix_of(path: Path) -> str:
    """Return the suffix that tells the format, in lower case."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int | None = None, what: str = "") -> bytes:
    """Read a whole file. `what` is the kind of thing that the `limit` is for."""
    with open_bytes(path, once=True) as file:
        return read_rest(file, str(path), limit, what)


def read_rest(file: IO[bytes], where: str, limit: int | None, what: str, leeway: int = 1) -> bytes:
    """Read a file to its end.

    It stops at `leeway` times the limit, for a limit on what the bytes will be decoded to.
    """
    data = io.BytesIO()
    while block := file.read(_BLOCK_BYTES):
        data.write(block)
        if limit is not None and data.tell() > leeway * limit:
            raise over_limit(where, limit, what)
    return data.getvalue()


def read_opening(path: Path, size: int) -> bytes:
    with open_bytes(path, once=True) as file:
        return file.read(size)


def over_limit(where: str, limit: int, what: str) -> InvalidInput:
    return InvalidInput(f"{where}: over the limit of {limit:,} bytes for {what}. Split it.")


def expands_too_far(unpacked: int, packed: int, free: int = MAX_RECORD_BYTES) -> bool:
    return unpacked > max(free, MAX_EXPANSION * packed)


def over_expansion(where: str, cure: str) -> InvalidInput:
    return InvalidInput(
        f"{where}: it unpacks to over the limit of {MAX_EXPANSION} times its size, which real "
        f"texts never do. {cure}"
    )


@contextmanager
def naming_damage(where: str, kind: str) -> Iterator[None]:
    """Around a document library's work: on damaged input they raise errors of every class."""
    try:
        yield
    except (InvalidInput, MemoryError):
        raise
    except Exception:
        raise InvalidInput(
            f"{where}: not {kind}, or one that is damaged or has a password."
        ) from None


@contextmanager
def open_bytes(path: Path, *, once: bool = False) -> Iterator[IO[bytes]]:
    """Open a file so that it can be read several times, even if it is a pipe, or else `once`."""
    with _naming_failures(path), ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if not file.seekable() and (is_gzipped(path) or not once):
            file = stack.enter_context(temporary_copy(file))
        if is_gzipped(path):
            file = stack.enter_context(io.BufferedReader(_Unpacked(path, file), 1 << 16))
        yield file


@contextmanager
def temporary_copy(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Copy a stream to a temporary file.

    The copy has no name, so not even a killed process leaves it behind.
    """
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


class _Unpacked(io.RawIOBase):
    """A gzip file's contents, which stop with an error where they outgrow it too far."""

    def __init__(self, path: Path, packed: IO[bytes]) -> None:
        self._path = path
        self._packed = packed
        self._file = gzip.GzipFile(fileobj=packed)
        self._records = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET:
            self._records = 0
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(buffer)
        unpacked = self._file.tell()
        if unpacked > MAX_EXPANSION * self._packed.tell():
            self._records += sum(map(bytes(buffer[:size]).count, b"\n{["))
            if unpacked > _FREE_STREAM_BYTES or self._records > _FREE_STREAM_RECORDS:
                raise over_expansion(str(self._path), "If it is a corpus, unpack it first.")
        return size


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InvalidInput(f"{path}: not a gzip file, or one that is cut short.") from None
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None
