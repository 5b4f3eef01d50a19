"""A text while it is being protected, and the two ways of changing one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import accumulate, groupby, pairwise
from typing import Protocol

import numpy as np

from das._editing.conventions import Conventions
from das._editing.evening import pieces_and_language, to_pieces
from das._editing.foreign import guard_foreign
from das._editing.pieces import Kind, Piece, Pieces, Rendered, count_words, render, shared_piece
from das._editing.sentences import split_sentences
from das.errors import InvalidInput
from das.plugins import Rewriter, rewrite
from das_linking.sparse import Floats

# A run of words without a full stop goes to a rewriter in parts of this size.
_MAX_SENTENCE_PIECES = 40
# A call can be slow or paid for, so a text whose paraphrases fail waits for the next round.
_TRIES_IN_A_ROUND = 3


@dataclass(frozen=True)
class Evened:
    """A row's text columns, evened out. They stay apart, but are scored and limited together."""

    pieces: Pieces
    text: str
    words: int
    columns: int
    #: False where DAS has no list of negations for its language.
    maskable: bool

    @classmethod
    def of(cls, texts: Sequence[str], conventions: Conventions) -> "Evened":
        pieces: list[Piece] = []
        maskable = True
        for number, text in enumerate(texts):
            column, is_readable = guard_foreign(*pieces_and_language(text, conventions))
            maskable = maskable and is_readable
            if number:
                # An empty column adds no blank line.
                pieces.append(Piece("\n\n" if column else "", Kind.COLUMN, 0, ""))
            pieces += column
        if len(pieces) < len(texts):
            pieces = []
        return cls(pieces, render(pieces).text, count_words(pieces), len(texts), maskable)


@dataclass
class Draft:
    """A text as it stands now, beside what it was once evened out."""

    #: What an error calls it.
    row: str
    first: Evened
    pieces: Pieces
    conventions: Conventions
    #: How many words have been masked or rewritten.
    lost: int = 0
    #: The sentences that a rewriter has been given, or has written.
    tried: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, row: str, texts: Sequence[str], conventions: Conventions) -> "Draft":
        first = Evened.of(texts, conventions)
        return cls(row, first, first.pieces, conventions)

    def __post_init__(self) -> None:
        self.original = self.first.pieces
        self.words = self.first.words
        self.maskable = self.first.maskable
        #: The text before any edit.
        self.evened = self.first.text

    def fresh(self) -> "Draft":
        return Draft(self.row, self.first, self.original, self.conventions)

    def most_lost(self, share: float) -> int:
        # The addition keeps 15% of 20 words from rounding down to two.
        return int(share * self.words + 1e-9)

    @property
    def texts(self) -> list[str]:
        """Each column as it stands now."""
        if self.pieces is self.original and self.first.columns == 1:
            return [self.evened]
        borders = [place for place, piece in enumerate(self.pieces) if piece.kind is Kind.COLUMN]
        bounds = pairwise([-1, *borders, len(self.pieces)])
        texts = [render(self.pieces[start + 1 : end]).text for start, end in bounds]
        return texts if self.pieces else [""] * self.first.columns

    @property
    def text(self) -> str:
        return self.evened if self.pieces is self.original else render(self.pieces).text

    @property
    def unmasked(self) -> Rendered:
        """What an adversary reads who deletes the masks."""
        return render(self.pieces, masks=False)


class Editor(Protocol):
    """Changes the most revealing parts of a draft."""

    def edit(self, draft: Draft, scores: Floats, goal: int, most: int) -> None:
        """Go on until `goal` words are lost, and never beyond `most`. `scores` are by piece."""


class Masker:
    """Puts masks in place of words."""

    def edit(self, draft: Draft, scores: Floats, goal: int, most: int) -> None:
        if not draft.maskable:
            return
        pieces = list(draft.pieces)
        costs = np.array([max(piece.words, 1) for piece in pieces])
        for place in np.argsort(-scores / costs, kind="stable").tolist():
            if draft.lost >= goal or scores[place] <= 0:
                break
            piece = pieces[place]
            if piece.kind is Kind.WORD and piece.words and draft.lost + piece.words <= most:
                pieces[place] = shared_piece(
                    "", Kind.MASKED, piece.words, piece.space, piece.opens, ""
                )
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

    def edit(self, draft: Draft, scores: Floats, goal: int, most: int) -> None:
        sentences = _parts(draft.pieces)
        bounds = list(pairwise(accumulate(map(len, sentences), initial=0)))
        strengths = [float(scores[start:end].clip(0).mean()) for start, end in bounds]
        tries = 0
        for number in np.argsort(-np.array(strengths), kind="stable").tolist():
            if draft.lost >= goal or tries == _TRIES_IN_A_ROUND:
                break
            old = sentences[number]
            text = render(old).text
            if not count_words(old) or text in draft.tried or strengths[number] <= 0:
                continue
            tries += 1
            draft.tried.add(text)
            new = self._paraphrase(old, text, draft)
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

    def _paraphrase(self, sentence: Pieces, text: str, draft: Draft) -> list[Piece]:
        if text not in self._known:
            pieces = to_pieces(
                rewrite(self._function, self.name, text, draft.row), draft.conventions
            )
            if not pieces:
                raise InvalidInput(
                    f"{self.name} returned no words for a sentence of {draft.row!r}."
                )
            self._known[text] = pieces
        first, *rest = self._known[text]
        # A part of a long sentence gets no capital and no full stop of its own.
        if rest and rest[-1].text == "." and sentence[-1].text != ".":
            rest.pop()
        if not sentence[0].opens and first.text.casefold() == sentence[0].text.casefold():
            first = sentence[0]
        return [replace(first, space=sentence[0].space, opens=sentence[0].opens), *rest]


def _parts(pieces: Pieces) -> list[Pieces]:
    """The sentences, with a long one in several parts. A line break is a part of its own."""
    parts: list[Pieces] = []
    for sentence in split_sentences(pieces):
        for _, group in groupby(sentence, lambda piece: piece.kind in (Kind.BREAK, Kind.COLUMN)):
            part: list[Piece] = []
            for piece in group:
                if len(part) >= _MAX_SENTENCE_PIECES and piece.words:
                    parts.append(part)
                    part = []
                part.append(piece)
            parts.append(part)
    return parts


def _spellings(pieces: Pieces) -> list[str]:
    return [piece.text.casefold() for piece in pieces]


def _is_faithful(old: Pieces, new: Pieces) -> bool:
    """It can only count. Whether the meaning stayed is for a reader to say."""

    def fixed(pieces: Pieces) -> tuple[list[str], int]:
        literals = [
            piece.text.casefold() if piece.capital else piece.text
            for piece in pieces
            if piece.kind is Kind.LITERAL
        ]
        return literals, sum(piece.kind is Kind.NEGATION for piece in pieces)

    return fixed(old) == fixed(new) and len(new) <= 2 * len(old) + 3


def _words_changed(old: Pieces, new: Pieces) -> int:
    """A word that is added or moved changes the meaning as much as one that goes."""
    old, new = ([piece for piece in pieces if piece.words] for pieces in (old, new))
    edits = SequenceMatcher(None, _spellings(old), _spellings(new), autojunk=False).get_opcodes()
    return sum(
        max(count_words(old[old_start:old_end]), count_words(new[new_start:new_end]), 1)
        for kind, old_start, old_end, new_start, new_end in edits
        if kind != "equal"
    )
