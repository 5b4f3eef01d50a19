"""A text while it is being protected, and the two ways of changing one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Protocol

import numpy as np

from das._editing.conventions import Conventions
from das._editing.evening import to_pieces
from das._editing.pieces import Kind, Piece, Pieces, Rendered, count_words, render
from das.errors import InvalidInput
from das.plugins import Rewriter, rewrite
from das_linking.sparse import Floats

# A run of words without a full stop goes to a rewriter in parts of this size.
_MAX_SENTENCE_PIECES = 40
# A call can be slow or paid for, so a text whose paraphrases fail waits for the next round.
_TRIES_IN_A_ROUND = 3


@dataclass
class Draft:
    """A text as it stands now, beside what it was once evened out."""

    #: What an error calls it.
    row: str
    original: Pieces
    pieces: Pieces
    conventions: Conventions
    #: False where DAS has no list of negations for its language.
    maskable: bool = True
    #: How many words have been masked or rewritten.
    lost: int = 0
    #: The sentences that a rewriter has been given, or has written.
    tried: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, row: str, texts: Sequence[str], conventions: Conventions) -> "Draft":
        pieces: list[Piece] = []
        for text in texts:
            pieces += [*to_pieces(text, conventions), Piece("\n\n", Kind.COLUMN, 0)]
        pieces = pieces[:-1]
        return cls(row, pieces, pieces, conventions)

    def __post_init__(self) -> None:
        self.words = count_words(self.original)

    def fresh(self) -> "Draft":
        return Draft(self.row, self.original, self.original, self.conventions, self.maskable)

    def most_lost(self, share: float) -> int:
        # The addition keeps 15% of 20 words from rounding down to two.
        return int(share * self.words + 1e-9)

    @property
    def evened(self) -> str:
        """The text before any edit."""
        return render(self.original).text

    @property
    def texts(self) -> list[str]:
        """Each column as it stands now."""
        return [column.strip() for column in self.text.split("\n\n")]

    @property
    def text(self) -> str:
        return render(self.pieces).text

    @property
    def unmasked(self) -> Rendered:
        """What an adversary reads who deletes the masks."""
        return render(self.pieces, masks=False)


class Editor(Protocol):
    """Changes the most telling parts of a draft."""

    def edit(self, draft: Draft, telling: Floats, goal: int, most: int) -> None:
        """Go on until `goal` words are lost, and never beyond `most`. `telling` is by piece."""


class Masker:
    """Puts masks in place of words."""

    def edit(self, draft: Draft, telling: Floats, goal: int, most: int) -> None:
        pieces = list(draft.pieces)
        costs = np.array([max(piece.words, 1) for piece in pieces])
        for place in np.argsort(-telling / costs, kind="stable").tolist():
            if draft.lost >= goal or telling[place] <= 0:
                break
            piece = pieces[place]
            if piece.kind is Kind.WORD and piece.words and draft.lost + piece.words <= most:
                pieces[place] = replace(piece, kind=Kind.MASKED)
                draft.lost += piece.words
        draft.pieces = pieces


class Paraphraser:
    """Has a user's function rewrite sentences, and keeps what passes the same limits as a mask."""

    def __init__(self, function: Rewriter, name: str) -> None:
        self._function = function
        self.name = name
        self._known: dict[str, list[Piece]] = {}
        #: The sentences whose paraphrase altered a number, a negation or markup, or ran on.
        self.unfaithful: set[str] = set()
        #: Those whose paraphrase would have taken their text past its limit.
        self.too_different: set[str] = set()

    @property
    def calls(self) -> int:
        return len(self._known)

    def edit(self, draft: Draft, telling: Floats, goal: int, most: int) -> None:
        bounds = list(_sentence_bounds(draft.pieces))
        sentences = [draft.pieces[start:end] for start, end in bounds]
        strengths = [float(telling[start:end].clip(0).mean()) for start, end in bounds]
        tries = 0
        for number in np.argsort(-np.array(strengths), kind="stable").tolist():
            if draft.lost >= goal or tries == _TRIES_IN_A_ROUND:
                break
            old = sentences[number]
            text = render(old).text
            if text in draft.tried or strengths[number] <= 0:
                continue
            tries += 1
            draft.tried.add(text)
            new = self._paraphrase(old, text, draft.row)
            if not _is_faithful(old, new):
                self.unfaithful.add(text)
                continue
            lost = draft.lost + _words_changed(old, new)
            if lost > most:
                self.too_different.add(text)
                continue
            sentences[number] = new
            draft.pieces = [piece for sentence in sentences for piece in sentence]
            draft.lost = lost
            draft.tried.add(render(new).text)

    def _paraphrase(self, sentence: Pieces, text: str, row: str) -> list[Piece]:
        if text not in self._known:
            pieces = to_pieces(rewrite(self._function, self.name, text, row))
            if not pieces:
                raise InvalidInput(f"{self.name} returned no words for a sentence of {row!r}.")
            self._known[text] = pieces
        pieces = self._known[text]
        # A part of a long sentence gets no full stop of its own.
        return pieces if sentence[-1].kind is Kind.STOP else pieces[:-1]


def _sentence_bounds(pieces: Pieces) -> Iterator[tuple[int, int]]:
    start = 0
    for end, piece in enumerate(pieces, start=1):
        stop_follows = end < len(pieces) and pieces[end].kind is Kind.STOP
        is_full = end - start >= _MAX_SENTENCE_PIECES and not stop_follows
        if piece.kind is Kind.STOP or is_full or end == len(pieces):
            yield start, end
            start = end


def _is_faithful(old: Pieces, new: Pieces) -> bool:
    """It can only count. Whether the meaning stayed is for a reader to say."""

    def fixed(pieces: Pieces) -> tuple[list[str], int]:
        literals = [piece.text for piece in pieces if piece.kind is Kind.LITERAL]
        return literals, sum(piece.kind is Kind.NEGATION for piece in pieces)

    return fixed(old) == fixed(new) and len(new) <= 2 * len(old) + 3


def _words_changed(old: Pieces, new: Pieces) -> int:
    """A word that is added or moved changes the meaning as much as one that goes."""
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return sum(
        max(count_words(old[old_start:old_end]), count_words(new[new_start:new_end]), 1)
        for kind, old_start, old_end, new_start, new_end in edits
        if kind != "equal"
    )
