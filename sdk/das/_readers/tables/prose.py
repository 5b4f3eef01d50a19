"""Tells from a table's first rows which columns hold prose, and which could as well be the text."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from das._readers.table import Row, Table
from das._readers.tables.names import AUTHOR_NAMES, is_among, key
from das._readers.tables.nesting import gather

# A cell of fewer characters is a name or a remark.
_SHORTEST_PROSE = 40
# Of a longer list, the first items tell enough.
_MOST_ITEMS = 1000
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{6}")
_LIKE_A_TEXT = re.compile(r"(?:text|body|content|review|comment|remark|report|feedback)s?$")
# What stands beside a text and tells of it, or repeats it in another form.
_ABOUT_A_TEXT = re.compile(
    r"title|subject|keyword|affiliation|author|venue|journal|address|citation|reference|bib"
    r"|html|parent|prompt|question|quote|agent"
)
_SUMMARY = re.compile(r"abstract|summary|description|tldr|excerpt|snippet")


def prose_lengths(table: Table, sample: Sequence[Row]) -> dict[str, float]:
    """Measure a cell's mean length, in prose alone, for each column with a string in the sample."""
    lengths: dict[str, list[int]] = {}
    for row in sample:
        cells = [(name, cell) for name, cell in row.cells.items() if name not in table.lists]
        for name, lists in table.lists.items():
            if lists[0] in row.cells:
                cells += [(name, cell) for cell in islice(gather(row, name, lists), _MOST_ITEMS)]
        for name, cell in cells:
            if text := _as_text(cell):
                lengths.setdefault(name, []).append(_prose_length(text))
    return {
        name: sum(lengths[name]) / len(lengths[name]) for name in table.columns if name in lengths
    }


def prose_columns(lengths: Mapping[str, float]) -> list[str]:
    """List the columns that hold prose, the longest first."""
    prose = [
        name
        for name, length in lengths.items()
        if length >= _SHORTEST_PROSE and name and not is_among(name, AUTHOR_NAMES)
    ]
    return sorted(prose, key=lambda name: -lengths[name])


def rivals(chosen: str, others: Collection[str], lengths: Mapping[str, float]) -> list[str]:
    """List those of `others` that could as well be the text as the column chosen by its name."""
    # An abstract usually stands beside the texts that are meant: its reviews, or the paper.
    is_weak = key(chosen) == "abstract"
    prose = prose_columns(lengths)
    found = []
    for name in others:
        last = key(name.rpartition(".")[2])
        if _ABOUT_A_TEXT.search(last) or (_SUMMARY.search(last) and not is_weak):
            continue
        length = lengths.get(name, 0)
        is_as_long = length > 0 and 2 * length >= lengths.get(chosen, 0)
        if _LIKE_A_TEXT.search(last):
            # A dump may list all papers first, so that the sample holds no review.
            may_be_prose = length > 0 or name not in lengths
            is_rival = is_as_long or name in prose or (is_weak and may_be_prose)
        else:
            is_rival = is_as_long and name in prose
        if is_rival:
            found.append(name)
    return found


def _as_text(cell: object) -> str:
    if isinstance(cell, list):
        return " ".join(
            item for item in cell[:_MOST_ITEMS] if isinstance(item, str) and " " in item
        )
    if isinstance(cell, int | float):
        return str(cell)
    return cell.strip() if isinstance(cell, str) else ""


def _prose_length(text: str) -> int:
    if text.startswith(("{", "[{", "['", '["')):
        return 0
    opening = text[:400]
    if opening.count(" ") >= 3:
        return len(text)
    # One character of Chinese or Japanese says about as much as three letters.
    return 3 * len(text) if _UNSPACED_SCRIPT.search(opening) else 0
