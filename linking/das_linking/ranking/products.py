"""Computes the dot products of many sparse vectors with many others."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from das_linking.batching import batched, map_in_threads
from das_linking.sparse import Floats, SparseRows

# Above this share of rows, multiplying a feature densely is faster than following its postings.
_COMMON_SHARE = 0.05
_MIN_COMMON_ROWS = 16
# Postings are followed for this many products at a time, which stay in the processor's cache.
_STEP_PRODUCTS = 300_000
# About 8,000 blog posts. Smaller shards would repeat more of every query's work.
_SHARD_VALUES = 12_000_000


def to_matrix(rows: SparseRows, width: int) -> csr_array:
    bounds = rows.bounds.astype(np.int32)
    return csr_array((rows.values, rows.indices.view(np.int32), bounds), (len(rows), width))


class ProductTable:
    """A fixed set of vectors, laid out to be multiplied with batches of others.

    A common feature is a row of a dense matrix. A rare one has postings: the vectors that have it.
    """

    def __init__(self, rows: SparseRows, width: int) -> None:
        features = None
        if len(rows.indices) < width // 8:
            # Few vectors are laid out sooner without the features that none of them has.
            features, numbers = np.unique(rows.indices, return_inverse=True)
            rows = SparseRows(rows.bounds, numbers.astype(np.uint32), rows.values)
        by_feature = to_matrix(rows, width if features is None else len(features)).T.tocsr()
        lengths = np.diff(by_feature.indptr)
        is_common = lengths > max(_COMMON_SHARE * len(rows), _MIN_COMMON_ROWS)
        common = np.flatnonzero(is_common)
        rare = np.flatnonzero(~is_common & (lengths > 0))
        self._dense = by_feature[common].toarray()
        self._postings = by_feature[rare]
        self._posting_lengths = lengths[rare]
        #: By feature: its dense row from 1 up, its postings from -1 down, or 0 where none has it.
        self._places = np.zeros(width, np.int32)
        self._places[common if features is None else features[common]] = 1 + np.arange(len(common))
        self._places[rare if features is None else features[rare]] = -1 - np.arange(len(rare))

    def products(self, batch: SparseRows) -> Floats:
        """Multiply each vector of the batch (a row) with each stored vector (a column)."""
        places = self._places.take(batch.indices)
        common = _renumbered(batch, places - 1)
        products: Floats = to_matrix(common, len(self._dense)).toarray() @ self._dense
        self._add_rare(_renumbered(batch, -1 - places), products)
        return products

    def _add_rare(self, rare: SparseRows, products: Floats) -> None:
        """Add the products of rare features. SciPy's sparse product takes three times as long."""
        numbers = rare.indices.view(np.int32)
        lengths = self._posting_lengths[numbers]
        step = max(1, _STEP_PRODUCTS * len(rare) // (int(lengths.sum()) + 1))
        for first, last in pairwise([*range(0, len(rare), step), len(rare)]):
            bounds = rare.bounds[first : last + 1]
            own = slice(bounds[0], bounds[-1])
            terms = self._postings[numbers[own]]
            terms.data *= np.repeat(rare.values[own], lengths[own])
            # One vector's postings, joined into one row, add up when the row is made dense.
            joined = (terms.data, terms.indices, terms.indptr[bounds - bounds[0]])
            products[first:last] += csr_array(joined, (last - first, terms.shape[1])).toarray()


class ShardedTable:
    """A large set of vectors as several tables, which are laid out side by side and in less memory."""

    def __init__(self, batches: Iterable[SparseRows], width: int) -> None:
        def lay_out(shard: list[SparseRows]) -> ProductTable:
            return ProductTable(SparseRows.concatenate(shard), width)

        shards = batched(batches, lambda rows: len(rows.values), _SHARD_VALUES, _SHARD_VALUES)
        self._tables = list(map_in_threads(lay_out, shards))

    def products(self, batch: SparseRows) -> Floats:
        """Multiply each vector of the batch (a row) with each stored vector (a column)."""
        return np.hstack([table.products(batch) for table in self._tables])


def _renumbered(rows: SparseRows, numbers: np.ndarray) -> SparseRows:
    """Put `numbers` in place of the rows' indices, and drop the values whose number is negative."""
    return SparseRows(rows.bounds, numbers.view(np.uint32), rows.values).where(numbers >= 0)
