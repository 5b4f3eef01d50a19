"""Finds author labels and old ids in a column: whole, inside a longer value, or hashed."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from urllib.parse import unquote

from das._protect.columns.column import Column

_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_HEX = re.compile(r"[0-9a-f]{8,}")
# A shorter name turns up by chance: a rating of 3 beside the id 3, or the grade A beside author A.
_DISTINCT_BYTES = 4
_DISTINCT_DIGITS = 7
# A name this long counts even inside a word.
_UNMISTAKABLE_BYTES = 6
_NEARLY_ALL = 0.9
_BEYOND_CHANCE = 5


def rows_that_mention(column: Column, names: Sequence[Collection[str]]) -> int:
    """Count the rows whose cell holds one of the names. `names` has each row's own.

    One row is enough for a name that cannot be there by chance. A short name, or another row's name
    that is a plain word or number, counts only where the column holds such names as a rule.
    """
    own_names = [{_normal(name) for name in own} - {""} for own in names]
    rows_by_name = Counter(name for own in own_names for name in own)
    lengths = {name.count(" ") + 1 for name in rows_by_name}
    certain = own_hits = whole_hits = filled = 0
    expected_hits = 0.0
    for strings, own, written in zip(column.strings, own_names, names, strict=True):
        if not strings:
            continue
        cell = unquote("\n".join(strings))
        found = {run for run in _runs(cell, lengths) if run in rows_by_name}
        filled += 1
        certain += _is_certain(cell, found, own) or _holds_hash(cell, written)
        own_hits += bool(found & own)
        whole_hits += _normal(cell) in found and _is_distinct(_normal(cell))
        expected_hits += sum(rows_by_name[name] for name in found) / len(names)

    is_rule = own_hits >= max(2, _NEARLY_ALL * filled) and own_hits > expected_hits
    if is_rule or own_hits >= _BEYOND_CHANCE * (1 + expected_hits):
        return max(certain, own_hits)
    return max(certain, whole_hits if 2 * whole_hits > filled else 0)


def _is_certain(cell: str, found: set[str], own: set[str]) -> bool:
    if any(_is_distinct(name) and (name in own or not _is_plain(name)) for name in found):
        return True
    # In a path such as /posts/3, even a short name is no accident.
    for path in filter(_is_path, cell.split()):
        segments = {_normal(segment) for segment in re.split(r"[/=#?&]", path)[1:]}
        if any(name in own or _is_distinct(name) for name in found & segments):
            return True
    squeezed = _normal(cell).replace(" ", "")
    return any(
        len(name.encode()) >= _UNMISTAKABLE_BYTES and not name.isdigit() and name in squeezed
        for name in (name.replace(" ", "") for name in own)
    )


def _holds_hash(cell: str, names: Collection[str]) -> bool:
    """Tell whether a cell holds a name's hash, or the start of it. Anyone can hash a guess."""
    return any(
        hashlib.new(method, name.encode(), usedforsecurity=False).hexdigest().startswith(digits)
        for digits in _HEX.findall(cell.lower())
        for method in ("md5", "sha1", "sha256", "sha512")
        for name in names
    )


def _is_distinct(name: str) -> bool:
    squeezed = name.replace(" ", "")
    if squeezed.isdigit():
        return len(squeezed) >= _DISTINCT_DIGITS
    return len(squeezed.encode()) >= _DISTINCT_BYTES


def _is_plain(name: str) -> bool:
    """Tell whether a name is one word or one number, which could also be a city or a price."""
    return name.isalpha() or name.isdigit()


def _is_path(word: str) -> bool:
    """Tell a path from a date such as 3/4/2024, by its letters."""
    return "/" in word and bool(re.search(r"[^\W\d_]{2}", word))


def _runs(cell: str, lengths: Collection[int]) -> set[str]:
    """Give each run of a cell's tokens that has one of these lengths."""
    tokens = _normal(cell).split()
    return {" ".join(tokens[i : i + n]) for n in lengths for i in range(len(tokens) - n + 1)}


@lru_cache(maxsize=4096)
def _normal(text: str) -> str:
    """Keep the runs of letters and of digits, without case or accents: `Ö_Brack7` is `o brack 7`."""
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text)
        text = "".join(part for part in parts if not unicodedata.combining(part))
    return " ".join(_TOKEN.findall(text.casefold()))
