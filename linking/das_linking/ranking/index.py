"""A corpus in memory: from a list of texts to ranked neighbours."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from das_linking.batching import OnProgress, batched, ignore_progress, map_in_threads
from das_linking.digests import digest
from das_linking.explaining.explanation import EXPLAINED_FEATURES, HABITS, find_habits
from das_linking.explaining.habits import Habit
from das_linking.features.counts import Embeddings, count_features
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.evidence import Comparer, Evidence, Measured, measure
from das_linking.ranking.nearest import best_scores
from das_linking.ranking.products import ShardedTable
from das_linking.ranking.reranking import DEPTH, Reranker, depth
from das_linking.ranking.scoring import DIMENSIONS, contributions, query_vectors
from das_linking.ranking.statistics import (
    BATCH_CHARACTERS,
    BATCH_TEXTS,
    Batch,
    Indexed,
    fit_statistics,
)
from das_linking.sparse import Floats, Mask, Positions, SparseRows

#: Says, for a target's number in its call, which of the index's texts are its candidates.
Candidates = Callable[[int], Mask]

Found = TypeVar("Found")

# The most scores that one batch of targets holds.
_BATCH_SCORES = 16_000_000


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
    Without `second_stage` it is built sooner and in less memory, and never reranks. `count` is
    private to DAS.
    """

    def __init__(
        self,
        texts: Sequence[str],
        *,
        style_model: StyleModel | None = None,
        dense: Floats | None = None,
        second_stage: bool = True,
        count: Callable[[Sequence[str]], SparseRows] = count_features,
        on_progress: OnProgress = ignore_progress,
    ) -> None:
        _check_texts(texts, dense)
        if not len(texts):
            raise ValueError("An index needs at least one text.")
        self._texts = list(texts)
        self._count = count
        self._dense = None if dense is None else np.asarray(dense, np.float32)
        # Each distinct text is one column of scores, in the order of the digests.
        _, firsts, self._columns = np.unique(
            [digest(text) for text in texts], return_index=True, return_inverse=True
        )
        batches = []
        for batch in map_in_threads(self._embed, _numbers_in_batches(self._texts, firsts)):
            batches.append(batch)
            on_progress("embedding", sum(len(done.texts) for done in batches), len(firsts))
        self._statistics, indexed = fit_statistics(
            batches, style_model, on_progress, second_stage=second_stage
        )
        self._reranks = second_stage
        # The second stage's steps are small, so two threads in it would only pass Python's lock to
        # and fro. They take turns, and one compares while the other runs the first stage.
        self._comparing = threading.Lock()
        self._sizes_bytes = np.array([len(text.encode()) for text in texts])
        #: By column.
        self._measured: list[Measured] = []
        self._table = ShardedTable(map(self._keep, indexed), DIMENSIONS)

    def __len__(self) -> int:
        return len(self._texts)

    @property
    def unlike_model(self) -> bool:
        """Say whether the texts are of another kind than those that the style model was fitted on."""
        return self._statistics.weights.unlike_model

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
        """Yield the nearest texts for each target in turn. Without `dense`, style alone decides."""
        _check_texts(targets, dense)
        _check_limit(limit)
        targets = list(targets)
        if dense is not None:
            self._check_width(dense)
        reranker = Reranker(self._statistics.weights)

        def rank(numbers: list[int]) -> list[Neighbours]:
            batch = self._batch(targets, dense, numbers)
            if not (rerank and self._reranks):
                return self._first_stage(batch, numbers, limit, candidates)
            firsts = self._first_stage(batch, numbers, max(limit, DEPTH), candidates)
            measured = self._statistics.measure(batch.digests, batch.embeddings)
            with self._comparing:
                return [
                    self._second_stage(reranker, target, first, limit)
                    for target, first in zip(measured, firsts, strict=True)
                ]

        return self._in_batches(rank, targets)

    def search_dense(
        self, dense: Floats, limit: int = 20, *, candidates: Candidates | None = None
    ) -> Iterator[Neighbours]:
        """Find the nearest texts by the encoder's cosine alone, as the paper retrieves."""
        stored = self._check_width(dense)
        _check_limit(limit)

        def rank(numbers: list[int]) -> list[Neighbours]:
            return self._nearest_to_each(numbers, dense[numbers] @ stored.T, limit, candidates)

        return self._in_batches(rank, [""] * len(dense))

    def evidence(
        self, targets: Sequence[str], candidates: Candidates | None = None
    ) -> Iterator[tuple[Positions, Evidence | None]]:
        """Give for each target the texts that the second stage would read, and what it would see.

        It is private to DAS, which fits a reranker on it.
        """
        comparer = Comparer(self._statistics.weights)

        def compare(numbers: list[int]) -> list[tuple[Positions, Evidence | None]]:
            batch = self._batch(targets, None, numbers)
            firsts = self._first_stage(batch, numbers, DEPTH, candidates)
            measured = self._statistics.measure(batch.digests, batch.embeddings)
            found = []
            with self._comparing:
                for target, first in zip(measured, firsts, strict=True):
                    nearest = self._reread(first)
                    evidence = comparer.compare(target, nearest) if nearest else None
                    found.append((first.positions[: len(nearest)], evidence))
            return found

        return self._in_batches(compare, targets)

    def explain(self, target: str, positions: Sequence[int]) -> list[list[Habit]]:
        """List the habits that each of these texts shares with the target, strongest first."""
        weights = self._statistics.weights
        batch = self._embed(list(positions))
        units, calibration = self._statistics.calibrate(batch)
        target_row = weights.unit_vectors(Embeddings.of([target])).rows[0]
        strongest = contributions(target_row, units, calibration, weights, EXPLAINED_FEATURES)
        return find_habits(target, batch.texts, strongest, HABITS)

    def _embed(self, positions: list[int]) -> Batch:
        return self._batch(self._texts, self._dense, positions)

    def _batch(self, texts: Sequence[str], dense: Floats | None, positions: list[int]) -> Batch:
        chosen = [texts[position] for position in positions]
        own_dense = np.zeros((len(chosen), 0)) if dense is None else dense[positions]
        return Batch(chosen, Embeddings(self._count(chosen), own_dense.astype(np.float32)))

    def _check_width(self, dense: Floats) -> Floats:
        if self._dense is None or self._dense.shape[1:] != dense.shape[1:]:
            raise ValueError("The index was made without dense vectors of that size.")
        return self._dense

    def _keep(self, indexed: Indexed) -> SparseRows:
        """Keep what the second stage reads of a batch, and hand on what the first does."""
        if self._reranks:
            weights = self._statistics.weights
            self._measured += measure(
                indexed.batch.digests, indexed.units, indexed.calibration, indexed.crowding, weights
            )
        return indexed.vectors

    def _in_batches(
        self, work: Callable[[list[int]], list[Found]], targets: Sequence[str]
    ) -> Iterator[Found]:
        count = max(1, min(BATCH_TEXTS, _BATCH_SCORES // len(self)))
        batches = _numbers_in_batches(targets, np.arange(len(targets)), count)
        return (found for batch in map_in_threads(work, batches) for found in batch)

    def _first_stage(
        self, batch: Batch, numbers: list[int], limit: int, candidates: Candidates | None
    ) -> list[Neighbours]:
        weights = self._statistics.weights
        queries = query_vectors(weights.unit_vectors(batch.embeddings), weights)
        scores = self._table.products(queries)[:, self._columns]
        return self._nearest_to_each(numbers, scores, limit, candidates)

    def _second_stage(
        self, reranker: Reranker, target: Measured, first: Neighbours, limit: int
    ) -> Neighbours:
        nearest = self._reread(first)
        if not nearest:
            return Neighbours(first.positions[:limit], first.scores[:limit], first.scores[:limit])
        reranked = reranker.rerank(target, nearest)
        order, scores = reranked.merged(first.scores.tolist())
        order = order[:limit]
        probabilities = reranked.probabilities
        if probabilities is not None:
            probabilities = probabilities[order[: len(nearest)]]
        return Neighbours(
            first.positions[order], scores[:limit], first.scores[order], probabilities
        )

    def _reread(self, first: Neighbours) -> list[Measured]:
        count = depth(self._sizes_bytes[first.positions[:DEPTH]].tolist())
        return [
            self._measured[column] for column in self._columns[first.positions[:count]].tolist()
        ]

    def _nearest_to_each(
        self, numbers: list[int], all_scores: Floats, limit: int, candidates: Candidates | None
    ) -> list[Neighbours]:
        found = []
        for number, scores in zip(numbers, all_scores, strict=True):
            allowed = np.flatnonzero(candidates(number)) if candidates else np.arange(len(self))
            # Ties go by digest, and between copies of one text by position.
            positions, rounded = best_scores(scores, allowed, limit, self._columns)
            found.append(Neighbours(positions, rounded, rounded))
        return found


def _numbers_in_batches(
    texts: Sequence[str], numbers: Positions, count: int = BATCH_TEXTS
) -> Iterator[list[int]]:
    return batched(numbers.tolist(), lambda number: len(texts[number]), BATCH_CHARACTERS, count)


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
