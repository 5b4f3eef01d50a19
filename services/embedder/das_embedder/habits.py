"""Turns features that two texts share into habits that a reader can recognise."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from das import Habit, Span
from das_embedder.style import find_features
from das_serving.features import SLOT_BITS, View
from das_serving.messages import Contribution

_PLAIN_WORDS = re.compile(r" ?[^\W\d_]+( [^\W\d_]+)* ?")
_SHAPES = (View.SHORT_SHAPES, View.LONG_SHAPES)
# What a shared pattern often comes down to. The group is the part that a writer would change.
_QUIRKS = {
    "a small letter after a full stop": re.compile(r"\w[.!?] +([a-z])"),
    "two spaces after a sentence": re.compile(r"[.!?](  )\S"),
    "a space before a punctuation mark": re.compile(r"\w( [,.;:!?])(?!\w)"),
    "no space after a comma": re.compile(r"[^\W\d](,)[^\W\d]"),
    "words in capitals": re.compile(r"\b([A-Z]{3,})\b"),
}
_MAX_SPANS = 200
_MAX_EXAMPLE_CHARACTERS = 60


def find_habits(
    target: str, candidate: str, contributions: Sequence[Contribution], limit: int
) -> list[Habit]:
    """Name the strongest habits. The pieces of a shared word count towards that word."""
    features = [contribution.feature for contribution in contributions]
    in_target, in_candidate = _spans(target, features), _spans(candidate, features)
    habits: list[Habit] = []
    # Whole tokens claim their characters first, since "vely" says less than "lovely".
    for part in sorted(
        contributions, key=lambda part: part.feature >> SLOT_BITS > View.TOKEN_PAIRS
    ):
        view, spans = View(part.feature >> SLOT_BITS), in_target[part.feature]
        if not spans or not in_candidate[part.feature]:
            continue
        here, there = _example(target, spans[0]), _example(candidate, in_candidate[part.feature][0])
        if view not in _SHAPES and here.split() != there.split():
            continue  # Two different features that share a hash slot.
        if view in _SHAPES and _PLAIN_WORDS.fullmatch(here) and here == here.lower():
            continue  # Plain words in a row are nothing that a reader would call a habit.
        found = Habit(_kind(view, here, spans[0]), here, there, part.weight, spans)
        found = _as_quirk(found, target) if view in _SHAPES else found
        owner = next((i for i, habit in enumerate(habits) if _covers(habit, found)), None)
        if owner is None:
            habits.append(found)
        else:
            habits[owner] = replace(habits[owner], weight=habits[owner].weight + part.weight)
    return sorted(habits, key=lambda habit: -habit.weight)[:limit]


def _spans(text: str, features: Sequence[int]) -> dict[int, list[Span]]:
    spans: dict[int, list[Span]] = defaultdict(list)
    for view in find_features(text):
        found = np.isin(view.features, features)
        columns = (view.features[found], view.starts[found], view.ends[found])
        for feature, start, end in zip(*(column.tolist() for column in columns), strict=True):
            if len(spans[feature]) < _MAX_SPANS:
                spans[feature].append(Span(start, end))
    return spans


def _example(text: str, span: Span) -> str:
    return text[span.start : min(span.end, span.start + _MAX_EXAMPLE_CHARACTERS)]


def _as_quirk(pattern: Habit, target: str) -> Habit:
    for description, quirk in _QUIRKS.items():
        if quirk.search(pattern.in_target) and quirk.search(pattern.in_candidate):
            spans = [Span(*found.span(1)) for found in islice(quirk.finditer(target), _MAX_SPANS)]
            if spans:
                shown = _example(target, spans[0])
                return Habit("pattern", shown, shown, pattern.weight, spans, description)
    return pattern


def _covers(habit: Habit, found: Habit) -> bool:
    """Whether most of `found` overlaps the habit, and so is the same thing seen another way."""
    kind, spans = found.kind, found.spans
    if habit.description or found.description:
        return habit.description == found.description
    if (kind == "pattern") != (habit.kind == "pattern") and habit.kind in ("word", "phrase"):
        return False  # A pattern is about the marks between words, whichever words they are.
    overlapping = sum(
        any(span.start < other.end and other.start < span.end for other in habit.spans)
        for span in spans
    )
    return 2 * overlapping > len(spans)


def _kind(view: View, example: str, span: Span) -> str:
    if view == View.EDGES:
        return "ending" if span.start else "opening"
    if example.isspace():
        return "spacing"
    if not any(character.isalnum() for character in example):
        return "punctuation"
    return {
        View.RARE_TOKENS: "word",
        View.COMMON_TOKENS: "word",
        View.TOKEN_PAIRS: "phrase",
        View.CHARACTERS: "letters",
    }.get(view, "pattern")
