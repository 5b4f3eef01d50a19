"""Files that commands write. Their places are checked before the work, which may take hours."""

import os
from collections.abc import Sequence
from pathlib import Path

from das.errors import InvalidInput
from das.files import writing
from das_cli.terminal import note


def check_folder(folder: Path | None) -> None:
    if folder:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise InvalidInput(f"{folder}: cannot write here.")


def check_page(path: Path | None) -> None:
    if path:
        if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
            raise InvalidInput(f"{path}: the report must be a file whose name ends in .html.")
        check_folder(path.parent)


def write_page(path: Path, page: str) -> None:
    with writing(path):
        path.write_text(page, encoding="utf-8")


def note_written(files: Sequence[object]) -> None:
    """Name the files in one line. None stands for one that was not asked for."""
    if names := [str(name) for name in files if name]:
        note(f"Wrote {', '.join(names)}.")


def check_rows(path: Path | None, inputs: Sequence[Path]) -> None:
    if path is None:
        return
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InvalidInput(f"{path}: the rows go in a file whose name ends in .csv.")
    check_apart(path, inputs)
    check_folder(path.parent)


def check_apart(path: Path | None, inputs: Sequence[Path]) -> None:
    """Output among the input would overwrite it, or be read as part of it the next time."""
    if path is None:
        return
    for source in inputs:
        same = path.exists() and source.exists() and path.samefile(source)
        if same or path.resolve().is_relative_to(source.resolve()):
            raise InvalidInput(f"{path} is the input, or lies in it. Write somewhere else.")
