"""Reads from a passage what a rewrite of it must keep."""

import re
from collections import Counter
from dataclasses import dataclass

from das._editing.conventions import Conventions
from das._editing.evening import pieces_and_language
from das._editing.foreign import guard_foreign
from das._editing.languages import per_million
from das._editing.pieces import Kind, Piece, count_words, render
from das._editing.verbatim import set_aside

#: What stands between double quotation marks, in the styles of the languages that DAS reads.
QUOTATION = re.compile(
    r'["\u201c\u201e\u00ab\u00bb\u300c\u300e]([^"\u201c\u201d\u00ab\u00bb\u300d\u300f]++)'
    r'["\u201c\u201d\u00ab\u00bb\u300d\u300f]'
    r"|(?<![\w'])'(\w(?:[^']|'(?=\w)){0,300}+)'(?!\w)"
)
PLACEHOLDER = re.compile(r"\[(?:[a-z]{1,20}|\u2026)\]")

_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_SMALL_NUMBERS.split())}
_SIGN = re.compile(r"[$\u00a2-\u00a5\u20a0-\u20bf%\u00b0]|(?<![\w.-])[-\u2212](?=\d)")
_QUESTION_MARK = re.compile("[?\u061f\uff1f]")
# A word that is commoner than this, in a million, is grammar.
_GRAMMAR_USES = 700
# Words that agree this far are taken for forms of one word.
_STEM_LETTERS = 4


@dataclass(frozen=True, repr=False)
class Facts:
    """A passage once it is evened out, and those of its parts that can be compared."""

    text: str
    language: str
    #: Whether DAS knows the negations of its language.
    is_readable: bool
    words: int
    #: Its words in order, without case or marks.
    wording: str
    asks: bool
    #: In order. A small number is in digits, except for "one", which is more often a pronoun.
    numbers: list[str]
    #: Currencies, percent and minus signs.
    signs: Counter[str]
    negations: int
    quotations: list[str]
    code: list[str]
    placeholders: Counter[str]
    #: The stems of the words that carry its meaning.
    stems: set[str]

    @classmethod
    def of(cls, passage: str, conventions: Conventions) -> "Facts":
        pieces, language = pieces_and_language(passage, conventions)
        text = render(pieces).text
        prose, code = set_aside(text)
        return cls(
            text=text,
            language=language,
            is_readable=guard_foreign(pieces, language)[1],
            words=count_words(pieces),
            wording=_bare(text),
            asks=bool(_QUESTION_MARK.search(prose)),
            numbers=[
                _number(piece) for piece in pieces if piece.kind is Kind.LITERAL and piece.words
            ],
            signs=Counter(_SIGN.findall(prose)),
            negations=sum(piece.kind is Kind.NEGATION for piece in pieces),
            quotations=[_bare(found[0]) for found in QUOTATION.finditer(prose)],
            code=code,
            placeholders=Counter(PLACEHOLDER.findall(prose)),
            stems={
                piece.text.casefold()[:_STEM_LETTERS]
                for piece in pieces
                if piece.kind in (Kind.WORD, Kind.FIXED)
                and per_million(piece.text, language) < _GRAMMAR_USES
            },
        )


def _number(piece: Piece) -> str:
    word = piece.text.casefold()
    return word if word == "one" else _DIGITS.get(word, word)


def _bare(text: str) -> str:
    """Drop case and marks, which change no word."""
    return " ".join(re.findall(r"\w+", text.casefold()))
