"""A file's bytes, unpacked if its name ends in .gz."""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from das.errors import InvalidInput


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_bytes(path: Path) -> bytes:
    with _naming_failures(path):
        data = path.read_bytes()
        return gzip.decompress(data) if is_gzipped(path) else data


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file so that it can be read several times, even if it is a pipe."""
    with _naming_failures(path), ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if not file.seekable():
            file = stack.enter_context(temporary_copy(file))
        if is_gzipped(path):
            file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
        yield file


@contextmanager
def temporary_copy(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """The copy has no name, so not even a killed process leaves it behind."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InvalidInput(f"{path}: not a gzip file, or one that is cut short.") from None
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None
