"""Finds the passages that a text shares with others, word for word. Case and punctuation are ignored."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from das_linking.habits import Span

#: Strangers seldom write so many words alike.
PASSAGE_WORDS = 8
_PASSAGE_CHARACTERS = 15
# A run of words in this many other texts is a form or a saying, and points to nobody.
_COMMON_TEXTS = 2

# Thai, kana and Chinese have no spaces, so a character is half a word there.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:['\u2019\u0300-\u036f]+[^\W_]*)*")

Run = tuple[str, ...]


def shared_passages(
    text: str, others: Sequence[str], background: Iterable[str] = ()
) -> list[list[Span]]:
    """For each of `others`, where `text` repeats it. What the background has too does not count."""
    found = list(_WORD.finditer(text))
    runs = list(_runs(text))
    wanted = {run for _, run in runs}
    shared = [wanted.intersection(run for _, run in _runs(other)) for other in others]
    common = _common(set().union(*shared), background)

    passages = []
    for own in shared:
        spans: list[Span] = []
        for first, run in runs if own else ():
            if run in own and run not in common:
                start = found[first].start()
                end = found[first + len(run) - 1].end()
                if spans and start <= spans[-1].end:
                    start = spans.pop().start
                spans.append(Span(start, end))
        passages.append(spans)
    return passages


def words_of(text: str) -> list[str]:
    """In lower case, and without their apostrophes."""
    return [_plain(word) for word in _WORD.findall(text)]


def _common(runs: set[Run], background: Iterable[str]) -> set[Run]:
    if not runs:
        return set()
    holders: Counter[Run] = Counter()
    for text in set(background):
        holders.update(runs.intersection(run for _, run in _runs(text)))
    return {run for run, texts in holders.items() if texts >= _COMMON_TEXTS}


def _runs(text: str) -> Iterator[tuple[int, Run]]:
    """Each run of words that is long enough, with the number of its first word."""
    words = words_of(text)
    for first in range(len(words) - PASSAGE_WORDS + 1):
        run = tuple(words[first : first + PASSAGE_WORDS])
        if sum(map(len, run)) < _PASSAGE_CHARACTERS:
            run = tuple(words[first : first + 2 * PASSAGE_WORDS])
        # A laugh or a row of figures is long, and says little.
        if len(set(run)) >= PASSAGE_WORDS - 2 and sum(map(len, run)) >= _PASSAGE_CHARACTERS:
            yield first, run


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "")
    return unicodedata.normalize("NFKC", word).casefold().replace("'", "").replace("\u2019", "")
