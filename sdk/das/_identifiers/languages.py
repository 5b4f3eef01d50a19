"""Choose the lexicon that each text is read with."""

from collections import Counter
from collections.abc import Sequence

import regex

from das._identifiers.lexicon import Lexicon, lexicon

# Capitalised words and addresses are left out: they are what scrubbing changes.
_LOWER_CASE_WORD = regex.compile(r"(?<!\S)\p{Ll}{2,30}+(?=[,.!?;:]?(?!\S))")
_SAMPLE_CHARACTERS = 400
_MIN_WORDS = 3
_COMMON = 4.0
_GERMAN = frozenset(["ist", "und", "nicht", "sehr", "zu", "für", "mit", "waren", "keine", "mehr"])
_STRAY = 0.01
_SCRIPTS = {"ru": regex.compile(r"\p{Cyrillic}"), "el": regex.compile(r"\p{Greek}{3}")}


def lexicons(texts: Sequence[str]) -> list[Lexicon]:
    """Give a lexicon for each text. One that is too short to tell takes the corpus's language."""
    languages = [_language(text[:_SAMPLE_CHARACTERS]) for text in texts]
    counts = Counter(language for language in languages if language)
    usual = max(sorted(counts), key=counts.__getitem__, default=None)
    # Answers that are each too short to tell may be enough together.
    usual = usual or _language(" ".join(sorted(texts))[: 10 * _SAMPLE_CHARACTERS]) or "en"
    # A dictionary takes seconds to load, which a few stray texts are not worth.
    stray = {code for code, count in counts.items() if count < _STRAY * len(texts)} - {
        "en",
        "de",
        usual,
    }
    return [
        lexicon(code, brief=True) if code and code in stray else lexicon(code or usual)
        for code in languages
    ]


def _language(sample: str) -> str | None:
    words = _LOWER_CASE_WORD.findall(sample)
    if len(words) < _MIN_WORDS:
        if not _GERMAN.isdisjoint(
            words
        ):  # Its nouns have capitals, so few words are left to go by.
            return "de"
        return next((code for code, script in _SCRIPTS.items() if script.search(sample)), None)
    english = _share_common(words, "en")
    if english >= 0.75:
        return "en"
    import py3langid

    guess = str(py3langid.classify(" ".join(words))[0])
    # Slang draws wild guesses, so the guess must explain the words better than English does.
    if _share_common(words, guess) > english + 0.1:
        return guess
    # With no list to check it by, a guess needs a fair number of words behind it.
    return guess if english < 0.3 and len(words) >= 8 else None


def _share_common(words: list[str], language: str) -> float:
    frequency = lexicon(language, brief=True).frequency
    return sum(frequency(word) >= _COMMON for word in words) / len(words)
