"""Gives each token its usual spelling and capitals, and says whether it may be masked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import regex

from das._editing.capitals import capitalise, lower, usual_form
from das._editing.languages import per_million
from das._editing.marks import Side
from das._editing.names import Pair
from das._editing.negations import is_negation
from das._editing.pieces import Kind, Piece, shared_piece
from das._editing.tokens import UNSPACED
from das._editing.vocabulary import CHINESE_NUMERALS, FALSE_FRIENDS, NUMBER_WORDS, SPELLINGS

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_NUMERAL = regex.compile(rf"[\p{{N}}{CHINESE_NUMERALS}]")
_NAME_OF_A_THING = regex.compile(r"[._@]")
_PART = regex.compile(r"([-'\u2010\u2011])")
_RUN = regex.compile(r"[\w']+")
_GREEK = regex.compile(r"\p{Greek}{2}")
_STRETCH = regex.compile(r"([\p{Ll}])\1{2,}+")
_LAUGH = regex.compile(r"a?(?:ha){2,}+h?|(?:he){2,}+h?")
# In lower case, these are variant spellings.
_ACRONYMS = frozenset(["IM", "PLS", "THX", "TMR", "ABT", "TIL"])
_ENGLISH_ENDINGS = frozenset(["s", "t", "m", "d", "re", "ve", "ll"])


@dataclass(frozen=True, slots=True)
class Word:
    """A token as it stands in mid-sentence, after a space."""

    piece: Piece
    side: Side


class Lexicon:
    """The words of one language in one corpus. Each token is worked out once."""

    def __init__(self, language: str, usual: Mapping[str, str], names: Collection[Pair]) -> None:
        self.language = language
        self.names = names
        self._usual = usual
        self._words: dict[str, Word] = {}
        #: The tokens so far whose piece does not depend on their neighbours.
        self.plain: dict[str, Piece] = {}

    def word(self, token: str) -> Word:
        if token not in self._words:
            word = self._words[token] = self._work_out(token)
            is_ordinary = word.side in (Side.WORD, Side.GREEK) and not word.piece.text.isupper()
            if (is_ordinary and token.lower() not in FALSE_FRIENDS) or token in ("a", "I"):
                self.plain[token] = word.piece
        return self._words[token]

    def _work_out(self, token: str) -> Word:
        if not (token[0].isalnum() or token[0] == "." or _UNSPACED.match(token)):
            side = Side.WORD if token[0] == "[" else Side.VERBATIM
            return Word(Piece(token, Kind.LITERAL, 0), side)
        if _UNSPACED.match(token) and token[0].isalpha():
            return Word(
                Piece(token, self._kind(token), len(token) if token.isalpha() else 1), Side.UNSPACED
            )
        if _NUMERAL.search(token):
            return Word(
                Piece(token, Kind.LITERAL), Side.WORD if token[0].isalpha() else Side.NUMBER
            )
        if _NAME_OF_A_THING.search(token):
            return Word(Piece(token, self._kind(token)), Side.WORD)
        text = token if token in _ACRONYMS else self._with_capitals(self._respell(token))
        capital = capitalise(text, self.language)
        piece = shared_piece(text, self._kind(text), len(_RUN.findall(text)), " ", False, capital)
        if len(token) == 1:
            return Word(piece, Side.LETTER)
        return Word(piece, Side.GREEK if _GREEK.match(token) else Side.WORD)

    def _kind(self, word: str) -> Kind:
        if any(
            is_negation(form, self.language) for form in {word, _STRETCH.sub(r"\1", word.lower())}
        ):
            return Kind.NEGATION
        is_number = _NUMERAL.search(word) or NUMBER_WORDS.intersection(word.lower().split("-"))
        return Kind.LITERAL if is_number else Kind.WORD

    def _respell(self, token: str) -> str:
        word = self._unstretched(lower(token, self.language))
        if self.language == "en" and len(word) > 1:
            if _LAUGH.fullmatch(word):
                return "haha"
            word = SPELLINGS.get(word, word)
        return token if word == lower(token, self.language) else word

    def _unstretched(self, word: str) -> str:
        """The common word that "sooo" or "goood" stretches, if there is one."""
        # German compounds have three of a letter, and "www" and "iii" are no stretched words.
        if not _STRETCH.search(word) or self.language == "de" or len(set(word)) == 1:
            return word
        double, single = _STRETCH.sub(r"\1\1", word), _STRETCH.sub(r"\1", word)
        uses = {form: per_million(form, self.language) for form in (double, single)}
        # "Tooo" is "too", although "to" is commoner.
        best = double if uses[double] >= min(uses[single], 30) else single
        return best if uses[best] else word

    def _with_capitals(self, word: str) -> str:
        parts = _PART.split(word)
        for place in range(0, len(parts), 2):
            is_ending = (
                place and parts[place - 1] == "'" and parts[place].lower() in _ENGLISH_ENDINGS
            )
            if is_ending or (
                len(parts[place]) == 1
                and parts[place + 1 : place + 2] == ["'"]
                and self.language == "fr"
            ):
                parts[place] = parts[place].lower()
            else:
                parts[place] = usual_form(parts[place], self._usual, self.language)
        text = "".join(parts)
        # The corpus counts "Don't" as "Don", which may be a name there.
        return text.lower() if text.lower().endswith("n't") else text
