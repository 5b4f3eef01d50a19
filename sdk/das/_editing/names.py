"""Keeps the capitals of a name such as "New York", one of whose words is mostly in lower case."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from das._editing.languages import per_million
from das._editing.pieces import Piece, shared_piece

# A word used more often in a million than this is a function word, as in a heading's "In Paris".
_FUNCTION_WORD = 2200

_PAIR = re.compile(r" (?<=[a-z,] )([A-Z][a-z]++) ([A-Z][a-z]++)")

#: Two words in a row, as the rule for single words writes them.
Pair = tuple[str, str]


def pairs_in(text: str) -> set[Pair]:
    """The pairs of words with capitals in the text's mid-sentence."""
    return set(_PAIR.findall(text))


def names_among(pairs: Iterable[Pair], usual: Mapping[str, str], language: str) -> set[Pair]:
    """The pairs in which one word is a name, and the other would lose its capital."""
    names = set()
    for first, second in pairs:
        pair = usual.get(first.lower(), first), usual.get(second.lower(), second)
        lowered = [word for word in pair if word.islower()]
        if len(lowered) == 1 and per_million(lowered[0], language) < _FUNCTION_WORD:
            names.add(pair)
    return names


def restore_names(pieces: list[Piece], names: Collection[Pair]) -> None:
    """Give both words of each name their capitals, however the author wrote them."""
    texts = [piece.text for piece in pieces]
    for place in [p for p, pair in enumerate(pairwise(texts)) if pair in names]:
        for near in (place, place + 1):
            old = pieces[near]
            text = old.capital or old.text
            pieces[near] = shared_piece(
                text, old.kind, old.words, old.space, old.opens, old.capital
            )
