"""Finds the words that a draft shares with earlier texts, and that a language seldom uses."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import regex
from wordfreq.preprocess import preprocess_text

from das._editing.languages import common_words
from das._editing.tokens import UNSPACED
from das_linking import Habit, Span

# A word is rare below ten uses in a million, and very rare at one in twenty million.
_RARE = 1e-5
_VERY_RARE = 5e-8
# A saying is made of words that each have fifty uses in a million or more.
_EVERYDAY = 5e-5
# How often a writer takes a rare word from their own stock, beyond what the language's list predicts.
_REUSE = 0.2
# Strangers who write on one subject share its words, so those that are merely rare can give no more.
_MOST_FROM_A_SUBJECT = 6.0
# Their lists were cut into words by libraries that DAS lacks, so only the commoner words can be trusted.
_ROUGHLY_CUT = ("zh", "ja", "ko")
_LONGEST_UNSPACED = 6

_LETTERS = rf"[\p{{L}}\p{{M}}--[{UNSPACED}]]++"
_WORD = regex.compile(rf"([{UNSPACED}]++)|{_LETTERS}(?:['\u2019]{_LETTERS})*+", regex.VERSION1)
_PART = regex.compile(r"[^'\u2019]+")


@dataclass(frozen=True)
class Shared:
    """What a draft has in common with earlier texts, and the points that it earns in all."""

    habits: Sequence[Habit] = ()
    points: float = 0.0


class WordList:
    """How often a language uses each word. It is empty for a language without figures."""

    def __init__(self, language: str) -> None:
        self._language = language
        size = "small" if language in _ROUGHLY_CUT else "best"
        self._listed = common_words(language, size)
        # A word that a short list lacks may be just below its end.
        self._floor = max(_lowest(language, size), _VERY_RARE)

    def __bool__(self) -> bool:
        return bool(self._listed)

    def is_everyday(self, text: str) -> bool:
        """Say whether a text has only words that everyone uses."""
        return bool(self) and all(self._frequency(w) >= _EVERYDAY for w, _ in self._words(text))

    def shared(self, draft: str, mine: Sequence[str]) -> Shared:
        """Weigh each rare word of the draft by whether `mine` have it, against a stranger's odds."""
        if not self:
            return Shared()
        earlier = [word for text in mine for word, _ in self._words(text)]
        known = set(earlier)
        places = defaultdict(list)
        for word, span in self._words(draft):
            if self._frequency(word) < _RARE:
                places[word].append(span)

        habits = []
        rare = very_rare = 0.0
        for word, spans in places.items():
            frequency = self._frequency(word)
            points = math.log(1 - _REUSE)
            if word in known:
                by_chance = -math.expm1(-len(earlier) * frequency)
                points = math.log(1 - _REUSE + _REUSE / by_chance)
                written = draft[spans[0].start : spans[0].end]
                habits.append(Habit("word", written, word, points, spans))
            if frequency <= _VERY_RARE:
                very_rare += points
            else:
                rare += points
        return Shared(habits, min(rare, _MOST_FROM_A_SUBJECT) + very_rare)

    def _frequency(self, word: str) -> float:
        return max(self._listed.get(word, 0.0), self._floor)

    def _words(self, text: str) -> Iterator[tuple[str, Span]]:
        """Give each word as the list spells it, with its place."""
        for match in _WORD.finditer(text):
            if match[1]:
                yield from self._unspaced_words(text, *match.span())
            elif (word := self._spelt(match[0])) in self._listed or "'" not in word:
                yield word, Span(*match.span())
            else:
                # The lists have "l" and "homme", and no rare word "l'homme".
                for part in _PART.finditer(text, *match.span()):
                    yield self._spelt(part[0]), Span(*part.span())

    def _unspaced_words(self, text: str, start: int, end: int) -> Iterator[tuple[str, Span]]:
        """Take the longest listed word at each place. A lone character is no word to go by."""
        while start < end:
            stops = range(min(start + _LONGEST_UNSPACED, end), start + 1, -1)
            stop = next((one for one in stops if text[start:one] in self._listed), start + 1)
            if stop > start + 1:
                yield text[start:stop], Span(start, stop)
            start = stop

    def _spelt(self, word: str) -> str:
        if word.isascii() and word.islower():
            return word
        plain = unicodedata.normalize("NFKC", word).replace("\u2019", "'")
        return preprocess_text(plain, self._language)  # type: ignore[arg-type]


@cache
def _lowest(language: str, size: str) -> float:
    return min(common_words(language, size).values(), default=1.0)
