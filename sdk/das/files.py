"""Writes files so that a failure names its place, and leaves no half file."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from das.errors import InvalidInput


@contextmanager
def private_file(path: Path) -> Iterator[IO[str]]:
    """Open a text file that only its owner can read. It takes its name once the block has ended well."""
    with (
        private_path(path) as unfinished,
        unfinished.open("w", encoding="utf-8", newline="") as file,
    ):
        yield file


@contextmanager
def private_path(path: Path) -> Iterator[Path]:
    """Give an empty file that only its owner can read, and move it to `path` if the block ends well."""
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path}: not a file.")
    with writing(path), tempfile.TemporaryDirectory(prefix=".das-", dir=path.parent) as folder:
        unfinished = Path(folder, path.name)
        unfinished.touch(mode=0o600)
        yield unfinished
        unfinished.replace(path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None
