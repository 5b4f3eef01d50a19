"""A corpus in memory: from a list of texts to ranked neighbours."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from das_linking.batching import OnProgress, batched, ignore_progress, map_in_threads
from das_linking.digests import digest
from das_linking.explaining.explanation import EXPLAINED_FEATURES, HABITS, find_habits
from das_linking.explaining.habits import Habit
from das_linking.features.counts import Count, Embeddings, RememberedCounts, count_features
from das_linking.features.weights import Weights
from das_linking.learning.style_model import StyleModel
from das_linking.ranking import reranking
from das_linking.ranking.columns import Columns
from das_linking.ranking.evidence import Evidence, compare
from das_linking.ranking.nearest import Nearest
from das_linking.ranking.products import ProductTable
from das_linking.ranking.reranking import DEPTH
from das_linking.ranking.scoring import DIMENSIONS, contributions, query_vectors
from das_linking.ranking.statistics import BATCH_CHARACTERS, BATCH_TEXTS, Batch, fit_statistics
from das_linking.sparse import Floats, Mask, Positions, SparseRows

#: Says, for a target's number in its call, which of the index's texts are its candidates.
Candidates = Callable[[int], Mask]

Found = TypeVar("Found")

# Targets are laid out as a table, and all of the corpus passes by it. One such pass takes at most this
# many targets and characters, and this many bytes for their best candidates and for who is allowed.
_PASS_TARGETS = 4096
_PASS_CHARACTERS = 4 << 20
_PASS_BYTES = 256 << 20
# The second stage takes this many targets at a time.
_COMPARED_TARGETS = 48


@dataclass(frozen=True)
class Neighbours:
    """One target's nearest texts, nearest first. A ranking is a lead, not proof."""

    #: Their places in the list that the index was made from.
    positions: Positions
    #: What they are ranked by, and what the first stage gave each.
    scores: NDArray[np.float64]
    first_scores: NDArray[np.float64]
    #: That each of the first hundred shares the target's author. It takes a style model with a
    #: reranker, and a corpus like the one that it was fitted on.
    probabilities: NDArray[np.float64] | None = None


class Index:
    """Texts held in memory, to be ranked by how much their style is like a target's.

    `dense` is an encoder's unit vector for each text, which becomes one more view. Scores depend
    on the set of distinct texts alone: not on their order, nor on how often one is repeated.
    Without `second_stage` it is built sooner, and never reranks. `count` and `keep_vectors` are
    private to DAS: without the latter, each search makes the texts' vectors anew from `count`.
    """

    def __init__(
        self,
        texts: Sequence[str],
        *,
        style_model: StyleModel | None = None,
        dense: Floats | None = None,
        second_stage: bool = True,
        count: Count | None = None,
        keep_vectors: bool = True,
        on_progress: OnProgress = ignore_progress,
    ) -> None:
        _check_texts(texts, dense)
        if not len(texts):
            raise ValueError("An index needs at least one text.")
        self._texts = list(texts)
        self._dense = None if dense is None else np.asarray(dense, np.float32)
        self._reranks = second_stage
        self._on_progress = on_progress
        self._sizes_bytes = np.array([len(text.encode()) for text in texts])
        # Each distinct text is one column of scores, in the order of the digests.
        _, self._firsts, self._column_of = np.unique(
            [digest(text) for text in texts], return_index=True, return_inverse=True
        )
        # Ties go by digest, and between copies of one text by position.
        self._tie_order = np.argsort(self._column_of, kind="stable")
        distinct = [self._texts[position] for position in self._firsts.tolist()]
        self._batches = list(_numbers_in_batches(distinct, range(len(distinct))))

        self._count = count or RememberedCounts()
        self._statistics, indexed = fit_statistics(
            _Again(lambda: map_in_threads(self._embed_columns, self._batches)),
            style_model,
            on_progress,
            second_stage=second_stage,
            documents=len(distinct),
        )
        # In a cycle of references, an index would hold its memory until a garbage collection.
        index = weakref.proxy(self)
        embed = None if keep_vectors else lambda own: index._embed_columns(own).embeddings
        self._columns = Columns(indexed, self.weights, embed, on_progress)
        self._count = count or count_features

    def __len__(self) -> int:
        return len(self._texts)

    @property
    def weights(self) -> Weights:
        """Give what was learned about each feature. It is private to DAS."""
        return self._statistics.weights

    @property
    def unlike_model(self) -> bool:
        """Say whether the texts are of another kind than those that the style model was fitted on."""
        return self.weights.unlike_model

    def neighbours(self, limit: int = 20, *, rerank: bool = True) -> Iterator[Neighbours]:
        """Yield the nearest other texts for each of the index's own in turn."""
        everyone = np.arange(len(self))
        return self.search(
            self._texts,
            limit,
            dense=self._dense,
            candidates=lambda target: everyone != target,
            rerank=rerank,
        )

    def search(
        self,
        targets: Sequence[str],
        limit: int = 20,
        *,
        dense: Floats | None = None,
        candidates: Candidates | None = None,
        rerank: bool = True,
    ) -> Iterator[Neighbours]:
        """Yield the nearest texts for each target in turn. Without `dense`, style alone decides.

        Each call goes through the whole corpus, so give it many targets at once.
        """
        _check_texts(targets, dense)
        _check_limit(limit)
        if dense is not None:
            self._check_width(dense)
        if not (rerank and self._reranks):
            return self._search(list(targets), dense, limit, candidates, lambda _, firsts: firsts)
        second_stage = partial(self._second_stage, limit)
        return self._search(list(targets), dense, max(limit, DEPTH), candidates, second_stage)

    def search_dense(
        self, dense: Floats, limit: int = 20, *, candidates: Candidates | None = None
    ) -> Iterator[Neighbours]:
        """Find the nearest texts by the encoder's cosine alone, as the paper retrieves."""
        stored = self._check_width(dense)
        _check_limit(limit)

        def rank(numbers: list[int]) -> list[Neighbours]:
            asked = dense[numbers].astype(np.float32).T
            scores = (stored[self._firsts[columns]] @ asked for columns in self._batches)
            return self._nearest(scores, numbers, len(dense), limit, candidates)

        return (one for numbers in self._passes([""] * len(dense), limit) for one in rank(numbers))

    def evidence(
        self, targets: Sequence[str], candidates: Candidates | None = None
    ) -> Iterator[tuple[Positions, Evidence | None]]:
        """Give for each target the texts that the second stage would read, and what it would see.

        It is private to DAS, which fits a reranker on it.
        """

        def read(batch: Batch, firsts: list[Neighbours]) -> list[tuple[Positions, Evidence | None]]:
            return [
                (first.positions[: len(found.forward)], found if len(found.forward) else None)
                for first, found in zip(firsts, self._compare(batch, firsts), strict=True)
            ]

        return self._search(list(targets), None, DEPTH, candidates, read)

    def explain(self, target: str, positions: Sequence[int]) -> list[list[Habit]]:
        """List the habits that each of these texts shares with the target, strongest first."""
        batch = self._batch(self._texts, self._dense, list(positions))
        units, calibration = self._statistics.calibrate(batch)
        target_row = self.weights.unit_vectors(Embeddings.of([target])).rows[0]
        strongest = contributions(target_row, units, calibration, self.weights, EXPLAINED_FEATURES)
        return find_habits(target, batch.texts, strongest, HABITS)

    def _embed_columns(self, columns: list[int]) -> Batch:
        return self._batch(self._texts, self._dense, self._firsts[columns].tolist())

    def _batch(self, texts: Sequence[str], dense: Floats | None, positions: list[int]) -> Batch:
        chosen = [texts[position] for position in positions]
        own_dense = np.zeros((len(chosen), 0)) if dense is None else dense[positions]
        return Batch(chosen, Embeddings(self._count(chosen), own_dense.astype(np.float32)))

    def _check_width(self, dense: Floats) -> Floats:
        if self._dense is None or self._dense.shape[1:] != dense.shape[1:]:
            raise ValueError("The index was made without dense vectors of that size.")
        return self._dense

    def _passes(self, targets: Sequence[str], limit: int) -> Iterator[list[int]]:
        bytes_each = 8 * min(limit, len(self)) + len(self) // 8
        count = max(1, min(_PASS_TARGETS, _PASS_BYTES // bytes_each))
        return batched(range(len(targets)), lambda n: len(targets[n]), _PASS_CHARACTERS, count)

    def _search(
        self,
        targets: Sequence[str],
        dense: Floats | None,
        limit: int,
        candidates: Candidates | None,
        finish: Callable[[Batch, list[Neighbours]], list[Found]],
    ) -> Iterator[Found]:
        """Run the first stage, and have `finish` go on from there for a few targets at a time."""
        for numbers in self._passes(targets, limit):
            groups = _numbers_in_batches(targets, numbers, _COMPARED_TARGETS)
            batches = list(map_in_threads(partial(self._batch, targets, dense), groups))
            scores = self._first_stage(batches)
            firsts = iter(self._nearest(scores, numbers, len(targets), limit, candidates))
            work = ((batch, [next(firsts) for _ in batch.texts]) for batch in batches)
            for found in map_in_threads(lambda one: finish(*one), work):
                yield from found

    def _first_stage(self, targets: Sequence[Batch]) -> Iterator[Floats]:
        """Yield the scores of each batch of columns: a row for each, and a column for each target."""

        def fold(batch: Batch) -> SparseRows:
            return query_vectors(self.weights.unit_vectors(batch.embeddings), self.weights)

        def multiply(columns: list[int]) -> Floats:
            return table.products(self._columns.folded(columns[0], columns[-1] + 1))

        table = ProductTable(
            SparseRows.concatenate(list(map_in_threads(fold, targets))), DIMENSIONS
        )
        return map_in_threads(multiply, self._batches)

    def _nearest(
        self,
        all_scores: Iterator[Floats],
        numbers: list[int],
        targets: int,
        limit: int,
        candidates: Candidates | None,
    ) -> list[Neighbours]:
        """Pick the best for the targets with these `numbers`, which are some of so many `targets`."""
        allowed = np.full((len(numbers), -(-len(self) // 8)), 255, np.uint8)
        for row, number in enumerate(numbers if candidates else ()):
            assert candidates
            allowed[row] = np.packbits(np.asarray(candidates(number), bool)[self._tie_order])
        nearest = Nearest(allowed, min(limit, len(self)))
        in_order = self._column_of[self._tie_order]
        for columns, scores in zip(self._batches, all_scores, strict=True):
            start, end = in_order.searchsorted([columns[0], columns[-1] + 1]).tolist()
            nearest.add(scores, in_order[start:end] - columns[0], start)
            self._on_progress("retrieving", numbers[0] + len(numbers) * end // len(self), targets)
        return [Neighbours(self._tie_order[found], scores, scores) for found, scores in nearest]

    def _compare(self, batch: Batch, firsts: list[Neighbours]) -> Iterator[Evidence]:
        shortlists = []
        for first in firsts:
            depth = reranking.depth(self._sizes_bytes[first.positions[:DEPTH]].tolist())
            shortlists.append(self._column_of[first.positions[:depth]])
        targets = self._statistics.measure(batch.digests, batch.embeddings)
        return compare(targets, *self._columns.measured(shortlists), self.weights.view_weights)

    def _second_stage(self, limit: int, batch: Batch, firsts: list[Neighbours]) -> list[Neighbours]:
        return [
            self._reranked(first, evidence, limit)
            for first, evidence in zip(firsts, self._compare(batch, firsts), strict=True)
        ]

    def _reranked(self, first: Neighbours, evidence: Evidence, limit: int) -> Neighbours:
        if not len(evidence.forward):
            return Neighbours(first.positions[:limit], first.scores[:limit], first.scores[:limit])
        reranked = reranking.rerank(evidence, self.weights)
        order, scores = reranked.merged(first.scores.tolist())
        order = order[:limit]
        probabilities = reranked.probabilities
        if probabilities is not None:
            probabilities = probabilities[order[: len(probabilities)]]
        return Neighbours(
            first.positions[order], scores[:limit], first.scores[order], probabilities
        )


@dataclass(frozen=True)
class _Again:
    """Batches that are made anew each time that they are read."""

    make: Callable[[], Iterator[Batch]]

    def __iter__(self) -> Iterator[Batch]:
        return self.make()


def _numbers_in_batches(
    texts: Sequence[str], numbers: Sequence[int], count: int = BATCH_TEXTS
) -> Iterator[list[int]]:
    return batched(numbers, lambda number: len(texts[number]), BATCH_CHARACTERS, count)


def _check_limit(limit: int) -> None:
    if limit < 1:
        raise ValueError("The limit must be at least 1.")


def _check_texts(texts: Sequence[str], dense: Floats | None) -> None:
    if isinstance(texts, str):
        raise TypeError("Give a list of texts, not one text.")
    if dense is not None and (dense.ndim != 2 or len(dense) != len(texts)):
        raise ValueError("The dense vectors must be a matrix with a row for each text.")
    if dense is not None and not np.isfinite(dense).all():
        raise ValueError("The dense vectors must be finite.")
