"""The key: a CSV file that leads from each released row back to its original."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from das._readers.corpus import read_corpus
from das._readers.files import read_opening
from das._readers.options import ReadOptions
from das.errors import InvalidInput
from das.spreadsheets import BYTE_ORDER_MARK, from_cell, from_excel_cell, to_csv, to_excel_csv

_TEXT_COLUMNS = "text_columns"


@dataclass(frozen=True)
class Key:
    """Each original id by its new one, and the release's columns that hold text."""

    originals: Mapping[str, str] = field(repr=False)
    text_columns: Sequence[str] = ("text",)


def key_to_csv(key: Key) -> str:
    """Write a key. Text columns other than `text` are named on every line, so it may be sorted."""
    rows = [["id", "original_id"], *map(list, key.originals.items())]
    if list(key.text_columns) != ["text"]:
        names = json.dumps(list(key.text_columns))
        rows = [[*rows[0], _TEXT_COLUMNS], *([*row, names] for row in rows[1:])]
    plain = to_csv(rows)
    for_excel = to_excel_csv(rows)
    # Scripts read keys, and a byte-order mark trips many. So a key has one only if Excel needs it.
    return plain if plain.isascii() and for_excel == BYTE_ORDER_MARK + plain else for_excel


def read_key(path: Path) -> Key:
    unguard = cell_reader(path)
    lines = read_corpus(path, options=ReadOptions(id_field="id", text_fields=["original_id"]))
    originals = {line.id: unguard(line.text) for line in lines}
    if _TEXT_COLUMNS not in lines.source.columns:
        return Key(originals)
    lines = read_corpus(path, options=ReadOptions(id_field="id", text_fields=[_TEXT_COLUMNS]))
    return Key(originals, _names(path, unguard(lines.documents[0].text)))


def cell_reader(path: Path) -> Callable[[str], str]:
    """Choose what undoes a CSV file's apostrophes. Only `to_excel_csv` writes a byte-order mark."""
    mark = BYTE_ORDER_MARK.encode()
    return from_excel_cell if read_opening(path, len(mark)) == mark else from_cell


def _names(path: Path, cell: str) -> list[str]:
    try:
        names = json.loads(cell)
    except ValueError:
        names = None
    if not (names and isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise InvalidInput(
            f'{path}: {_TEXT_COLUMNS} must list the release\'s text columns, as in ["pros", "cons"].'
        )
    return names
