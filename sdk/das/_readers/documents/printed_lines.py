"""Joins a page's printed lines into the paragraphs that were typed.

Where a line wraps, how a word is hyphenated and what stands in the margins are the typesetter's
choices. Left in, they would link texts that were printed alike.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬆ": "st"})
_PAGE_NUMBER = re.compile(r"(?:page\s*)?\W{0,2}\d{1,4}(?:\s*(?:/|of)\s*\d{1,4})?\W{0,2}", re.I)
_SENTENCE_END = re.compile(r"[.!?:。][\"'”)\]\N{RIGHT SINGLE QUOTATION MARK}]*$")
_LIST_ITEM = re.compile(r"[•▪●◦\uf0b7]|[*\N{EN DASH}-] |\(?\d{1,2}[.)] ")
_BULLET = re.compile(r"^[•▪●◦\uf0b7]\s*", re.MULTILINE)
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_MARGIN = 0.12
# It stands for a hyphen at a line's end, until the whole text can tell whose hyphen it is.
_BROKEN = "\N{SOFT HYPHEN}"


@dataclass(frozen=True, slots=True)
class Line:
    """A printed line. Its places are in points, from the page's lower left corner."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    page_width: float
    page_height: float


def join_lines(pages: Sequence[Sequence[Line]]) -> str:
    bodies = _without_margins(pages)
    lines = [line for page in bodies for line in page]
    if not lines:
        return ""
    steps = [
        above.bottom - below.bottom for above, below in pairwise(lines) if _is_under(above, below)
    ]
    # Paragraphs may be few and short, so the usual step between lines is taken from the low side.
    spacing = sorted(steps)[len(steps) // 4] if steps else 0.0
    edges = [edge for page in bodies for edge in _right_edges(page)]
    pieces = []
    for (line, following), edge in zip(pairwise(lines), edges, strict=False):
        wraps = _is_beside(line, following) or _wraps(line, following, edge, spacing)
        pieces.append(_joined(line.text, following.text) if wraps else f"{line.text}\n")
    text = "".join([*pieces, lines[-1].text]).translate(_LIGATURES)
    return _mend_words(_BULLET.sub("", text))


def _without_margins(pages: Sequence[Sequence[Line]]) -> list[list[Line]]:
    """Leave out page numbers, and the lines that many pages repeat at their top or foot."""

    def shape(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom)

    def is_in_margin(line: Line) -> bool:
        return not _MARGIN < line.bottom / (line.page_height or 1) < 1 - _MARGIN

    def is_number(line: Line, page: Sequence[Line]) -> bool:
        is_outside = is_in_margin(line) or all(line.bottom <= other.bottom for other in page)
        return is_outside and len(page) > 1

    repeats = Counter(shape(line) for page in pages for line in page if is_in_margin(line))
    return [
        [
            line
            for line in page
            if repeats[shape(line)] < max(2, len(pages) / 3)
            and not (_PAGE_NUMBER.fullmatch(line.text) and is_number(line, page))
        ]
        for page in pages
    ]


def _right_edges(page: Sequence[Line]) -> list[float]:
    """Find for each line how far the lines around it in its column reach."""
    edges = []
    for number, line in enumerate(page):
        near = page[max(0, number - 6) : number + 7]
        ends = sorted(o.right for o in near if abs(o.left - line.left) < line.page_width / 10)
        # One line may stick out, such as a title over two columns.
        edge = median_low(ends[-3:]) if len(ends) > 6 else max(ends, default=line.right)
        edges.append(max(edge, line.right))
    return edges


def _is_beside(line: Line, following: Line) -> bool:
    """Say whether two pieces are one line, parted by a wide space as after a bullet."""
    return abs(line.bottom - following.bottom) < line.height / 2 and following.left >= line.right


def _is_under(above: Line, below: Line) -> bool:
    return above.height / 2 < above.bottom - below.bottom < 3 * above.height


def _wraps(line: Line, following: Line, edge: float, spacing: float) -> bool:
    """Say whether a line ended only because the next word did not fit."""
    letter = (following.right - following.left) / len(following.text)
    word = 1 if _UNSPACED.match(following.text) else len(following.text.split()[0])
    is_full = line.right + (word + 3) * letter > edge
    is_wide = edge - line.left > line.page_width / 4
    if not (is_full and is_wide) or _LIST_ITEM.match(following.text):
        return False
    if not _SENTENCE_END.search(line.text) and following.text[0].islower():
        return True
    step = line.bottom - following.bottom
    is_same_column = step > 0
    is_apart = is_same_column and step > 1.2 * spacing
    is_indented = is_same_column and following.left > line.left + line.height / 2
    is_other_size = abs(line.height - following.height) > line.height / 8
    # The longest of a few short lines is no wrapped one. The margins are taken to be alike.
    room = line.page_width - line.left - edge
    is_short = line.left < line.page_width / 4 < room and edge > line.page_width / 2
    return not (is_apart or is_indented or is_other_size or is_short)


def _joined(text: str, following: str) -> str:
    if text.endswith(_BROKEN):
        return text[:-1]
    if re.search(r"[^\W\d]-$", text) and following[0].islower():
        return text[:-1] + _BROKEN
    is_tight = re.search(r"\w[-—]$", text) or (
        _UNSPACED.match(text[-1]) and _UNSPACED.match(following)
    )
    return text if is_tight else f"{text} "


def _mend_words(text: str) -> str:
    """Rejoin broken words.

    A hyphen at a line's end is the typesetter's if the text shows that it breaks words at all.
    """
    broken = re.compile(rf"\b(\w+){_BROKEN}(\w+)")
    words = set(_WORD.findall(broken.sub(" ", text).lower()))
    breaks_words = any((start + end).lower() in words for start, end in broken.findall(text))

    def mend(found: re.Match[str]) -> str:
        start, end = found.groups()
        if (start + end).lower() in words:
            return start + end
        is_compound = f"{start}-{end}".lower() in words or {start.lower(), end.lower()} <= words
        return start + end if breaks_words and not is_compound else f"{start}-{end}"

    return broken.sub(mend, text).replace(_BROKEN, "")
