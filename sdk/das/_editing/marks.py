# ruff: noqa: RUF001
"""The list of what is style between two words. A mark that no rule names stays as written."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import regex

from das._editing.pieces import Kind, Piece, shared_piece


class Side(StrEnum):
    """What stands beside a gap. The rules see it as this one character."""

    EDGE = "\n"
    WORD = "a"
    GREEK = "α"
    #: A single letter, which may be a variable.
    LETTER = "X"
    NUMBER = "0"
    UNSPACED = "中"
    VERBATIM = "V"


_STYLE = [
    # Runs of spaces, but not the indent of a list's item.
    (r"(?<=[^ \n]) {2,}+", " "),
    # Decoration. Five stars may be a rating.
    (r"(?<=[^\n] )([-=_*~#^])\1{5,}+ ", "– "),
    # Quotation marks, but not those of Chinese.
    (r"[“”„‟](?<!中.{1,3})(?!中)", '"'),
    (r"(?<=[ \n(]«) | (?=»(?:[ \n.,;:!?)]))", ""),
    # Ellipses. "1..5" is a range, "../" a path, and "[...]" no mask.
    (r"(?<![0./\[])\.{2,}+(?!/)|(?<=0)\.{2,}+(?![0/])|\. \.(?: \.)++", "…"),
    (r"(?<=[^中…])…[….]++|…(?: …)++|(?<=[aα])\.…", "…"),
    (r"(?<=[^\n]) …", "…"),
    (r"(?<=[aαX]…)(?=[aαX])", " "),
    # Repeated marks.
    (r"(?<![!?])!*+\?[!?]*+", "?"),
    (r"!{2,}+", "!"),
    (r"([,，。！？؟،])\1++", r"\1"),
    (r"！？|？！", "？"),
    (r"(?<=[?!])…|…(?=[?!])", ""),
    # Dashes between words. Beside a number or a variable, one may be a minus or a range.
    (r"(?<=[aα.,!?\"')])(?: ?(?:—|―|-{2,}+) | ?[—―]|-{2,}+| -{4,}+)(?=[aαX\"'(])", " – "),
    (r"(?<=[aα.,!?\"')]) - (?=[aαX\"'(])|(?<=X) - (?=[aα])", " – "),
    # Smileys.
    (r"(?<=[^\n0V(] )[:=]-?([()])\1*+(?=[ \n.,!])", r":\1"),
    (r"(?<=[:;])-(?=[()][ \n.,!])", ""),
    # Spaces around marks.
    (r"(?<=[^\n,.;:!?]) (?=[,.;!?][ \n\"')])|(?<=[aα]) (?=:[ \n]|,[aα])", ""),
    (r"(?<=[aα)\"],)(?=[aαX])|(?<=X,)(?=[aα])|(?<=[aα][.!?;])(?=[aαX])", " "),
    (r"(?<=[ \n]\() (?=[aαX])|(?<=[aα.!?]) (?=\)[ \n.,])", ""),
]
_RULES = [(regex.compile(pattern), replacement) for pattern, replacement in _STYLE]
# One rule's result can be another's input.
_MOST_PASSES = 5

_MARK = regex.compile(r"( ?)(\n[\n ]*+|(?<=[ .!?])[:;][()](?!\S)|[\U0001f1e6-\U0001f1ff]{1,2}|\X)")
_STOP = regex.compile(r"\p{Sentence_Terminal}")
_CLOSING = frozenset("\"')]}»«›”’」』）】》*_~")


@dataclass(frozen=True, slots=True)
class Gap:
    """What stands between two tokens once it is evened out."""

    pieces: tuple[Piece, ...]
    #: The space before the next token.
    space: str
    #: How many of the pieces belong to the sentence before, if this gap may end it.
    end: int | None
    #: Whether only the next word can tell that it does, as in: "Why?" she asked.
    in_doubt: bool


@lru_cache(maxsize=50_000)
def even_gap(left: Side, gap: str, right: Side) -> Gap:
    """Apply the rules to one gap, and find where a sentence may end in it."""
    text = left + gap + right
    for _ in range(_MOST_PASSES):
        before = text
        for rule, replacement in _RULES:
            text = rule.sub(replacement, text)
        if text == before:
            break
    gap = text[1:-1]
    space = " " if gap.endswith(" ") and not gap.rstrip(" ").endswith("\n") else ""
    marks = _MARK.findall(gap[:-1] if space else gap)
    pieces = tuple(
        shared_piece(mark, _kind(mark, left), 0, before, False, "") for before, mark in marks
    )
    return Gap(
        pieces,
        space,
        *_find_end(pieces, bool(space) or right in (Side.EDGE, Side.VERBATIM, Side.UNSPACED)),
    )


def _kind(mark: str, left: Side) -> Kind:
    if mark[0] == "\n":
        return Kind.BREAK
    is_question = mark == "\u037e" or (mark == ";" and left is Side.GREEK)
    return Kind.STOP if is_question or _STOP.match(mark) else Kind.MARK


def _find_end(pieces: tuple[Piece, ...], is_apart: bool) -> tuple[int | None, bool]:
    breaks = [place for place, piece in enumerate(pieces) if piece.kind is Kind.BREAK]
    if breaks:
        return breaks[0] + 1, False
    stops = [
        place for place, piece in enumerate(pieces) if piece.kind is Kind.STOP or piece.text == "…"
    ]
    if not stops:
        # Many end a sentence with a smiley alone.
        is_smiley = is_apart and pieces and _is_picture(pieces[-1])
        return (len(pieces), True) if is_smiley else (None, False)
    stop = pieces[stops[-1]]
    end = stops[-1] + 1
    while end < len(pieces) and _trails(pieces[end]):
        end += 1
    is_glued = not (pieces[end].space if end < len(pieces) else is_apart)
    if (is_glued and stop.text.isascii()) or (end < len(pieces) and pieces[end].text in ",;:，、"):
        return None, False
    is_closed = end > stops[-1] + 1 and pieces[end - 1].text in _CLOSING
    return end, stop.text == "…" or (is_closed and stop.text in "?!")


def _trails(piece: Piece) -> bool:
    """Whether a mark after a stop still belongs to that sentence, as a closing quote or an emoji does."""
    if piece.text in _CLOSING:
        return not piece.space
    return _is_picture(piece)


def _is_picture(piece: Piece) -> bool:
    if piece.text in (":)", ":(", ";)"):
        return True
    return piece.text[0] >= "\U0001f000" or "\u2600" <= piece.text[0] <= "\u27bf"
