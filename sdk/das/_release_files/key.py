"""The key: a CSV file that leads from each released row back to its original."""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from das._readers.corpus import read_corpus
from das._readers.files import read_opening
from das._readers.options import ReadOptions
from das.errors import InvalidInput
from das.spreadsheets import BYTE_ORDER_MARK, from_cell, from_excel_cell, to_csv, to_excel_csv

_TEXT_COLUMNS = "text_columns"
_AUTHORS = "author_digests"
_SALT_DIGITS = 8


@dataclass(frozen=True)
class Key:
    """Each original id by its new one, and the release's columns that hold text."""

    originals: Mapping[str, str] = field(repr=False)
    text_columns: Sequence[str] = ("text",)
    #: By new id, what stands for each of the row's authors. The next release needs to know them.
    authors: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls,
        originals: Mapping[str, str],
        text_columns: Sequence[str],
        labels: Mapping[str, Iterable[str]],
    ) -> "Key":
        """Make a key that names no author by itself: each label stands as a salted hash."""
        salt = secrets.token_hex(_SALT_DIGITS // 2)
        digests = {new: sorted(_digest(salt, one) for one in own) for new, own in labels.items()}
        return cls(originals, text_columns, digests if any(digests.values()) else {})

    def labels(self, known: Iterable[str]) -> dict[str, frozenset[str]]:
        """Find each row's authors among the `known` labels. Others stay as their digests."""
        salts = {digest[1 : 1 + _SALT_DIGITS] for own in self.authors.values() for digest in own}
        names = {_digest(salt, label): label for label in known for salt in salts}
        return {new: frozenset(names.get(d, d) for d in own) for new, own in self.authors.items()}


def key_to_csv(key: Key) -> str:
    """Write a key. Text columns other than `text` are named on every line, so it may be sorted."""
    rows = [["id", "original_id"], *map(list, key.originals.items())]
    if key.authors:
        rows = [[*rows[0], _AUTHORS], *([*row, " ".join(key.authors[row[0]])] for row in rows[1:])]
    if list(key.text_columns) != ["text"]:
        names = json.dumps(list(key.text_columns))
        rows = [[*rows[0], _TEXT_COLUMNS], *([*row, names] for row in rows[1:])]
    plain = to_csv(rows)
    for_excel = to_excel_csv(rows)
    # Scripts read keys, and a byte-order mark trips many. So a key has one only if Excel needs it.
    return plain if plain.isascii() and for_excel == BYTE_ORDER_MARK + plain else for_excel


def read_key(path: Path) -> Key:
    unguard = cell_reader(path)
    options = ReadOptions(id_field="id", text_fields=["original_id"])
    lines = read_corpus(path, options=options)
    originals = {line.id: unguard(line.text) for line in lines}
    extras = [name for name in (_AUTHORS, _TEXT_COLUMNS) if name in lines.source.columns]
    if extras:
        lines = read_corpus(path, options=replace(options, metadata_fields=extras))
    authors = {line.id: line.metadata.get(_AUTHORS, "").split() for line in lines}
    names = lines.documents[0].metadata.get(_TEXT_COLUMNS)
    return Key(originals, _names(path, unguard(names)) if names else ["text"], authors)


def cell_reader(path: Path) -> Callable[[str], str]:
    """Choose what undoes a CSV file's apostrophes. Only `to_excel_csv` writes a byte-order mark."""
    mark = BYTE_ORDER_MARK.encode()
    return from_excel_cell if read_opening(path, len(mark)) == mark else from_cell


def _digest(salt: str, label: str) -> str:
    # With a letter first, no spreadsheet takes one for a number.
    return f"a{salt}{hashlib.sha256((salt + label).encode()).hexdigest()[:16]}"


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
