"""Cuts prose into tokens, such as words and numbers, and the gaps between them."""

import regex

from das._editing.verbatim import BLOCK, INLINE
from das._editing.vocabulary import CHINESE_NEGATIONS, CHINESE_NUMERALS

#: The scripts that put no space between words. Each of their letters is a token.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"

_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}--[{UNSPACED}\ufe0e\ufe0f\u20e3\u2139]]"
_FIRST_LETTER = rf"[\p{{L}}--[{UNSPACED}\u2139]]"
_PLACEHOLDER = r"\[(?:[a-z]{1,20}+|\u2026)\]"
# A full stop is inside "file.txt" and "U.S", but not inside "at home.Then".
_WITHIN_A_WORD = r"""
    [-'_@\u2010\u2011\u05f3\u00b7\u200c\u200d]\u200d? | ["\u05f4](?<=\p{Hebrew}.)(?=\p{Hebrew}++\b(?!"))
  | \.(?:(?=[\p{Ll}\d])|(?<=\b\p{L}{1,2}\.)(?=\p{Lu}\b)(?!I[\ '])
       |(?<=\p{Lu}\w{3,30}\.)(?=\p{Lu}\w{1,30}[(.]\S))
"""
_WORD = rf"{_FIRST_LETTER}{_LETTER}*+(?:(?:{_WITHIN_A_WORD}){_LETTER}++)*+\u05f3?"
_NUMBER = rf"""
    (?:(?<![\w.,)!?])\.)?\p{{N}}(?!\ufe0f?\u20e3){_LETTER}*+
    (?:[.,:'\u00a0\u2009\u202f\u066b\u066c\uff0c\uff0e\uff1a]\p{{N}}{_LETTER}*+)*+(?:'s\b)?
"""
# A negation and a number hold on to their neighbours, which complete them.
_CHINESE = rf"""
    [\u5e76\u4e26\u4ece\u5f9e\u6beb\u7edd\u7d55\u51b3\u6c7a\u5c1a\u662f\u9664]?
    (?:[{CHINESE_NEGATIONS}]\p{{Han}}??)*[{CHINESE_NEGATIONS}]\p{{Han}}?
  | [\u7b2c\u8d1f\u8ca0]?[{CHINESE_NUMERALS}]++(?:(?:\u5206\u4e4b|[\u70b9\u9ede])[{CHINESE_NUMERALS}]++)*+
    [\p{{Han}}--[{CHINESE_NEGATIONS}]]?
"""
_TOKEN = regex.compile(
    rf"""(
    [a-zA-Z]++(?=[\ ,]) | {_WORD} | {_NUMBER} | {_PLACEHOLDER} | [{INLINE}{BLOCK}]
  | &(?:amp|lt|gt|\#\d\d); | [:;=](?<![^\ ].)-?[DPp]\b
  | {_CHINESE} | [[{UNSPACED}]&&[\p{{L}}\p{{M}}]]\p{{M}}*+
    )""",
    regex.VERBOSE | regex.VERSION1,
)


def cut(prose: str) -> tuple[list[str], list[str]]:
    """The gaps and the tokens. Gap `i` stands before token `i`, and one more ends the text."""
    parts = _TOKEN.split(prose)
    return parts[::2], parts[1::2]
