"""Finds the ways of typing that a draft shares with earlier texts, and that most writers lack."""

import re
from collections.abc import Sequence
from itertools import islice

from das._check.rare_words import Shared
from das_linking import Habit, Span
from das_linking.explaining.passages import words_of
from das_linking.explaining.quirks import QUIRKS

# A long text has every mark somewhere, so a habit must show once in so many words.
_ONCE_IN_WORDS = 500
# The share of the earlier texts that makes a habit the writer's, and that makes its lack a surprise.
_OWN = 1 / 3
_CONSTANT = 0.7
_DIFFERENCE_POINTS = -2.0
_MOST_SPANS = 200

_SPACED_MARK = "a space before a punctuation mark"
_COMMON = {
    name: QUIRKS[name].pattern
    for name in (
        "a small letter after a full stop",
        "two spaces after a sentence",
        "no space after a full stop",
        "dots that trail off",
        "several marks in a row",
        "semicolons",
        "curly apostrophes",
        "words joined by a slash",
        "exclamation marks",
    )
}
_UNCOMMON = {
    **{
        name: QUIRKS[name].pattern
        for name in (_SPACED_MARK, "no space after a comma", "words between asterisks")
    },
    "“&” between words": r" (&) ",
    "faces made of marks": r"(?<!\w)[:;=]-?[)(DP](?!\w)",
    "“?” and “!” together": r"\?!|!\?",
    "two dots": r"(?<!\.)\.\.(?!\.)",
    "four dots or more": r"\.{4,}",
    "dots with spaces between them": r"\. \. \.",
    "two hyphens as a dash": r"\w(--)\w",
    "two hyphens between spaces": r" (--) ",
    "a hyphen between spaces": r"\w (-) \w",
    "spaces inside brackets": r"\( \w|\w \)",
    "no space before a bracket": r"[a-z](\()(?![a-z]{1,2}\))\w",
    "tildes": r"~",
    "two commas in a row": r",,",
}
# What is a quirk in one language is correct in another.
_UNCOMMON_IN = {
    "en": {
        "“i” in lower case": r"(?<!\S)i(?=[ '\u2019]\w)",
        "no apostrophe, as in “dont”": r"(?i)\b(?:dont|didnt|doesnt|cant|im|ive|thats|isnt|wasnt)\b",
        "“w/” for “with”": r"\bw/",
        "a hyphen with a space after it alone": r"\w(-) (?!and|or)\w",
    },
    "fr": {_SPACED_MARK: r"\w( [,.])(?![\w.)(-])"},
}


def shared_typing(draft: str, mine: Sequence[str], language: str) -> Shared:
    """Give points for each habit that both sides have, and take some for each that only one has."""
    uncommon = _UNCOMMON | _UNCOMMON_IN.get(language, {})
    words = {text: len(words_of(text)) for text in (draft, *mine)}
    habits = []
    points = 0.0
    for name, source in (_COMMON | uncommon).items():
        pattern = re.compile(source)
        having = {text for text, size in words.items() if _has(text, size, pattern)}
        own = [text for text in mine if text in having]
        if draft in having and len(own) >= _OWN * len(mine):
            spans = _spans(draft, pattern)
            here, there = _example(draft, pattern), _example(own[0], pattern)
            habits.append(Habit("pattern", here, there, 1.0 + (name in uncommon), spans, name))
        elif not own if draft in having else len(own) > _CONSTANT * len(mine):
            points += _DIFFERENCE_POINTS
    return Shared(habits, points + sum(habit.weight for habit in habits))


def _has(text: str, words: int, pattern: re.Pattern[str]) -> bool:
    return len(pattern.findall(text)) * _ONCE_IN_WORDS >= max(words, 1)


def _spans(text: str, pattern: re.Pattern[str]) -> list[Span]:
    matches = islice(pattern.finditer(text), _MOST_SPANS)
    return [Span(*match.span(match.lastindex or 0)) for match in matches]


def _example(text: str, pattern: re.Pattern[str]) -> str:
    first = _spans(text, pattern)[0]
    return text[first.start : first.end]
