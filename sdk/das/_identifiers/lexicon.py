"""What a word is, as far as dictionaries, word frequencies and lists of names can tell."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property, partial

from das._identifiers.gazetteer import folded, gazetteer
from das._identifiers.vocabulary import (
    CALENDAR,
    EVERYDAY_NAMES,
    FUNCTION_WORDS,
    LINKING_WORDS,
    NO_PERSON,
    words,
)

# Frequencies are on the Zipf scale, where 3 is once in a million words and 6 once in a thousand.
_WELL_KNOWN = 3.7
_EVERYDAY = 5.3
_OBSCURE = 2.6
# "Hope" is a word because "hoping" is nearly as common. "Anna" is not, though it is a coin.
_INFLECTION_GAP = 1.25
_CAPITALISED_NOUNS = ("de", "lb")
_GERMAN_NOUN = re.compile(r"...(?:ung|heit|keit|schaft|tion|tät|ismus|nis)(?:en|se)?$")
_PROPER_ADJECTIVE = re.compile(r"...(?:ian|ians|ese|ish|ism|ist|ists|ic|ean|ans)$")
_DERIVED = re.compile(r"....(?:i[sz]ers?|ations?|ability|[ac]tive|ology|agement|[rtd]ising|izing)$")
_ELISION = re.compile(r"(?:[cdjlmnst]|\w{0,5}qu|[a-z]{0,3}ll|un)'")
_DRAWN_OUT = re.compile(r"(.)\1\1|^[abmw]{0,3}(?:h[aeio]){2,}h?$")
_FREQUENCY_CODES = {"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh", "tl": "fil"}
_DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
_PREFIXES = words("n k tri bi uni multi semi anti neo ultra meta")
_MAX_REMEMBERED = 500_000


class Sort(Enum):
    """How a word stands to people's names."""

    WORD = auto()  # table
    WORD_OR_NAME = auto()  # Mark, Stone
    NAME = auto()  # Odile, Patel
    RARE = auto()  # Ferrow: in no list, and in no dictionary as a word
    PLACE_OR_NAME = auto()  # Victoria
    THING = auto()  # Microsoft, Paris, Monday


@dataclass(frozen=True)
class Entry:
    """What is known of one word."""

    sort: Sort
    frequency: float
    given: bool
    #: It is among the names that are common where English is spoken.
    familiar: bool
    #: A dictionary has it in lower case, if only in a rare sense.
    has_meaning: bool

    @property
    def ordinary(self) -> bool:
        return self.sort in (Sort.WORD, Sort.WORD_OR_NAME)

    @property
    def namelike(self) -> bool:
        return self.sort in (Sort.NAME, Sort.RARE)


class Lexicon:
    """The words of one language. Common English words count as words of every language."""

    def __init__(self, language: str, brief: bool) -> None:
        self.language = language
        self._brief = brief
        self.capitalises_nouns = language in _CAPITALISED_NOUNS
        self._entries: dict[str, Entry] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Travel to another process by name. It loads the lists for itself."""
        return partial(lexicon, brief=True) if self._brief else lexicon, (self.language,)

    def __getitem__(self, word: str) -> Entry:
        """Look a word up, in any case."""
        if word not in self._entries:
            if len(self._entries) > _MAX_REMEMBERED:
                self._entries.clear()
            # The small form of a Turkish I has no dot.
            small = word.replace("I", "\u0131") if self.language in ("tr", "az") else word
            self._entries[word] = self._entry(small.replace("İ", "i").lower())
        return self._entries[word]

    def frequency(self, word: str) -> float:
        """Give a lower-case word's frequency on the Zipf scale, or 0 for an unknown word."""
        return self._frequencies.get(word.casefold(), 0.0)

    def unheard_of(self, words: frozenset[str]) -> frozenset[str]:
        """Give the lower-case words that are too rare even for the long list of frequencies."""
        if self.language != "en":  # Other languages coin too many compounds and inflections.
            return frozenset()
        return words.difference(self._frequencies)

    def _entry(self, word: str) -> Entry:
        lists, key = gazetteer(), folded(word)
        given, familiar = key in lists.given, key in lists.familiar
        if self.language != "en" and (elided := _ELISION.match(word)):
            sort = Sort.RARE if self[word[elided.end() :]].namelike else Sort.WORD
        else:
            sort = self._sort_of_compound(word) if "-" in word else self._sort(word, key)
        has_meaning = self._dictionary.get(word, "").islower()
        return Entry(sort, self.frequency(word), given, familiar, has_meaning)

    def _sort(self, word: str, key: str) -> Sort:
        lists = gazetteer()
        listed = key in lists.given or key in lists.family
        if word in CALENDAR or word in NO_PERSON:
            return Sort.THING
        if word in EVERYDAY_NAMES:
            return Sort.WORD_OR_NAME
        if word in FUNCTION_WORDS or word in LINKING_WORDS or _DRAWN_OUT.search(word):
            return Sort.WORD
        if self._is_word(word, listed) and key not in lists.places:
            return Sort.WORD_OR_NAME if listed else Sort.WORD
        frequency = self.frequency(word)
        if key in lists.places:
            is_name = key in lists.given and (key in lists.familiar or frequency < _WELL_KNOWN)
            return Sort.PLACE_OR_NAME if is_name else self._sort_of_place(word, listed)
        if listed and (key in lists.familiar or len(word) > 2):
            return Sort.NAME
        adjective = frequency >= _OBSCURE and _PROPER_ADJECTIVE.search(word)
        return Sort.THING if frequency >= _WELL_KNOWN or adjective or len(word) < 3 else Sort.RARE

    def _sort_of_place(self, word: str, listed: bool) -> Sort:
        return Sort.WORD if self._is_word(word, listed) and self._inflects(word) else Sort.THING

    def _sort_of_compound(self, word: str) -> Sort:
        first, *rest = (self[part] for part in word.split("-"))
        if (first.namelike and word.partition("-")[0] not in _PREFIXES) or any(
            part.sort is Sort.NAME for part in rest
        ):
            return Sort.RARE
        return Sort.WORD

    def _is_word(self, word: str, listed: bool) -> bool:
        if self.language == "en":
            return self._is_english(word, listed)
        if self.capitalises_nouns and self._is_noun(word):
            return True
        in_dictionary = self._dictionary.get(word, "").islower()
        if in_dictionary and (not listed or self.frequency(word) >= _WELL_KNOWN):
            return folded(word) not in gazetteer().familiar or self.frequency(word) >= _EVERYDAY
        english = lexicon("en")[word]
        common_here = self.frequency(word) >= (_EVERYDAY if listed else _WELL_KNOWN)
        return common_here or (english.sort is Sort.WORD and english.frequency >= _WELL_KNOWN)

    def _is_english(self, word: str, listed: bool) -> bool:
        frequency = self.frequency(word)
        if "'" in word:
            return not listed and word.index("'") > 1
        if not self._dictionary.get(word, "").islower():
            return not listed and len(word) > 8 and bool(_DERIVED.search(word))
        if not listed:
            # The dictionary holds many short curiosities, which in a text are mostly surnames.
            return frequency >= _OBSCURE or len(word) > 7 or self._dictionary[word] != word
        if word in gazetteer().familiar:
            return frequency >= _EVERYDAY or self._inflects(word)
        return frequency >= 4.2 or (frequency >= 3 and self._inflects(word))

    def _inflects(self, word: str) -> bool:
        stem = word.removesuffix("e")
        forms = [word + "s", word + "ly", stem + "ed", stem + "ing", stem + "est"]
        forms += [word[:-1] + "ies", word[:-1] + "ily"] if word.endswith("y") else []
        known = [form for form in forms if self._dictionary.get(form, "").islower()]
        lemma = self._dictionary.get(word, word)
        is_inflected = lemma != word and self.frequency(lemma) >= self.frequency(word)
        floor = self.frequency(word) - _INFLECTION_GAP
        return is_inflected or any(self.frequency(form) >= floor for form in known)

    def _is_noun(self, word: str) -> bool:
        """Say whether a word is a German noun. That dictionary holds names too, under the same capital."""
        lists, key = gazetteer(), folded(word)
        if key in lists.given and (key in lists.familiar or self.frequency(word) < 4.6):
            return False
        if word.capitalize() in self._dictionary:
            return self.frequency(word) >= 3.2 or (len(word) > 7 and key not in lists.family)
        if key in lists.family or len(word) > 60:
            return False
        heads = (word[cut:] for cut in range(4, len(word) - 3))
        return bool(_GERMAN_NOUN.search(word)) or any(
            head != "mann" and self.frequency(head) >= 3.2 and head.capitalize() in self._dictionary
            for head in (heads if len(word) > 9 else ())
        )

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        import wordfreq

        code = _FREQUENCY_CODES.get(self.language, self.language)
        if code not in wordfreq.available_languages():
            return {}
        # The list has a band of words for each hundredth of a step down from 9.
        bands = wordfreq.get_frequency_list(code, "small" if self._brief else "best")[:750]
        return {word: 9 - index / 100 for index, band in enumerate(bands) for word in band}

    @cached_property
    def _dictionary(self) -> Mapping[str, str]:
        """Each word form with its lemma. Unlike a list of frequencies, it keeps capitals."""
        from simplemma.strategies.dictionaries import DefaultDictionaryFactory

        if self._brief:
            return {}
        code = _DICTIONARY_CODES.get(self.language, self.language)
        try:
            return DefaultDictionaryFactory().get_dictionary(code)
        except ValueError:  # There is none for this language, so frequencies must do.
            return {}


@cache
def lexicon(language: str, *, brief: bool = False) -> Lexicon:
    """Give the lexicon for an ISO 639-1 code. A brief one has only common words, and loads at once."""
    return Lexicon(language, brief)
