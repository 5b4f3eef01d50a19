"""Computes the dot products of many sparse vectors with many others."""

from collections.abc import Iterable

import numpy as np

from das_linking.batching import batched, map_in_threads
from das_linking.ranking.product_kernels import PANEL, Numbers, fill, multiply, number_features
from das_linking.sparse import Floats, Indices, SparseRows

# Above this share of the vectors, multiplying a feature densely is faster than following its postings.
_COMMON_SHARE = 0.07
_MIN_COMMON_ROWS = 8
# About 8,000 blog posts. Smaller shards would repeat more of every query's work.
_SHARD_VALUES = 12_000_000
_CACHE_LINE_BYTES = 64


class ProductTable:
    """A fixed set of vectors, laid out to be multiplied with batches of others.

    A common feature is a row of a dense matrix, which is cut into panels of 64 vectors. A rare one has
    postings: the vectors that have it.
    """

    def __init__(self, rows: SparseRows, width: int) -> None:
        rows.check_width(width)
        self._size = len(rows)
        #: By feature: its dense row from 1 up, its postings from -1 down, or 0 where none has it.
        self._places = np.zeros(width, np.int32)
        fewest = max(int(_COMMON_SHARE * len(rows)), _MIN_COMMON_ROWS)
        self._starts = np.zeros(len(rows.indices) + 2, np.uint32)
        common, rare = number_features(rows.indices, fewest, self._places, self._starts)
        self._starts = self._starts[: rare + 2].cumsum(dtype=np.uint32)
        self._panels = _aligned_zeros(-(-len(rows) // PANEL), common, PANEL)
        self._owners = np.empty(self._starts[-1], np.uint32)
        self._values = np.empty(self._starts[-1], np.float32)
        fill(rows.bounds, rows.indices, rows.values, *self._arrays)

    def products(self, batch: SparseRows) -> Floats:
        """Multiply each vector of the batch (a row) with each stored vector (a column)."""
        batch.check_width(len(self._places))
        products = np.zeros((len(batch), len(self._panels) * PANEL), np.float32)
        multiply(batch.bounds, batch.indices, batch.values, *self._arrays, products)
        return products[:, : self._size]

    @property
    def _arrays(self) -> tuple[Numbers, Floats, Indices, Indices, Floats]:
        return self._places, self._panels, self._starts, self._owners, self._values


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


def _aligned_zeros(*shape: int) -> Floats:
    """Make an array that starts on a cache line. A load across two lines takes twice as long."""
    size = int(np.prod(shape))
    memory = np.zeros(size + _CACHE_LINE_BYTES // 4, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES // 4
    return memory[start : start + size].reshape(shape)
