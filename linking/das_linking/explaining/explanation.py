"""Turns features that two texts share into habits that a reader can recognise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from das_linking.explaining.habits import Habit, Span
from das_linking.explaining.quirks import MARKS, QUIRKS, describe_letters
from das_linking.features.counts import Spans, find_spans
from das_linking.features.views import SLOT_BITS, STYLE_VIEWS
from das_linking.sparse import Mask, Positions, Row, SparseRows

#: How many of a pair's strongest features are read for habits, and how many habits are named.
EXPLAINED_FEATURES = 300
HABITS = 12

_VIEW_KINDS = [view.habit for view in STYLE_VIEWS.values()]
_WHOLE_TOKENS = ("word", "phrase")
_WORD_START = re.compile(r"\w{0,30}\Z")
_WORD_END = re.compile(r"\w{0,30}")
_MAX_SPANS = 200
_MAX_EXAMPLE_CHARACTERS = 60


@dataclass
class _Shared:
    """A feature that both texts show. Its weight grows by those that are the same thing again."""

    kind: str
    in_target: str
    in_candidate: str
    weight: float
    spans: Spans
    description: str = ""

    def to_habit(self) -> Habit:
        spans = list(map(Span, self.spans.starts.tolist(), self.spans.ends.tolist()))
        return Habit(
            self.kind, self.in_target, self.in_candidate, self.weight, spans, self.description
        )


def find_habits(
    target: str, candidates: Sequence[str], contributions: SparseRows, limit: int
) -> list[list[Habit]]:
    """Find each candidate's strongest habits in its row of `contributions`.

    The target is read once, however many candidates there are.
    """
    reader = _Target(target, find_spans(target, contributions.indices, _MAX_SPANS))
    habits = []
    for candidate, row in zip(candidates, contributions, strict=True):
        merged = _merge(reader.shared_with(candidate, row))
        strongest = sorted(merged, key=lambda shared: -shared.weight)
        plain = filter(None, map(reader.in_plain_words, strongest))
        habits.append([shared.to_habit() for shared in islice(plain, limit)])
    return habits


class _Target:
    def __init__(self, text: str, spans: dict[int, Spans]) -> None:
        self._text = text
        self._spans = spans
        self._quirk_spans: dict[str, Spans] = {}
        #: Each quirk's first place in the candidate that is being read.
        self._in_candidate: dict[str, re.Match[str] | None] = {}

    def shared_with(self, candidate: str, contributions: Row) -> list[_Shared]:
        """Whole tokens come first, to claim their characters: "vely" says less than "lovely"."""
        in_candidate = find_spans(candidate, contributions.indices, 1)
        self._in_candidate = {}
        pairs = zip(contributions.indices.tolist(), contributions.values.tolist(), strict=True)
        shared = []
        for feature, weight in sorted(pairs, key=lambda pair: _kind(pair[0]) not in _WHOLE_TOKENS):
            if feature not in self._spans or feature not in in_candidate:
                continue
            spans = self._spans[feature]
            here = _example(self._text, spans)
            there = _example(candidate, in_candidate[feature])
            found = _Shared(_habit_kind(feature, here, spans), here, there, weight, spans)
            if _kind(feature) == "pattern":
                shared += self._as_quirk(found, candidate, _quirk_of(here, there))
            # Otherwise they are two different features that share a hash slot.
            elif here.split() == there.split():
                shared += self._as_quirk(found, candidate, MARKS.get(here, "")) or [found]
        return shared

    def in_plain_words(self, shared: _Shared) -> _Shared | None:
        """None for what no writer could act on, such as one word's end and the next one's start."""
        if shared.kind == "letters":
            description = describe_letters(shared.in_target)
            if not description:
                return None
            spans = _whole_words(self._text, shared.spans)
            shown = _example(self._text, spans)
            return replace(shared, in_target=shown, spans=spans, description=description)
        # Only a piece of a word, or the full stop that everyone writes.
        if shared.kind in ("opening", "ending") and not self._ends_between_words(shared.spans):
            return None
        return None if shared.in_target.strip() == "." else shared

    def _ends_between_words(self, spans: Spans) -> bool:
        edges = (int(spans.starts[0]), int(spans.ends[0]))
        inner = (edge for edge in edges if 0 < edge < len(self._text))
        return not any(self._text[edge - 1 : edge + 1].isalnum() for edge in inner)

    def _as_quirk(self, found: _Shared, candidate: str, description: str) -> list[_Shared]:
        """Nothing, unless both texts have it."""
        if not description:
            return []
        spans = self._find_quirk(description)
        if description not in self._in_candidate:
            self._in_candidate[description] = QUIRKS[description].search(candidate)
        there = self._in_candidate[description]
        if not (len(spans.starts) and there):
            return []
        here = _example(self._text, spans)
        return [_Shared("pattern", here, there[0], found.weight, spans, description)]

    def _find_quirk(self, description: str) -> Spans:
        if description not in self._quirk_spans:
            matches = islice(QUIRKS[description].finditer(self._text), _MAX_SPANS)
            spans = [match.span(match.lastindex or 0) for match in matches]
            pairs = np.array(spans, np.intp).reshape(-1, 2)
            self._quirk_spans[description] = Spans(pairs[:, 0], pairs[:, 1])
        return self._quirk_spans[description]


def _quirk_of(here: str, there: str) -> str:
    both = (name for name, quirk in QUIRKS.items() if quirk.search(here) and quirk.search(there))
    return next(both, "")


def _whole_words(text: str, spans: Spans) -> Spans:
    """Trim the spaces at the edges of spans, and widen them to the words that they lie in."""
    starts = []
    ends = []
    for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True):
        start += text[start] == " "
        end -= text[end - 1] == " "
        before = _WORD_START.search(text, max(start - 30, 0), start)
        after = _WORD_END.match(text, end)
        starts.append(before.start() if before else start)
        ends.append(after.end() if after else end)
    return Spans(np.array(starts), np.array(ends))


def _merge(shared: Sequence[_Shared]) -> list[_Shared]:
    """Count each feature towards the first habit that is the same thing seen another way."""
    if not shared:
        return []
    same = _same_habit(shared)
    is_habit = np.zeros(len(shared), bool)
    for number, found in enumerate(shared):
        owners = np.flatnonzero(same[number] & is_habit)
        if len(owners):
            shared[owners[0]].weight += found.weight
        else:
            is_habit[number] = True
    return [shared[number] for number in np.flatnonzero(is_habit).tolist()]


def _same_habit(shared: Sequence[_Shared]) -> Mask:
    """Say at [i, j] whether feature i belongs to habit j: most of its spans overlap one of j's."""
    sizes = np.array([len(found.spans.starts) for found in shared])
    same: Mask = 2 * _overlap_counts([found.spans for found in shared], sizes) > sizes[:, None]
    # A pattern is about the marks between words, whichever words they are.
    kinds = np.array([found.kind for found in shared])
    same &= ~np.outer(kinds == "pattern", np.isin(kinds, _WHOLE_TOKENS))
    descriptions = np.array([found.description for found in shared])
    is_quirk = descriptions != ""
    np.copyto(same, descriptions[:, None] == descriptions, where=is_quirk[:, None] | is_quirk)
    return same


def _overlap_counts(all_spans: Sequence[Spans], sizes: Positions) -> np.ndarray:
    """Count at [i, j] how many of feature i's spans overlap one of feature j's."""
    starts = np.concatenate([spans.starts for spans in all_spans])
    order = np.argsort(starts, kind="stable")
    starts = starts[order]
    ends = np.concatenate([spans.ends for spans in all_spans])[order]
    owners = np.arange(len(all_spans)).repeat(sizes)[order]

    # A span overlaps itself, and the spans after it that start before its end.
    followers = starts.searchsorted(ends) - np.arange(len(starts))
    first = np.arange(len(starts)).repeat(followers)
    second = first + np.arange(len(first)) - (followers.cumsum() - followers).repeat(followers)
    spans = np.concatenate([first, second])
    features = owners[np.concatenate([second, first])]
    # With counts, `unique` sorts, which is several times faster here than its hash table.
    overlaps, _ = np.unique(spans * len(sizes) + features, return_counts=True)
    spans, features = np.divmod(overlaps, len(sizes))
    pairs = owners[spans] * len(sizes) + features
    return np.bincount(pairs, minlength=len(sizes) ** 2).reshape(len(sizes), -1)


def _kind(feature: int) -> str:
    return _VIEW_KINDS[feature >> SLOT_BITS]


def _habit_kind(feature: int, example: str, spans: Spans) -> str:
    if _kind(feature) == "edge":
        return "ending" if spans.starts[0] else "opening"
    if example.isspace():
        return "spacing"
    if not any(character.isalnum() for character in example):
        return "punctuation"
    return _kind(feature)


def _example(text: str, spans: Spans) -> str:
    start = spans.starts[0]
    return text[start : min(spans.ends[0], start + _MAX_EXAMPLE_CHARACTERS)]
