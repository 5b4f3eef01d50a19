# ruff: noqa: RUF001
"""Splits a text's pieces into whole sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise

from das._editing.pieces import Kind, Pieces

_CLOSED_BY = dict(zip("([{（【《「『“‹", ")]}）】》」』”›", strict=True))
_OPENED_BY = {closing: opening for opening, closing in _CLOSED_BY.items()}
# These open or close by what they touch. German and French point guillemets opposite ways.
_EITHER_WAY = {'"': '"', "'": "'", "‚": "'", "«": "«", "»": "«", "~": "~"}
_ELEMENT = re.compile(r"[<\[](/?)(quote|blockquote|q|s|del|strike|spoiler)\b", re.IGNORECASE)
_QUOTED_LINE = frozenset([">", "&gt;"])
_LINE_ENDS = (Kind.BREAK, Kind.COLUMN)
_SPOKEN_LINE = frozenset("—–-")


def split_sentences(pieces: Pieces) -> list[Pieces]:
    """Whole sentences, each of which renders alone. Joined again, they are the same pieces.

    A quotation or brackets stay in one part, however many sentences they hold. The border between
    two columns always ends a part.
    """
    # A border goes with the sentence before it, and those of empty first columns with the one after.
    first = next(
        (p for p, piece in enumerate(pieces) if piece.kind is not Kind.COLUMN), len(pieces)
    )
    borders = [p + 1 for p in range(first, len(pieces)) if pieces[p].kind is Kind.COLUMN]
    sentences: list[Pieces] = []
    for start, end in pairwise([0, *borders, len(pieces)]):
        column = pieces[start:end]
        if sentences and all(piece.kind is Kind.COLUMN for piece in column):
            sentences[-1] = [*sentences[-1], *column]
        elif column:
            sentences += [
                column[one:other] for one, other in pairwise([0, *_cuts(column), len(column)])
            ]
    return sentences


def _cuts(pieces: Pieces) -> list[int]:
    changes = [0] * (len(pieces) + 1)
    for first, last in [*_enclosures(pieces), *_quoted_lines(pieces)]:
        changes[first + 1] += 1
        changes[last + 1] -= 1
    depths = list(accumulate(changes))
    starts = [
        place for place, piece in enumerate(pieces) if place and piece.opens and not depths[place]
    ]
    # Marks without a word, such as a last smiley, stay with the sentence before.
    words = [0, *accumulate(piece.words for piece in pieces)]
    return [
        start for start, end in pairwise([*starts, len(pieces)]) if words[end] > words[start] > 0
    ]


def _enclosures(pieces: Pieces) -> Iterator[tuple[int, int]]:
    """The places of each pair of marks. One that finds no partner encloses nothing."""
    waiting: dict[str, list[int]] = defaultdict(list)
    for place, piece in enumerate(pieces):
        if piece.words or piece.kind not in (Kind.MARK, Kind.LITERAL):
            continue
        name, may_open, may_close = _role(pieces, place)
        if may_close and waiting[name]:
            yield waiting[name].pop(), place
        elif may_open:
            waiting[name].append(place)


def _role(pieces: Pieces, place: int) -> tuple[str, bool, bool]:
    """The pair that a mark belongs to, whether it may open it, and whether it may close it."""
    piece = pieces[place]
    if element := _ELEMENT.match(piece.text):
        return element[2].lower(), not element[1], bool(element[1])
    before = pieces[place - 1] if place else None
    after = pieces[place + 1] if place + 1 < len(pieces) else None
    if piece.text in "“”":
        return '"', piece.text == "“", piece.text == "”"
    if piece.text in _CLOSED_BY or piece.text in _OPENED_BY:
        return (
            _OPENED_BY.get(piece.text, piece.text),
            piece.text in _CLOSED_BY,
            piece.text in _OPENED_BY,
        )
    if piece.text not in _EITHER_WAY:
        return "", False, False
    touches_before = before is not None and not piece.space and before.kind is not Kind.BREAK
    touches_after = after is not None and not after.space and after.kind is not Kind.BREAK
    if piece.text == "~":
        # Only the second of two tildes counts.
        is_pair = touches_before and before is not None and before.text == "~"
        return "~", is_pair and touches_after, is_pair
    if piece.text == "'":
        # The apostrophe of "the boys' room" opens nothing.
        return (
            "'",
            touches_after and not (touches_before and before and before.words),
            touches_before,
        )
    return (
        _EITHER_WAY[piece.text],
        touches_after or not touches_before,
        touches_before or not touches_after,
    )


def _quoted_lines(pieces: Pieces) -> Iterator[tuple[int, int]]:
    """The first and last place of each run of `>` lines, and of each line that starts with a dash."""
    breaks = [place + 1 for place, piece in enumerate(pieces[:-1]) if piece.kind in _LINE_ENDS]
    was_quoted = False
    for start, end in pairwise([0, *breaks, len(pieces)]):
        is_quoted = pieces[start].text in _QUOTED_LINE
        if is_quoted or pieces[start].text in _SPOKEN_LINE:
            yield start - (is_quoted and was_quoted), end - 1
        was_quoted = is_quoted
