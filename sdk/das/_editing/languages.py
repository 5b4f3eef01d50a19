"""Tells which language a text is in, and how common a word is there."""

import re
import string
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

#: The language of a text that is too short or too mixed to tell.
UNKNOWN = ""

# Enough to tell a language, and it bounds the time that a long text takes.
_SAMPLE_CHARACTERS = 400
_SURE = 0.8
# The share of a short text's words that a language must know to be taken for its own.
_KNOWN_SHARE = 0.7

# No other language has many of these, so they spare most English texts the slower model.
_ENGLISH_WORDS = """
    the and that with this have you it not but they what would there their which were been from about
    just she his
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_TURKISH_LETTER = re.compile("[\u0130\u0131\u011e\u011f]")
_HAN = re.compile("[\u4e00-\u9fff]")
# Japanese and Korean have Chinese characters too, beside their own.
_BESIDE_HAN = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_MARKUP = re.compile(r"\[[a-z]{1,20}\]|&[a-z]{2,6};|<[^<>]{1,200}>|[\ufdd0\ufdd1]")
_PUNCTUATION = (
    string.punctuation + string.digits + "\u2026\u2013\u2014\u201c\u201d\u00ab\u00bb\u00bf\u00a1"
)
_WORDFREQ_NAMES = {"no": "nb", "nn": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh"}
# The model tells these apart, but one list of negations serves each group.
_SAME_AS = {"wuu": "zh", "yue": "zh", "pcm": "en"}


def identify(text: str, expected: Sequence[str] = ()) -> str:
    """The text's language. One that is too short to tell gets an `expected` one that knows its words."""
    if len(_ENGLISH.intersection(text[:_SAMPLE_CHARACTERS].lower().split())) >= 4:
        return "en"
    sample = _MARKUP.sub(" ", text[: 2 * _SAMPLE_CHARACTERS]).lower().replace("i\u0307", "i")
    words = [word for part in sample.split() if (word := part.strip(_PUNCTUATION))[:1].isalpha()]
    if 2 * len(_HAN.findall(sample)) > len(words) and not _BESIDE_HAN.search(sample):
        return "zh"
    if not words:
        return UNKNOWN
    language, is_sure = guess(" ".join(words))
    if is_sure and (len(words) > 5 or language in expected or not sample.isascii()):
        return language
    for candidate in [*expected, "en", language]:
        if known_share(words, candidate) >= _KNOWN_SHARE:
            return candidate
    return "tr" if _TURKISH_LETTER.search(text) else UNKNOWN


def guess(text: str) -> tuple[str, bool]:
    """The model's best guess at a language, and whether it is sure."""
    language, chance = _model().classify(text[:_SAMPLE_CHARACTERS].encode(errors="ignore"))
    return _SAME_AS.get(language, language), chance >= _SURE


def known_share(words: Sequence[str], language: str) -> float:
    """The share of the words that are common in a language."""
    known = common_words(language)
    return sum([word.casefold() in known for word in words]) / len(words)


def per_million(word: str, language: str) -> float:
    """How often a language uses a word. It is 0 for a rare word, and without figures for the language."""
    return common_words(language).get(word.casefold(), 0) * 1e6


@cache
def common_words(language: str, size: str = "small") -> Mapping[str, float]:
    """The frequency of each word that a language uses once in a million or more, if known.

    With the size "best", the list goes down to once in a hundred million where there are figures.
    """
    import wordfreq

    name = _WORDFREQ_NAMES.get(language, language)
    if name not in wordfreq.available_languages("small"):
        return {}
    frequencies: Mapping[str, float] = wordfreq.get_frequency_dict(name, size)
    return frequencies


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
