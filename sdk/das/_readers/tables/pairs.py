"""Reads PAN's pairs for authorship verification, with their authors from the truth file."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table
from das._readers.tables.json_values import JsonCursor
from das._readers.tables.names import TEXT_NAMES, is_among
from das._readers.text import Encoding, open_text
from das.errors import InvalidInput

_JSON_LINES = re.compile(r"(.*)\.(?:jsonl|ndjson|json)(?:\.gz)?", re.IGNORECASE)
# These give a value for each of a pair's two texts.
_BY_SIDE = ("pair", "authors", "fandoms", "discourse_types")


def holds_pairs(table: Table, options: ReadOptions) -> bool:
    if "pair" not in table.columns or "id" not in table.columns:
        return False
    if options.text_fields:
        return list(options.text_fields) == ["pair"]
    return not any(is_among(column, TEXT_NAMES) for column in table.columns)


def truth_file(pairs: Path) -> Path | None:
    """Find the pairs' labels: PAN names them truth.jsonl, or NAME-truth.jsonl beside NAME.jsonl."""
    name = _JSON_LINES.fullmatch(pairs.name)
    stems = [f"{name[1]}-truth", f"{name[1]}_truth", "truth"] if name else []
    files = (pairs.with_name(stem + end) for stem in stems for end in (".jsonl", ".jsonl.gz"))
    return next((file for file in files if file.is_file()), None)


def split_pairs(
    path: Path, table: Table, encoding: Encoding, tally: Tally, *, labelled: bool
) -> Table:
    """Return a row for each text. One that several pairs share is given once."""
    truth = truth_file(path) if labelled else None
    authors = _read_truth(truth, encoding) if truth else {}
    columns = list(dict.fromkeys([*table.columns, *(["authors"] if truth else [])]))

    def rows() -> Iterator[Row]:
        seen = set()
        for row in table.rows:
            cells = dict(row.cells)
            if truth:
                cells["authors"] = authors.get(str(cells.get("id")))
            for side in _sides(replace(row, cells=cells)):
                text = str(side.cells["pair"]).encode(errors="replace")
                digest = hashlib.sha256(text).digest()[:16]
                if digest in seen:
                    tally.skipped["text of an earlier pair"] += 1
                else:
                    seen.add(digest)
                    yield side

    return Table(table.name, columns, rows())


def _sides(row: Row) -> Iterator[Row]:
    if not _is_two(row.cells.get("pair")):
        raise InvalidInput(f"{row.where}: pair must be a list of two texts.")
    for side in (0, 1):
        cells = {
            name: value[side] if name in _BY_SIDE and isinstance(value, list) else value
            for name, value in row.cells.items()
            if name not in _BY_SIDE or _is_two(value)
        }
        if cells.get("id") is not None:
            cells["id"] = f"{cells['id']}/{side + 1}"
        yield replace(row, cells=cells)


def _read_truth(path: Path, encoding: Encoding) -> dict[str, object]:
    authors: dict[str, object] = {}
    with open_text(path, encoding) as file:
        for line, record in JsonCursor(path, file).values():
            if not (isinstance(record, dict) and "id" in record and _is_two(record.get("authors"))):
                raise InvalidInput(
                    f"{path}, line {line}: expected a pair's id and its two authors, as in "
                    '{"id": "p1", "authors": ["a", "b"]}. Whether they are the same is not enough, '
                    "since an author may be in other pairs too."
                )
            authors[str(record["id"])] = record["authors"]
    return authors


def _is_two(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2
