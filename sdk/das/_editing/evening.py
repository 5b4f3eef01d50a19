"""Evens out case, punctuation and spacing, and leaves every word, number and formula in its place."""

import html
import unicodedata
from functools import lru_cache

import regex

from das._editing.conventions import Conventions
from das._editing.pieces import Kind, Piece, render
from das._editing.vocabulary import CONTRACTIONS, NEGATIONS, NUMBER_WORDS

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"

# Every repeat that can fail has a bound, so that reading stays linear in a text's length.
_MARKUP = r"""
    ```[^`]{1,20000}+``` | (?<!\w)`[^`\s][^`\n]{0,200}+`(?!\w) | ~~\w[^~\n]{0,200}+~~
  | \$\$[^$]{1,2000}+\$\$ | \$(?![\s$])[^$\n]{1,200}+(?<![\s(])\$(?![\d$])
  | \\\(.{1,200}?\\\) | \\\[.{1,2000}?\\\] | (?<![\w:])\\[a-zA-Z]{2,30}+(?:\{[^{}\n]{0,200}+\}){0,4}
  | </?[a-zA-Z][a-zA-Z0-9]{0,20}+(?:\s[\w-]{1,30}+=[^<>\n]{1,300}+)?\s?/?>
  | \[\d{1,4}+(?:[,\u2013-]\ ?\d{1,4}+){0,20}\] | [\u2605\u2606]{1,10}+
"""
# Addresses say who, not what, and the remaining entities are marks. Each can be masked as a whole.
_ADDRESS = r"""
    <(?i:a|img)\s[^<>\n]{1,500}+> | \+\d{1,3}+(?:[\ .-]\(?\d{2,4}+\)?){3,5}(?!\d)
  | (?i:https?://|www\.)[^\s<>"]*[\w/]
  | (?<![\w.+-])[a-zA-Z0-9][\w.+-]{0,63}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}
  | (?:\(\d{3}\)\ ?|\d{3}[-.])\d{3}[-.]\d{4}(?!\d) | &\#?\w{2,8};
"""
_NUMBER = rf"""
    (?:(?<![\w.,)!?%-])[-+\u2013\u2212\u00b1~\#])?\p{{Sc}}?(?:(?<![\w.])\.)?
    \p{{N}}{_LETTER}*+(?:(?:[.,:/^'\u2013-]|(?<=\d[eE])\+|\^-)\p{{N}}{_LETTER}*+)*+
    (?:[%\u2030+]|\p{{Sc}}|\ ?\u00b0[CF]?|'s\b)?
"""
# A sign means something beside a number, or with a space on both sides. Elsewhere it is decoration.
_SIGN = r"""
    (?<![<>=!:;])(?:[<>!]=|[<>=+*/%\u00b0\p{Sc}])(?![<>=+*/])(?:(?=\ ?-?\.?\d)|(?<=\d\ ?.))
  | (?<=\w\ )(?:[<>!]=|[<>=+])(?=\ -?\w) | (?<=[<>=]\ )-(?=\p{L}\b) | (?<=\b\w)[<>=](?=\w\b)
  | (?<=\d\ )[-\u2013](?=\ \d)
  | [\u00ac\u00b1\u00d7\u00f7\u2200-\u22ff]
"""
_WORD = rf"""
    (?:\p{{L}}\.){{2,6}}(?!\w)
  | {_LETTER}++(?:['\u2019\u2018\u00b4`\u200c\u200d]{_LETTER}++|(?:-|(?<=\d)\.)\d{_LETTER}*+|_{_LETTER}++)*+
    (?:\.(?:com|org|net|edu|gov|html|pdf|txt|csv|json|py|js|jpg|png)\b|(?<=\b\w)(?:\+\+|\#))?
  | &
"""
_PIECE = regex.compile(
    rf"""
    (?P<entity>&(?:amp|lt|gt);) | (?P<address>{_ADDRESS}) | (?P<markup>{_MARKUP})
  | (?P<number>{_NUMBER}) | (?P<sign>{_SIGN})
  | (?P<word>{_WORD}) | (?P<unspaced>[{_UNSPACED}]\p{{M}}*+)
  | (?P<question>[?\uff1f\u061f]) | (?P<stop>[.!\u2026\u3002\uff01\u0964]|\n[^\S\n]*+\n)
  | (?P<pause>[,;:\n\u2013\u2014\uff0c\uff1a\uff1b\u3001]|--|(?<=\ )-(?=\ ))
    """,
    regex.VERBOSE | regex.VERSION1,
)
_INVISIBLE = regex.compile("[\u00ad\u200b\u2060\ufeff]")
_ENTITY = regex.compile(r"&#?\w{2,8};")
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u00b4`", "'"))
_RUN = regex.compile(r"\w+")

_STOP = Piece(".", Kind.STOP, words=0)
_QUESTION = Piece("?", Kind.STOP, words=0)


def even_out(text: str, conventions: Conventions | None = None) -> str:
    """Lower case, single spaces, and no punctuation but full stops and question marks.

    Numbers, code, formulas, tags and addresses stay as they were written.
    """
    return render(to_pieces(text, conventions)).text


def to_pieces(text: str, conventions: Conventions | None = None) -> list[Piece]:
    """The pieces of the text once it is evened out. A text without a word has none."""
    pieces: list[Piece] = []
    text = _ENTITY.sub(_within_a_word, _INVISIBLE.sub("", text))
    for found in _PIECE.finditer(unicodedata.normalize("NFC", text)):
        if found.lastgroup == "pause":
            # Without it "no, problems remain" would say the opposite, and Chinese clauses run together.
            if pieces and (pieces[-1].kind is Kind.NEGATION or pieces[-1].unspaced):
                pieces += _pause(found[0], pieces[-1])
            continue
        piece = _piece(found.lastgroup, found[0])
        if piece.kind is not Kind.STOP or (pieces and pieces[-1].kind is not Kind.STOP):
            pieces.append(piece)
        elif pieces and piece is _QUESTION:
            pieces[-1] = piece
    if pieces and pieces[-1].kind is not Kind.STOP:
        pieces.append(_STOP)
    return pieces


def _pause(mark: str, last: Piece) -> list[Piece]:
    """A line break may be a mail program's, and "I do not. know" is no better. After "no" it is meant."""
    return [_STOP] if mark != "\n" or last.text in ("no", "none") else []


def _within_a_word(entity: regex.Match[str]) -> str:
    """A letter or an apostrophe is spelt out, or it would cut its word in two."""
    character = html.unescape(entity[0])
    return character if character.isalpha() or character in "'\u2019" else entity[0]


@lru_cache(maxsize=100_000)
def _piece(group: str, text: str) -> Piece:
    if group in ("stop", "question"):
        return _STOP if group == "stop" else _QUESTION
    if group in ("word", "unspaced"):
        word = text.lower().translate(_APOSTROPHES)
        word = CONTRACTIONS.get(word, word)
        return Piece(word, _kind(word), _words(word), unspaced=group == "unspaced")
    return Piece(text, Kind.WORD if group == "address" else Kind.LITERAL, _words(text))


def _kind(word: str) -> Kind:
    if word in NEGATIONS or word.endswith("n't") or word.startswith("n'"):
        return Kind.NEGATION
    return Kind.LITERAL if word in NUMBER_WORDS else Kind.WORD


def _words(text: str) -> int:
    return len(_RUN.findall(text.replace("'", "")))
