"""Finds the files under some paths, and hands each to the reader for its format."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from das._readers import mail
from das._readers.delimited import read_delimited
from das._readers.json_files import read_json
from das._readers.options import ReadOptions
from das._readers.parquet import read_parquet
from das._readers.table import Row, Table
from das._readers.text import read_document
from das._readers.workbooks import read_workbook
from das.errors import InvalidInput

#: A reader yields one table, and keeps the file open while that table's rows are read.
Reader = Callable[[Path, ReadOptions, Counter[str]], Iterator[Table]]

_READERS: dict[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    ".parquet": read_parquet,
    ".eml": mail.read_message,
    ".mbox": mail.read_mbox,
}
_TEXT_SUFFIXES = (".txt", ".md")


def read_tables(
    paths: Sequence[Path], options: ReadOptions, skipped: Counter[str]
) -> Iterator[Table]:
    for path in paths:
        path.stat()
    # A text file's id is its path from the deepest folder that holds all of the input.
    base = os.path.commonpath([os.path.abspath(p if p.is_dir() else p.parent) for p in paths])  # noqa: PTH100
    for path in paths:
        for file in _walk(path, skipped) if path.is_dir() else [path]:
            if _suffix(file) in _TEXT_SUFFIXES:
                yield _text_file(file, os.path.relpath(file, base), options)
            elif reader := _reader(file):
                yield from reader(file, options, skipped)
            elif file == path:
                known = ", ".join([*_READERS, *_TEXT_SUFFIXES])
                raise InvalidInput(
                    f"{path}: the name does not tell its format. It must end in {known}."
                )
            else:
                skipped["file of another kind"] += 1


def _reader(file: Path) -> Reader | None:
    if _suffix(file) in _READERS or not file.is_file():
        return _READERS.get(_suffix(file))
    if mail.looks_like_mbox(file):
        return mail.read_mbox
    return mail.read_message if mail.looks_like_mail(file) else None


def _text_file(file: Path, name: str, options: ReadOptions) -> Table:
    folder = name.partition("/")[0] if "/" in name else file.parent.resolve().name
    author = folder if options.author_from_folder else ""
    cells = {"id": name, "text": read_document(file, options.encoding), "author": author}
    return Table(str(file), list(cells), [Row(str(file), 0, cells)], fixed=True)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _walk(root: Path, skipped: Counter[str]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=refuse):
        # A maildir keeps its other folders, Sent among them, under names with a leading dot.
        shown = {
            name
            for name in folders + files
            if not _is_hidden(name) or Path(folder, name, "cur").is_dir()
        }
        links = {name for name in folders if name in shown and Path(folder, name).is_symlink()}
        skipped["hidden file or folder"] += len(folders + files) - len(shown)
        skipped["link to a folder"] += len(links)
        folders[:] = sorted(shown.intersection(folders) - links)
        yield from (Path(folder, name) for name in sorted(shown.intersection(files)))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))
