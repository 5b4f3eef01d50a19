"""Makes pieces of a text's tokens and gaps, and decides where its sentences start."""

import re
from dataclasses import replace

from das._editing.capitals import EVERYDAY, capitalise, lower
from das._editing.languages import per_million
from das._editing.marks import Gap, Side, even_gap
from das._editing.names import restore_names
from das._editing.pieces import Kind, Piece, shared_piece
from das._editing.tokens import cut
from das._editing.verbatim import BLOCK, INLINE
from das._editing.vocabulary import (
    ABBREVIATIONS,
    ACRONYMS,
    BEFORE_NUMBERS,
    CONNECTIVES,
    FALSE_FRIENDS,
    ORDINAL_STOPS,
    SPELLINGS,
    TITLES,
    UNITS,
)
from das._editing.words import Lexicon, Word

_COMMA = Piece(",", Kind.MARK, 0, "")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>|\[/?[a-zA-Z][^\n]*\]")
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|blockquote|h\d|tr|pre)\b|\[/?quote\b", re.IGNORECASE)
_OPERATOR = re.compile(r" ?[-=<>+*/^(\u00b1\u00d7\u2190-\u22ff]|&[lg]t;")
_RUN = re.compile(r"\w+")
_CLOSING = frozenset("\"')\u00bb\u300d\u300f")
# After a quotation, these Japanese particles carry its sentence on.
_PARTICLES = frozenset("\u3068\u3063\u3092\u304c\u306f\u306e\u306b")
# After one of these, "u" is a letter or a variable.
_BEFORE_LETTERS = frozenset(["a", "the", "letter", "vector", "node", "variable", "user", "vertex"])


def assemble(prose: str, spans: list[str], lexicon: Lexicon) -> list[Piece]:
    """The pieces of cleaned prose, with its verbatim `spans` back in their places."""
    pieces = _Assembly(prose, spans, lexicon).run()
    restore_names(pieces, lexicon.names)
    return pieces


class _Assembly:
    """One walk through a text. A token's `place` is also that of the gap before it."""

    def __init__(self, prose: str, spans: list[str], lexicon: Lexicon) -> None:
        self._gaps, self._tokens = cut(prose)
        self._spans = iter(spans)
        self._lexicon = lexicon
        self._language = lexicon.language
        self._pieces: list[Piece] = []
        # Whether the next piece starts a sentence, and whether the next word gets a capital.
        self._opens = self._wants_capital = True

    def run(self) -> list[Piece]:
        plain, add = self._lexicon.plain, self._pieces.append
        is_calm = False
        for place, (gap, token) in enumerate(zip(self._gaps, self._tokens, strict=False)):
            # Most words follow another word and a space or a comma, and need no more than this.
            if is_calm and gap in (" ", ", ") and token in plain:
                if gap != " ":
                    add(_COMMA)
                add(plain[token])
                continue
            word = self._lexicon.word(token)
            self._add_token(place, word, self._add_gap(place, word.side))
            is_calm = not self._wants_capital and word.side not in (Side.NUMBER, Side.VERBATIM)
        self._add_gap(len(self._tokens), Side.EDGE)
        return self._pieces

    def _add(self, piece: Piece) -> None:
        if self._opens and piece.kind is not Kind.BREAK:
            piece = shared_piece(
                piece.text, piece.kind, piece.words, piece.space, True, piece.capital
            )
            self._opens = False
        self._pieces.append(piece)

    def _side(self, place: int) -> Side:
        is_inside = 0 <= place < len(self._tokens)
        return self._lexicon.word(self._tokens[place]).side if is_inside else Side.EDGE

    def _add_gap(self, place: int, right: Side) -> str:
        """Add the gap's marks, and return the space before the next token."""
        gap = even_gap(self._side(place - 1), self._gaps[place], right)
        if gap.end is None:
            for piece in gap.pieces:
                self._add(piece)
            return gap.space
        before, last = gap.pieces[: gap.end], gap.pieces[gap.end - 1]
        if last.kind is Kind.BREAK:
            # A lone break may be a mail program's, so it gets a capital but starts no sentence.
            ends = "\n\n" in last.text or any(piece.kind is Kind.STOP for piece in before)
            self._wants_capital = True
        else:
            ends = right is Side.EDGE or self._ends_sentence(place, gap)
            self._wants_capital |= ends
        if not ends:
            before = tuple(_as_mark(piece) for piece in before)
        for piece in before:
            self._add(piece)
        self._opens |= ends
        for piece in gap.pieces[gap.end :]:
            self._add(piece)
        return gap.space

    def _ends_sentence(self, place: int, gap: Gap) -> bool:
        if place == 0:
            return False
        if gap.in_doubt:
            return self._clearly_starts(place)
        is_closed = gap.end and gap.pieces[gap.end - 1].text in _CLOSING
        if is_closed and (self._tokens[place].islower() or self._tokens[place] in _PARTICLES):
            return False
        if gap.pieces[0].text != ".":
            return True
        token = self._tokens[place - 1]
        word = token.lower()
        if self._side(place - 1) is Side.NUMBER:
            return self._ends_after_number(place)
        if word in BEFORE_NUMBERS:
            return self._side(place) is not Side.NUMBER
        is_initial = len(self._pieces[-1].text) == 1 and token.lower() != token.upper()
        if word in TITLES or word in ABBREVIATIONS or is_initial or _DOTTED.fullmatch(token):
            # A mask in its place would make the full stop look like a sentence's end.
            if self._pieces[-1].kind is Kind.WORD:
                self._pieces[-1] = replace(self._pieces[-1], kind=Kind.FIXED)
            is_title = word in TITLES and not (
                token.islower() and self._side(place - 2) is Side.NUMBER
            )
            return not is_title and word not in ("e.g", "i.e") and self._clearly_starts(place)
        return True

    def _ends_after_number(self, place: int) -> bool:
        if len(self._tokens[place - 1]) > 2:
            return True
        if self._pieces[-1].opens or "\n" in self._gaps[place - 1]:
            # It numbers the item that follows.
            self._wants_capital = self._language not in ORDINAL_STOPS
            return False
        return self._language not in ORDINAL_STOPS or self._clearly_starts(place)

    def _clearly_starts(self, place: int) -> bool:
        """Whether the token is an everyday word with a capital that only a sentence's start explains."""
        token = self._tokens[place]
        form = self._lexicon.word(token).piece.text
        is_everyday = per_million(form, self._language) >= EVERYDAY
        return is_everyday and form.islower() and token[0].isupper() and token[1:2].islower()

    def _add_token(self, place: int, word: Word, space: str) -> None:
        if self._tokens[place] in (INLINE, BLOCK):
            self._add_span(next(self._spans), space, self._tokens[place] == BLOCK)
            return
        token, piece = self._tokens[place], word.piece
        text, kind, capital = piece.text, piece.kind, piece.capital
        if self._is_unit(place):
            if kind is Kind.WORD and (len(token) == 1 or token not in CONNECTIVES):
                kind = Kind.FIXED
            if token.lower() in UNITS or (
                len(token) <= 3 and per_million(token, self._language) < 50
            ):
                text = token
        elif token.lower() in FALSE_FRIENDS and self._is_beside(
            place, FALSE_FRIENDS[token.lower()]
        ):
            text, capital = token, capitalise(token, self._language)
        elif word.side is Side.LETTER:
            text, capital = self._letter(place, piece)
        elif text.isupper() and capital and self._is_in_a_shout(place):
            text = self._lexicon.word(lower(text, self._language)).piece.text
            capital = capitalise(text, self._language)
        if capital and (self._wants_capital or self._keeps_capital(place)):
            text = capital
        # A smiley such as ":D" is no sentence's first word.
        self._wants_capital &= token[0] in ":;="
        self._pieces.append(shared_piece(text, kind, piece.words, space, self._opens, capital))
        self._opens = False

    def _add_span(self, span: str, space: str, is_block: bool) -> None:
        is_tag = _TAG.fullmatch(span[:2000]) is not None
        if _BLOCK_TAG.match(span) and span[1] != "/":
            self._opens = True
        elif self._opens and span[1:2] == "/" and self._pieces:
            # A closing tag belongs to the sentence before.
            self._pieces.append(Piece(span, Kind.LITERAL, 0, space))
            return
        self._add(Piece(span, Kind.LITERAL, 0 if is_tag else len(_RUN.findall(span)), space))
        ends_block = bool(_BLOCK_TAG.match(span)) and (span[1] == "/" or not is_tag)
        self._opens = ends_block
        self._wants_capital = (
            bool(_BLOCK_TAG.match(span)) or is_block or (is_tag and self._wants_capital)
        )

    def _is_unit(self, place: int) -> bool:
        """Whether the token follows a number, as "mg" and "kg" both do in "5 mg/kg"."""
        gap = self._gaps[place]
        if place == 0 or len(gap) > 2:
            return False
        if gap == "/":
            return self._pieces[-2].kind is Kind.FIXED or self._side(place - 1) is Side.NUMBER
        return gap.strip() in ("", "-", "\u00b0") and self._side(place - 1) is Side.NUMBER

    def _letter(self, place: int, piece: Piece) -> tuple[str, str]:
        """A single letter's form, and its capital. A variable or a grade keeps its case."""
        token, before, after = self._tokens[place], self._gaps[place], self._gaps[place + 1]
        if (
            _OPERATOR.match(after)
            or before.rstrip()[-1:] in tuple("=<>+/^")
            or after[:1] in (")", "]")
        ):
            return token, ""
        if self._language == "en" and token in "uU":
            previous = self._tokens[place - 1].lower() if place else ""
            is_word = token == "u" or self._is_in_a_shout(place)
            if (
                is_word
                and (before[-1:] in ' \u2026"(' or before.endswith(".."))
                and previous not in _BEFORE_LETTERS
            ):
                return SPELLINGS["u"], SPELLINGS["u"].title()
        if token == "A" and after == " " and self._is_in_a_shout(place):
            return "a", "A"
        return piece.text, piece.capital

    def _is_beside(self, place: int, language: str) -> bool:
        """Whether a neighbour in an English text is a word of that other language."""
        neighbours = self._tokens[max(place - 1, 0) : place] + self._tokens[place + 1 : place + 2]
        return self._language == "en" and any(
            per_million(word, language) > 10 * per_million(word, "en") + 10 for word in neighbours
        )

    def _is_in_a_shout(self, place: int) -> bool:
        """Whether a neighbour is an ordinary word in capitals. "THE US" is a name all the same."""
        if place and self._tokens[place - 1] == "THE" and self._tokens[place].lower() in ACRONYMS:
            return False
        for near in (place - 1, place + 1):
            if 0 <= near < len(self._tokens) and self._gaps[max(near, place)].strip() in ("", ","):
                token = self._tokens[near]
                if token.isupper() and not self._lexicon.word(token).piece.text.isupper():
                    return True
        return False

    def _keeps_capital(self, place: int) -> bool:
        """Whether a capital starts a quotation, or a name after a title or an initial."""
        if not self._tokens[place].istitle() or not self._pieces:
            return False
        last = self._pieces[-1]
        if last.text == ".":
            return last.kind is Kind.MARK
        return last.text in "\"'\u00ab" and bool(last.space) and not self._gaps[place].endswith(" ")


def _as_mark(piece: Piece) -> Piece:
    if piece.kind is not Kind.STOP:
        return piece
    return shared_piece(piece.text, Kind.MARK, 0, piece.space, False, "")
