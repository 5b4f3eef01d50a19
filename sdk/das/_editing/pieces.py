"""A text as a row of pieces: words that may be masked, and what must stay as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate

#: One mask stands for any number of words, so that it tells neither their length nor their count.
MASK = "[\u2026]"

_PAUSES = frozenset(",;:\u2013\u3001\u060c\uff0c\uff1a\uff1b")
_OPENINGS = frozenset("([{\"'\u00ab\u00bf\u00a1")


class Kind(StrEnum):
    """What a protector may do with a piece."""

    #: It may be masked.
    WORD = "word"
    #: A word that may not be masked, such as a unit, or one in a language that DAS cannot read.
    FIXED = "fixed"
    #: A number, a placeholder, code or other markup. It stays, letter for letter.
    LITERAL = "literal"
    #: It stays, since a sentence without it says the opposite.
    NEGATION = "negation"
    #: A comma, a bracket, an emoji or any other sign. It stays.
    MARK = "mark"
    #: The mark that ends a sentence.
    STOP = "stop"
    #: A line break that has a meaning, as in a list.
    BREAK = "break"
    #: The border between two text columns of a row.
    COLUMN = "column"
    #: A word that has been masked.
    MASKED = "masked"


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, a literal or a mark. Texts share equal pieces, so each costs a text one pointer."""

    text: str
    kind: Kind
    #: How many words it counts for. "Well-known" is one piece of two words.
    words: int = 1
    #: What stands between it and the piece before: a space, or nothing.
    space: str = " "
    #: Whether a sentence starts with it.
    opens: bool = False
    #: How it is written as a sentence's first word, where that differs.
    capital: str = ""

    def __reduce__(self) -> tuple[object, ...]:
        """Stay shared on the way from another process."""
        return shared_piece, (
            self.text,
            self.kind,
            self.words,
            self.space,
            self.opens,
            self.capital,
        )


Pieces = Sequence[Piece]


@lru_cache(maxsize=200_000)
def shared_piece(text: str, kind: Kind, words: int, space: str, opens: bool, capital: str) -> Piece:
    """One object for all equal pieces, which keeps a large corpus small."""
    return Piece(text, kind, words, space, opens, capital)


@dataclass(frozen=True)
class Rendered:
    """Pieces as one string. Piece `i` is `text[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def render(pieces: Pieces, *, masks: bool = True) -> Rendered:
    """Join pieces into a text. Without `masks`, it is that of an adversary who deletes them first."""
    texts = [piece.text for piece in pieces]
    spaces = [piece.space for piece in pieces]
    masked = Kind.MASKED
    for start, end in _runs([place for place, piece in enumerate(pieces) if piece.kind is masked]):
        texts[start:end] = [""] * (end - start)
        if masks:
            texts[start] = MASK
        else:
            _close_hole(pieces, texts, spaces, start, end)
    _trim(pieces, texts, spaces)
    parts = [space + text if text else "" for space, text in zip(spaces, texts, strict=True)]
    ends = list(accumulate(map(len, parts)))
    starts = [end - len(text) for end, text in zip(ends, texts, strict=True)]
    return Rendered("".join(parts), starts, ends)


def count_words(pieces: Pieces) -> int:
    return sum([piece.words for piece in pieces])


def _runs(places: list[int]) -> list[list[int]]:
    """The start and end of each run of consecutive places."""
    runs: list[list[int]] = []
    for place in places:
        if runs and runs[-1][1] == place:
            runs[-1][1] += 1
        else:
            runs.append([place, place + 1])
    return runs


def _close_hole(pieces: Pieces, texts: list[str], spaces: list[str], start: int, end: int) -> None:
    """Mend the marks, the space and the capital around the deleted words `start:end`."""
    if end == len(pieces):
        return
    # The piece before may have gone too. Each step here passes over a piece of the same sentence.
    before = start - 1
    opens = pieces[start].opens
    while before >= 0 and not texts[before] and not opens:
        opens = pieces[before].opens
        before -= 1
    opens = opens or before < 0
    left = "" if opens else texts[before]
    after = pieces[end]
    if after.text in _PAUSES and (opens or left in _PAUSES or left in _OPENINGS):
        texts[end] = ""
        end += 1
    elif after.kind is Kind.STOP and (opens or left in _PAUSES):
        texts[end if opens else before] = ""
        return
    if end < len(pieces) and pieces[end].words:
        if opens or left in _OPENINGS or left[-1:] in ("\n", ">"):
            spaces[end] = spaces[start]
        if opens or (left in _OPENINGS and pieces[before].opens):
            texts[end] = pieces[end].capital or texts[end]


def _trim(pieces: Pieces, texts: list[str], spaces: list[str]) -> None:
    """Drop the space and the line breaks at both ends, so that any sentence renders alone."""
    for places in (reversed(range(len(pieces))), range(len(pieces))):
        for place in places:
            if pieces[place].kind in (Kind.BREAK, Kind.COLUMN):
                texts[place] = ""
            elif texts[place]:
                break
    first = next((place for place, text in enumerate(texts) if text), None)
    if first is not None:
        spaces[first] = ""
