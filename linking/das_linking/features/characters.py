"""Sorts characters of any script into the kinds that the style views tell apart."""

import sys
import unicodedata
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Kind(IntEnum):
    """A kind of character. Those up to APOSTROPHE can be part of a word."""

    LOWER = 1
    UPPER = 2
    DIGIT = 3
    APOSTROPHE = 4
    UNSPACED = 5
    SPACE = 6
    LINE_BREAK = 7
    PUNCTUATION = 8


# These scripts put no space between words, so each character is a token, and pairs act as words.
_UNSPACED_SCRIPTS = (
    "CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "IDEOGRAPHIC", "YI SYLLABLE",
    "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "JAVANESE", "BALINESE",
)  # fmt: skip

# Filled as characters turn up: classifying all of Unicode would cost every start a second.
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)


def kinds_of(code_points: NDArray[np.int64]) -> NDArray[np.uint8]:
    kinds = _KINDS[code_points]
    if kinds.all():
        return kinds
    for code_point in set(code_points[kinds == 0].tolist()):
        _KINDS[code_point] = _kind(chr(code_point))
    return _KINDS[code_points]


def _kind(character: str) -> Kind:
    category = unicodedata.category(character)
    if character in "'\N{RIGHT SINGLE QUOTATION MARK}":
        return Kind.APOSTROPHE
    if character in "\n\r\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}":
        return Kind.LINE_BREAK
    if character.isspace():
        return Kind.SPACE
    if category == "Nd":
        return Kind.DIGIT
    if category[0] not in "LM":
        return Kind.PUNCTUATION
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return Kind.UNSPACED
    return Kind.UPPER if category in ("Lu", "Lt") else Kind.LOWER
