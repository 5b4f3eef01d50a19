"""Lists the files under some paths, less those that are hidden or that the globs leave out."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from das._readers.options import ReadOptions
from das._readers.source import Tally


@dataclass(frozen=True)
class Entry:
    """A file to read."""

    path: Path
    #: Its path from the deepest folder that holds all of the input. It is a whole file's id.
    name: str
    #: Whether the user named it, and not only a folder around it.
    is_named: bool


def list_files(paths: Sequence[Path], options: ReadOptions, tally: Tally) -> list[Entry]:
    for path in paths:
        path.stat()
    base = os.path.commonpath([os.path.abspath(p if p.is_dir() else p.parent) for p in paths])  # noqa: PTH100
    entries = []
    for path in paths:
        for file in _walk(path, tally) if path.is_dir() else [path]:
            entry = Entry(file, os.path.relpath(file, base), file == path)
            if options.include and not _matches(entry, options.include):
                tally.skip_file(file, "not in --include")
            elif _matches(entry, options.exclude):
                tally.skip_file(file, "in --exclude")
            else:
                entries.append(entry)
    return entries


def _matches(entry: Entry, globs: Sequence[str]) -> bool:
    """Say whether a glob matches a file's name, a folder above it in the input, or a run of those."""
    if not globs:
        return False
    parts = entry.name.split("/")
    ends = range(1, len(parts) + 1)
    runs = ["/".join(parts[start:end]) for end in ends for start in range(end)]
    # Users also copy the path as they typed it, with the input's own folder in front.
    typed = [entry.path, *entry.path.parents][: len(parts)]
    for glob in globs:
        plain = glob.removeprefix("./").rstrip("/")
        names = [*runs, *map(str, typed)] if "/" in plain and plain[0] != "*" else runs
        # `**/` stands for any number of folders, and so for none.
        for pattern in {plain, plain.replace("**/", "")}:
            if any(fnmatchcase(name, pattern) for name in names):
                return True
    return False


def _walk(root: Path, tally: Tally) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=refuse):
        shown = set()
        for name in sorted(folders + files):
            path = Path(folder, name)
            # A maildir keeps its other folders, Sent among them, under names with a leading dot.
            if _is_hidden(name) and not (path / "cur").is_dir():
                tally.skip_file(path, "hidden file or folder")
            elif path.is_symlink() and path.is_dir():
                tally.skip_file(path, "link to a folder")
            else:
                shown.add(name)
        folders[:] = sorted(shown.intersection(folders))
        yield from (Path(folder, name) for name in sorted(shown.intersection(files)))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))
