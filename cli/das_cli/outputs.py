"""Files that commands write. Their places are checked before the work, which may take hours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None
