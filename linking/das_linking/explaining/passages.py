"""Finds the passages that a text shares with others, word for word. Case and punctuation are ignored."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from das_linking.explaining.habits import Span

#: Strangers seldom write so many words alike.
PASSAGE_WORDS = 8
_PASSAGE_CHARACTERS = 15
# A run of words in this many other texts is a saying, and points to nobody. A longer passage is
# rather a quotation or a signature, until so many have it that it is a form.
_SAYING_TEXTS = 2
_LONG_PASSAGE_WORDS = 12
_FORM_TEXTS = 5
_FORM_SHARE = 0.01

# Thai, kana and Chinese have no spaces, so characters are counted there.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:['\u2019\u0300-\u036f]+[^\W_]*)*")
_THAI = re.compile("[\u0e00-\u0e7f]")
_THAI_CHARACTERS = 40

Run = tuple[str, ...]


def shared_passages(
    text: str, others: Sequence[str], background: Sequence[str] = ()
) -> list[list[Span]]:
    """Find where `text` repeats each of `others`. What is common in the background does not count."""
    found = list(_WORD.finditer(text))
    runs = list(_runs(text))
    wanted = {run for _, run in runs}
    shared = [wanted.intersection(run for _, run in _runs(other)) for other in others]
    holders = _holders(set().union(*shared), background)
    form = max(_FORM_TEXTS, _FORM_SHARE * len(background))

    passages = []
    for own in shared:
        stretches = _joined(
            (first, run) for first, run in runs if run in own and holders[run] < form
        )
        passages.append(
            [
                Span(found[first].start(), found[end - 1].end())
                for first, end, parts in stretches
                if end - first >= _LONG_PASSAGE_WORDS
                or any(holders[run] < _SAYING_TEXTS for run in parts)
            ]
        )
    return passages


def words_of(text: str) -> list[str]:
    """Find a text's words, in lower case and without their apostrophes."""
    return [_plain(word) for word in _WORD.findall(text)]


def _joined(runs: Iterable[tuple[int, Run]]) -> list[tuple[int, int, list[Run]]]:
    """Join runs that overlap into stretches: the first word, the word after the last, and the runs."""
    stretches: list[tuple[int, int, list[Run]]] = []
    for first, run in runs:
        start = first
        end = first + len(run)
        parts: list[Run] = []
        if stretches and first < stretches[-1][1]:
            start, earlier_end, parts = stretches.pop()
            end = max(end, earlier_end)
        parts.append(run)
        stretches.append((start, end, parts))
    return stretches


def _holders(runs: set[Run], background: Iterable[str]) -> Counter[Run]:
    holders: Counter[Run] = Counter()
    for text in set(background) if runs else ():
        holders.update(runs.intersection(run for _, run in _runs(text)))
    return holders


def _runs(text: str) -> Iterator[tuple[int, Run]]:
    """Find each run of words that is long enough, with the number of its first word."""
    words = words_of(text)
    for first in range(len(words) - PASSAGE_WORDS + 1):
        run = tuple(words[first : first + PASSAGE_WORDS])
        if sum(map(len, run)) < _PASSAGE_CHARACTERS:
            characters = _THAI_CHARACTERS if _THAI.match(run[0]) else 2 * PASSAGE_WORDS
            run = tuple(words[first : first + characters])
            if len(run) < characters:
                continue
        # A laugh or a row of figures is long, and says little.
        if len(set(run)) >= PASSAGE_WORDS - 2 and sum(map(len, run)) >= _PASSAGE_CHARACTERS:
            yield first, run


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "")
    return unicodedata.normalize("NFKC", word).casefold().replace("'", "").replace("\u2019", "")
