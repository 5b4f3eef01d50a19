"""Finds the files under a path, and hands each to the reader for its format."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from das._readers.json_files import read_json_lines
from das._readers.options import ReadOptions
from das._readers.table import Row, Table
from das._readers.text import read_text
from das.errors import InvalidInput

_TABLE_READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}
_TEXT_SUFFIXES = (".txt", ".md")


def read_tables(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[Table]:
    if not path.exists():
        raise InvalidInput(f"{path}: no such file or folder.")
    if not path.is_dir():
        if _suffix(path) not in (*_TABLE_READERS, *_TEXT_SUFFIXES):
            known = ", ".join([*_TABLE_READERS, *_TEXT_SUFFIXES])
            raise InvalidInput(
                f"{path}: the name does not tell its format. It must end in {known}."
            )
        yield _read_file(path, path.name, options)
        return
    for file in _walk(path, skipped):
        if _suffix(file) in (*_TABLE_READERS, *_TEXT_SUFFIXES):
            yield _read_file(file, file.relative_to(path).as_posix(), options)
        else:
            skipped["file of another kind"] += 1


def _read_file(path: Path, name: str, options: ReadOptions) -> Table:
    if reader := _TABLE_READERS.get(_suffix(path)):
        return reader(path, options)
    cells = {"id": name, "text": read_text(path, options.encoding)}
    return Table(str(path), list(cells), [Row(str(path), cells)], fixed=True)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _walk(root: Path, skipped: Counter[str]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InvalidInput(f"{error.filename}: {error.strerror}.")

    for folder, folders, files in os.walk(root, onerror=refuse):
        skipped["hidden file or folder"] += sum(name.startswith(".") for name in folders + files)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))
