"""Finds the parts of a text in which a mask could hide a negation that DAS does not know."""

from bisect import bisect
from dataclasses import replace

import regex

from das._editing.languages import common_words, guess, known_share
from das._editing.negations import LISTED, is_negation
from das._editing.pieces import Kind, Piece, Pieces

# A clause of which the text's language knows no more than this may be in another.
_KNOWN_SHARE = 0.6
# The model is sure of a language too soon on fewer words than this.
_ENOUGH_WORDS = 4
# A smiley may borrow a few letters of another script.
_ENOUGH_LETTERS = 6
# These languages have no list, but share the Latin script with those that do. A word of theirs can
# only negate where it has this sign.
_SIGNS_OF_NEGATION = {
    "tr": r".m[aei\u0131u\u00fc]|s[i\u0131u\u00fc]z|^(?:de\u011fil|degil|yok|hay|hi|asla)",
    **dict.fromkeys(["cs", "sk", "lt", "lv"], r"^(?:n|be|ani|\u017e)"),
}

# The scripts of the languages with a list. Arabic letters are read only in an Urdu text.
_READ = r"\p{Latin}\p{Cyrillic}\p{Greek}\p{Han}\p{Devanagari}\u00b5"
_UNREAD = regex.compile(rf"[\p{{Lo}}\p{{Ll}}\p{{Lu}}--[{_READ}]]", regex.VERSION1)
_HAN = regex.compile(r"\p{Han}")
_CLAUSE_ENDS = frozenset('.?!,;:"()\n\u00ab\u00bb\u2013\u2026\u0964\u06d4\u3002\uff0c\uff01\uff1f')


def guard_foreign(pieces: Pieces, language: str) -> tuple[list[Piece], bool]:
    """The pieces with each doubtful word fixed, and whether any word of the text may be masked."""
    guarded = list(pieces)
    if language not in LISTED:
        return guarded, not any(piece.kind is Kind.WORD for piece in pieces)
    known = common_words(language)
    rare = [
        p for p, piece in enumerate(pieces) if piece.words and piece.text.casefold() not in known
    ]
    ends = [0, *(p for p, piece in enumerate(pieces) if piece.text[0] in _CLAUSE_ENDS), len(pieces)]
    for number in sorted({bisect(ends, place) for place in rare}):
        start, end = ends[number - 1], ends[number]
        other = _language_of(pieces[start:end], language)
        if other is not None and other not in LISTED:
            return list(pieces), False
        if other != language:
            guarded[start:end] = [_guard(piece, other) for piece in pieces[start:end]]
    for place in rare:
        if guarded[place].kind is Kind.WORD and _is_foreign(pieces[place].text, language):
            guarded[place] = _guard(pieces[place], None)
    return guarded, True


def _language_of(clause: Pieces, language: str) -> str | None:
    """A clause's language in a text that is mainly in `language`, or None where it is in doubt."""
    words = [piece.text for piece in clause if piece.kind is not Kind.LITERAL and piece.words]
    joined = " ".join(words)
    if not joined.isascii():
        if language != "ur" and (unread := _UNREAD.findall(joined)):
            return "unread" if len(unread) >= _ENOUGH_LETTERS else None
        if _HAN.search(joined):
            return "zh"
    if len(words) < 3 or known_share(words, language) > _KNOWN_SHARE:
        return language
    other, is_sure = guess(joined.lower())
    return other if other == language or (is_sure and len(words) >= _ENOUGH_WORDS) else None


def _is_foreign(word: str, language: str) -> bool:
    """Whether a word that is rare in the text's language may belong to one without a list."""
    if language == "en" and not word.isascii() and not _HAN.match(word):
        return True
    word = word.casefold()
    return any(
        word in common_words(other) and regex.search(sign, word)
        for other, sign in _SIGNS_OF_NEGATION.items()
    )


def _guard(piece: Piece, language: str | None) -> Piece:
    if piece.kind is not Kind.WORD:
        return piece
    if language is None:
        return replace(piece, kind=Kind.FIXED)
    return replace(piece, kind=Kind.NEGATION) if is_negation(piece.text, language) else piece
