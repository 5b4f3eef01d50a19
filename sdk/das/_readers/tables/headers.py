"""Tells a header from a first row of data, by how its cells compare with those under them.

Taken for a header, a row of data would be lost, and its text and author shown as columns' names.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from das._readers.tables.names import AUTHOR_NAMES, ID_NAMES, TEXT_NAMES, is_among

Verdict = Literal["header", "data", "unsure"]
_Sign = Literal["name", "perhaps a name", "value", "prose", ""]

_USUAL = (*TEXT_NAMES, *ID_NAMES, *AUTHOR_NAMES)
_HEADING_WORD = re.compile(
    r"(?<![a-z])(?:texts?|body|content|reviews?|comments?|messages?|posts?|id|ref|key|name|author"
    r"|reviewer|user|who|by|answers?|responses?|question|q\d+\w*|feedback|notes?|title|date|time"
    r"|timestamp|year|label|type|rating|score|email)(?![a-z])"
)
_QUESTION = re.compile(
    r"(?:please|describe|tell|explain|list|share|what|why|how|which|q?\d+[.):])\s|.*[?:\uff1f؟*\])]\s*$",
    re.IGNORECASE | re.DOTALL,
)
_LONGEST_NAME = 40
# No more than this is compared.
_MOST_COLUMNS = 200
_CELL_CHARACTERS = 400
_SHORTEST_CODE = 8


def judge_header(names: Sequence[object], rows: Iterable[Sequence[object]]) -> Verdict:
    """Say whether `names` is the header of `rows`."""
    header = list(map(_plain, names[:_MOST_COLUMNS]))
    body = [cells for row in rows if (cells := list(map(_plain, row[:_MOST_COLUMNS]))) != header]
    columns = [
        (name, [row[index] for row in body if index < len(row) and row[index]])
        for index, name in enumerate(header)
        if name
    ]
    usual = sum(is_among(name, _USUAL) and name not in cells for name, cells in columns)
    # A data frame without names numbers its columns.
    is_numbered = len(columns) > 1 and all(name == str(n) for n, (name, _) in enumerate(columns))
    if is_numbered or usual >= min(2, len(columns)):
        return "header"
    signs = Counter(_sign(name, cells) for name, cells in columns)
    # A survey's questions may be prose too, so all prose counts once.
    for_data = signs["value"] + bool(signs["prose"])
    if for_data > signs["name"] and (signs["prose"] or not signs["name"]):
        return "data"
    return "header" if signs["name"] + signs["perhaps a name"] // 2 > for_data else "unsure"


def _sign(name: str, cells: Sequence[str]) -> _Sign:
    """Say what one cell of the first row looks like, beside the cells under it."""
    is_heading = _is_short(name) and _HEADING_WORD.search(_words(name))
    shapes = Counter(map(_shape, cells))
    is_coded = 2 * shapes[""] < len(cells)
    if name in cells:
        return "" if is_heading and not _shape(name) else "value"
    if is_coded and shapes.most_common(1)[0][0] == _shape(name):
        return "value"
    if is_heading or (is_coded and not _shape(name)):
        return "name"
    if 2 * sum(map(_is_short, cells)) < len(cells) and not _is_short(name):
        return "" if _QUESTION.match(name) else "prose"
    is_unlike = 2 * len(set(cells)) <= len(cells) or not all(map(_is_short, cells))
    return "perhaps a name" if cells and is_unlike and _is_short(name) else ""


def _shape(cell: str) -> str:
    """Describe a number, a date, a code or an address, so that two of a kind are equal."""
    if re.fullmatch(r"[^\s@]+@[^\s@]+", cell):
        return "address"
    if not (re.search(r"\d", cell) and len(cell) <= _LONGEST_NAME):
        return ""
    if re.fullmatch(r"[-+]?[\d.,]+", cell):
        return "number"
    if len(cell) >= _SHORTEST_CODE and re.fullmatch(r"[\da-fA-F-]+", cell):
        return "code"
    return re.sub(r"\d+", "0", cell)


def _is_short(cell: str) -> bool:
    """Say whether a cell is as short as a name, and no sentence."""
    is_sentence = cell.endswith((".", "!", "。", "\uff01"))
    return (
        len(cell.encode(errors="replace")) <= _LONGEST_NAME
        and len(cell.split()) <= 4
        and not is_sentence
    )


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _plain(cell: object) -> str:
    text = "" if cell is None or isinstance(cell, list | dict) else str(cell).strip()
    if isinstance(cell, float):
        return text.removesuffix(".0")
    return text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 9] + text[-9:]
