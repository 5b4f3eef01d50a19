"""Gives prose one spelling for each character, and drops the characters that cannot be seen."""

import html
import re
import unicodedata

import regex

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8}\d{0,2});")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = regex.compile(
    r"""
    [\u00ad\u034f\u2060-\u2064\ufeff\u3164\u0080-\u0084\u0086-\u009f]
    # It parts words in Thai and its neighbours.
  | \u200b(?<![\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}].)
    """,
    regex.VERBOSE,
)
_JOINING = r"[\p{L}\p{M}--\p{Latin}--\p{Cyrillic}--\p{Greek}--\p{Han}--\p{Variation_Selector}]"
# The first group holds each of these characters where it has a job. Anywhere else it is stray.
_STRAY = regex.compile(
    rf"""
    ( (?<={_JOINING})[\u200c\u200d](?=[\u200c\u200d]?{_JOINING}) | (?<=\p{{ccc=9}})[\u200c\u200d]
    | (?<=[\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}]\ufe0f?)\u200d(?=\p{{Extended_Pictographic}})
    | (?<=\p{{Extended_Pictographic}})[\ufe0e\ufe0f] | (?<=[0-9\#*])\ufe0f(?=\u20e3)
    | (?<=\p{{Han}})[\ufe00-\ufe02\U000e0100-\U000e01ef]
    | (?<=\U0001f3f4)[\U000e0061-\U000e007a]{{2,7}}\U000e007f )
  | [\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]
    """,
    regex.VERBOSE | regex.VERSION1,
)
_MAY_BE_STRAY = re.compile("[\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]")
_DIRECTION = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
# A narrow space between digits is part of the number.
_SPACE = re.compile(r"[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000](?:(?<!\d.)|(?!\d))")
# Only these are composed: all of NFC would also replace signs such as the ohm and some Han letters.
_ACCENTED = re.compile("[a-zA-Z\u00c0-\u02af\u0386-\u04ff][\u0300-\u036f]{1,4}")
_EMPHASIS = re.compile(r"(?<![^\s(])(\*{1,3}+)([^\W\d_](?:[^\W\d_]|[ '](?!\*)){1,80}+)\1(?![\w*])")
_SMILE = re.compile(r" (?::-?D|=D|\^_{1,9}+\^)(?=[\s.!,]|$)")
_APOSTROPHE = regex.compile(r"[\u2018-\u201b]|[`\u00b4](?<=\p{L}.)(?=\p{L})")


def clean(prose: str) -> str:
    """Spell out entities, and even out spaces, line ends, apostrophes, emphasis and smiles."""
    prose = _CONTROL.sub("", prose)
    if "&" in prose:
        prose = _ENTITY.sub(_spell_out, prose.replace("&amp; ", "& "))
    prose = _LINE_END.sub("\n", prose).replace("\t", " ")
    if "*" in prose:
        prose = _EMPHASIS.sub(r"\2", prose)
    prose = _SMILE.sub(" :)", prose)
    if prose.isascii() and "`" not in prose:
        return prose
    prose = _INVISIBLE.sub("", prose)
    if not _RIGHT_TO_LEFT.search(prose):
        prose = _DIRECTION.sub("", prose)
    if _MAY_BE_STRAY.search(prose):
        prose = _STRAY.sub(lambda found: found[1] or "", prose)
    prose = _ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), prose)
    return _APOSTROPHE.sub("'", _SPACE.sub(" ", prose))


def _spell_out(entity: re.Match[str]) -> str:
    """The entity's character, unless that could be taken for markup."""
    character = html.unescape(entity[0])
    return character if len(character) == 1 and character not in "<>&" else entity[0]
