"""Holds authors back from a fit, and measures a model on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from das_linking.evaluation.near_duplicates import find_near_duplicates
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.index import Index
from das_linking.sparse import Mask, Positions

CUTOFF = 10

_DEPTH = 20
_MAX_TARGETS = 4000


@dataclass(frozen=True)
class Labelled:
    """Texts in the order of their digests, which is as good as at random, and each one's author."""

    texts: Sequence[str]
    authors: Positions

    def take(self, positions: Positions) -> "Labelled":
        """Select some texts, and number the authors that remain from zero."""
        _, authors = np.unique(self.authors[positions], return_inverse=True)
        return Labelled([self.texts[position] for position in positions], authors)

    def split(self, texts: int) -> tuple["Labelled", "Labelled"]:
        """Split off random authors, until they have up to so many texts, from the rest."""
        sizes = np.bincount(self.authors)
        drawn = np.random.default_rng(0).permutation(len(sizes))
        # One author with more than that would end the draw.
        drawn = drawn[sizes[drawn] <= texts // 2]
        held = np.isin(self.authors, drawn[sizes[drawn].cumsum() <= texts])
        return self.take(np.flatnonzero(held)), self.take(np.flatnonzero(~held))

    @property
    def author_count(self) -> int:
        return len(np.unique(self.authors))

    def candidates(self, target: int) -> Mask:
        """Mark all texts but the target and its near-duplicates."""
        allowed = np.ones(len(self.texts), bool)
        allowed[list(self._near_duplicates.get(target, [target]))] = False
        return allowed

    @cached_property
    def _near_duplicates(self) -> dict[int, frozenset[int]]:
        return find_near_duplicates(self.texts)


@dataclass(frozen=True)
class Trial:
    """How one model ranked for the held-back targets."""

    #: For each target, the rank of the first text by its author, or infinity past the top 20.
    ranks: NDArray[np.float64]

    @property
    def linked(self) -> Mask:
        return self.ranks <= CUTOFF

    def beats(self, other: "Trial") -> bool:
        """Compare two results by the mean reciprocal rank, which sees a change at any cutoff."""
        return bool((1 / self.ranks).mean() > (1 / other.ranks).mean())


def try_model(held: Labelled, model: StyleModel | None) -> Trial:
    index = Index(held.texts, style_model=model)
    found = index.search(held.texts[:_MAX_TARGETS], _DEPTH, candidates=held.candidates)
    ranks = []
    for author, neighbours in zip(held.authors, found, strict=False):
        hits = np.flatnonzero(held.authors[neighbours.positions] == author)
        ranks.append(hits[0] + 1 if len(hits) else np.inf)
    return Trial(np.array(ranks, np.float64))
