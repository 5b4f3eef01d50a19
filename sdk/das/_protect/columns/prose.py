"""Tells a column of people's own writing from one of categories, however wordy."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

import regex

from das._protect.columns.column import Column

# Scripts without spaces have about two characters to a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"(?:(?={_UNSPACED})\X){{1,2}}|(?:(?!{_UNSPACED})\S)+")
_LETTER = regex.compile(r"\p{L}")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\W{0,3}$")

_PHRASE_WORDS = 3
_SENTENCE_WORDS = 6
# No answer on a form is longer, so this is prose even where many rows share it.
_PARAGRAPH_WORDS = 50
_MANY_PHRASES = 20


def rows_with_prose(column: Column) -> int:
    """Count the rows that hold prose.

    A choice from a list, such as "Neither agree nor disagree", is used by several authors. Prose is
    what one author alone wrote, or a copy of the text.
    """
    users: dict[str, set[Hashable]] = defaultdict(set)
    for strings, author in zip(column.strings, column.authors, strict=True):
        for string in strings:
            users[string].add(author)
    words = {string: _count_words(string) for string in users}
    phrases = {s for s in users if words[s] >= _PHRASE_WORDS and len(users[s]) == 1}
    prose = {s for s in phrases if words[s] >= _SENTENCE_WORDS or _SENTENCE_END.search(s)}
    prose |= {string for string in users if words[string] >= _PARAGRAPH_WORDS}
    filled = sum(map(bool, column.strings))
    if len(phrases) >= max(_MANY_PHRASES, filled / 4):
        prose |= phrases
    return sum(not prose.isdisjoint(strings) for strings in column.strings) or _copies(column)


def _copies(column: Column) -> int:
    """Count the rows that repeat their text or a phrase of it, if most do. A few may by chance."""
    copies = 0
    for strings, document in zip(column.strings, column.documents, strict=True):
        cell = " ".join(" ".join(strings).casefold().split())
        # Most cells are a word or a number, and need no look at a long text.
        if len(cell) < len(document.text) / 2 and _count_words(cell) < _PHRASE_WORDS:
            continue
        text = " ".join(document.text.casefold().split())
        copies += cell in text and (cell == text or _count_words(cell) >= _PHRASE_WORDS)
    return copies if 2 * copies > sum(map(bool, column.strings)) else 0


@lru_cache(maxsize=4096)
def _count_words(string: str) -> int:
    return sum(bool(_LETTER.search(word)) for word in _WORD.findall(string))
