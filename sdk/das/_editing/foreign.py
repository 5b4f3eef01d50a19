"""Finds the parts of a text in which a mask could hide a negation that DAS does not know."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from das._editing.languages import guess, known_share
from das._editing.negations import LISTED, is_negation
from das._editing.pieces import Kind, Piece, Pieces, render

# A clause of which the text's language knows no more than this may be in another.
_KNOWN_SHARE = 0.6
# The model is sure of a language too soon on fewer words than this.
_ENOUGH_WORDS = 4

# The scripts of the languages with a list. Arabic letters are read only in an Urdu text.
_READ = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{Han}\p{Devanagari}"
_UNREAD = regex.compile(rf"[\p{{Lo}}\p{{Ll}}\p{{Lu}}--[{_READ}\u00b5]]", regex.VERSION1)
_HAN = regex.compile(r"\p{Han}")
_CLAUSE_ENDS = frozenset(',;:"()\u00ab\u00bb\u2013\u2026\uff0c\u300c\u300d')


def guard_foreign(pieces: Pieces, language: str) -> tuple[list[Piece], bool]:
    """The pieces with each doubtful word fixed, and whether any word of the text may be masked."""
    guarded = list(pieces)
    if language not in LISTED:
        return guarded, not any(piece.kind is Kind.WORD for piece in pieces)
    for start, end in _clauses(pieces):
        clause = pieces[start:end]
        other, is_sure = _language_of(clause, language)
        if other == language:
            continue
        if is_sure and other not in LISTED:
            return guarded, False
        guarded[start:end] = [_guard(piece, other if is_sure else None) for piece in clause]
    return guarded, True


def _clauses(pieces: Pieces) -> Iterator[tuple[int, int]]:
    ends = [
        place
        for place, piece in enumerate(pieces)
        if not piece.words and (piece.kind in (Kind.STOP, Kind.BREAK) or piece.text in _CLAUSE_ENDS)
    ]
    return zip([0, *ends], [*ends, len(pieces)], strict=True)


def _language_of(clause: Pieces, language: str) -> tuple[str, bool]:
    """The clause's language in a text that is mainly in `language`, and whether that is sure."""
    words = [piece.text for piece in clause if piece.words and piece.text[0].isalpha()]
    joined = " ".join(words)
    if not words:
        return language, True
    if not joined.isascii():
        if language != "ur" and _UNREAD.search(joined):
            return "", len(_UNREAD.findall(joined)) >= 3 * _ENOUGH_WORDS
        if _HAN.search(joined):
            return "zh", True
    if known_share(words, language) > _KNOWN_SHARE:
        return language, True
    other, is_sure = guess(render(clause).text.lower())
    return other, is_sure and len(words) >= _ENOUGH_WORDS


def _guard(piece: Piece, language: str | None) -> Piece:
    if piece.kind is not Kind.WORD:
        return piece
    if language is None:
        return replace(piece, kind=Kind.FIXED)
    return replace(piece, kind=Kind.NEGATION) if is_negation(piece.text, language) else piece
