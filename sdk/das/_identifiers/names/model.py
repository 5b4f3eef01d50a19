"""Ask a trained tagger about the words that the rules leave in doubt."""

import re
from collections.abc import Sequence
from typing import Protocol

from das._identifiers.draft import MARKS, Draft, Stretch
from das._identifiers.names.capitalised import doubtful_words
from das._identifiers.names.runs import Token
from das._identifiers.names.uncapitalised import further_mentions
from das_linking import Span

# The tagger's time goes by the word, and a few words on each side are enough to judge by.
_BEFORE = re.compile(r"(?<!\S)(?:[^\s.!?]{1,20}+ ){0,3}[^\w\s]?$")
_AFTER = re.compile(r"[^\s.!?]{0,4}(?: [^\s.!?]{1,20}+){0,3}[.!?]?")
_READABLE = str.maketrans({**{mark: kind for kind, mark in MARKS.items()}, MARKS["name"]: "Alex"})
_MAX_CONTEXT = 60


class NameModel(Protocol):
    """A tagger of people's names, which is asked only where the rules are in doubt."""

    name: str

    def find_names(self, passages: Sequence[str]) -> list[list[Span]]:
        """Give the spans of people's names in each short passage."""


class SecondOpinion:
    """Puts doubtful words to a model, and never asks it the same thing twice."""

    def __init__(self, model: NameModel) -> None:
        self._model = model
        self._answers: dict[str, list[Span]] = {}

    def take_names(self, drafts: Sequence[Draft]) -> list[Draft]:
        """Take the doubtful words that the model calls names. Give the drafts that changed."""
        questions = [
            [(*_passage(draft.text, tokens), tokens) for tokens in doubtful_words(draft)]
            for draft in drafts
        ]
        passages = {passage for asked in questions for passage, _, _ in asked}
        # Sorted, so that the model's batches do not depend on the order of the rows.
        if new := sorted(passages - self._answers.keys()):
            self._answers.update(zip(new, self._model.find_names(new), strict=True))
        changed = []
        for draft, asked in zip(drafts, questions, strict=True):
            found: list[Stretch] = [
                (token.start, token.end)
                for passage, shift, tokens in asked
                for token in tokens
                if any(s.start <= token.start + shift < s.end for s in self._answers[passage])
            ]
            mentions = further_mentions(draft, [draft.text[start:end] for start, end in found])
            if found and draft.take("name", [*found, *mentions]):
                changed.append(draft)
        return changed


def _passage(text: str, tokens: list[Token]) -> tuple[str, int]:
    """Give the words with their context, and what to add to a position in the text to find it there."""
    start, end = tokens[0].start, tokens[-1].end
    before = _BEFORE.search(text, max(0, start - _MAX_CONTEXT), start)
    after = _AFTER.match(text, end)
    lead = before[0].translate(_READABLE) if before else ""
    rest = after[0].translate(_READABLE) if after else ""
    return lead + text[start:end] + rest, len(lead) - start
