"""A text as a row of pieces: words that may be masked, and what must stay as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

#: One mask stands for any number of words, so that it tells neither their length nor their count.
MASK = "[\u2026]"


class Kind(Enum):
    """What a protector may do with a piece."""

    #: It may be masked.
    WORD = "word"
    #: A number, a formula or other markup. It stays, letter for letter.
    LITERAL = "literal"
    #: It stays, since a sentence without it says the opposite.
    NEGATION = "negation"
    #: The end of a sentence.
    STOP = "stop"
    #: A word that has been masked.
    MASKED = "masked"
    #: The border between two text columns of a row.
    COLUMN = "column"


@dataclass(frozen=True, slots=True)
class Piece:
    """A word, a literal or a full stop."""

    text: str
    kind: Kind
    #: How many words it counts for. An address is one piece of several words.
    words: int = 1
    #: Whether it is of a script that puts no space between words.
    unspaced: bool = False


Pieces = Sequence[Piece]


@dataclass(frozen=True)
class Rendered:
    """Pieces as one string. Piece `i` is `text[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def render(pieces: Pieces, *, masks: bool = True) -> Rendered:
    """Without `masks`, it is the text of an adversary who deletes them first."""
    parts = []
    starts = []
    ends = []
    length = 0
    last = None
    for piece in pieces:
        shown = piece.text
        if piece.kind is Kind.MASKED:
            follows_mask = last is not None and last.kind is Kind.MASKED
            shown = MASK if masks and not follows_mask else ""
        if shown:
            if last and piece.kind is not Kind.STOP and not (last.unspaced and piece.unspaced):
                parts.append(" ")
                length += 1
            parts.append(shown)
            last = piece
        starts.append(length)
        length += len(shown)
        ends.append(length)
    return Rendered("".join(parts), starts, ends)


def count_words(pieces: Pieces) -> int:
    return sum(piece.words for piece in pieces)
