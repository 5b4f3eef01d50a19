"""Files that commands write. Their places are checked before the work, which may take hours."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from das.errors import InvalidInput
from das_cli.terminal import note


def check_folder(folder: Path | None) -> None:
    if folder:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise InvalidInput(f"{folder}: cannot write here.")


def check_page(path: Path | None) -> None:
    if path:
        if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
            raise InvalidInput(f"{path}: the report must be a file whose name ends in .html.")
        check_folder(path.parent)


def write_page(path: Path, page: str) -> None:
    with _writing(path):
        path.write_text(page, encoding="utf-8")
    note(f"Wrote {path}.")


@contextmanager
def private_file(path: Path) -> Iterator[IO[str]]:
    """A file that only its owner can read. It takes its name once the block has ended well."""
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path}: not a file.")
    with _writing(path), tempfile.TemporaryDirectory(prefix=".das-", dir=path.parent) as folder:
        unfinished = Path(folder, path.name)
        unfinished.touch(mode=0o600)
        with unfinished.open("w", encoding="utf-8") as file:
            yield file
        unfinished.replace(path)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None
