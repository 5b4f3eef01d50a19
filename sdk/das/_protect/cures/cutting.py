"""Cuts a draft into passages: short runs of whole sentences from one column."""

from dataclasses import dataclass, field
from itertools import pairwise

from das._editing.drafts import Draft
from das._editing.pieces import Kind, Piece, Pieces, count_words, render
from das._editing.sentences import split_sentences

# A last run under this share of the usual size joins the one before: alone, it would say little.
_SHORTEST = 1 / 3


@dataclass(frozen=True)
class Passage:
    """A run of sentences, and the column that it is from."""

    column: int
    text: str = field(repr=False)
    #: What an adversary reads who deletes the masks.
    unmasked: str = field(repr=False)
    words: int
    masked: int


def cut(draft: Draft, words: int, *, edited: bool = True) -> list[Passage]:
    """Cut a draft as it stands, or without its edits, into passages of up to `words` words.

    A longer sentence stays whole, and a very short one joins its neighbour.
    """
    pieces = draft.pieces if edited else draft.original
    borders = [place for place, piece in enumerate(pieces) if piece.kind is Kind.COLUMN]
    passages = []
    for column, (start, end) in enumerate(pairwise([-1, *borders, len(pieces)])):
        for run in _runs(pieces[start + 1 : end], words):
            masked = count_words([piece for piece in run if piece.kind is Kind.MASKED])
            text = render(run).text
            unmasked = render(run, masks=False).text if masked else text
            if text:
                passages.append(Passage(column, text, unmasked or text, count_words(run), masked))
    return passages


def _runs(pieces: Pieces, words: int) -> list[list[Piece]]:
    """Join each sentence to the run before it, where the two have at most `words` words."""
    runs: list[list[Piece]] = []
    length = 0
    for sentence in split_sentences(pieces):
        size = count_words(sentence)
        if runs and (length + size <= words or length < _SHORTEST * words):
            runs[-1] += sentence
            length += size
        else:
            runs.append(list(sentence))
            length = size
    if len(runs) > 1 and length < _SHORTEST * words:
        last = runs.pop()
        runs[-1] += last
    return runs
