"""Dot products of many sparse vectors with many others."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from das_retriever.scoring import DIMENSIONS, Floats, Vector

# Above this share of rows, multiplying a feature densely is faster than following its list.
_COMMON_SHARE = 0.07
# Lists are followed for this many products at a time, which stay in the processor's cache.
_STEP_PRODUCTS = 300_000


def stack(vectors: Sequence[Vector], width: int = DIMENSIONS) -> csr_array:
    bounds = np.cumsum([0, *(len(vector.indices) for vector in vectors)], dtype=np.int32)
    indices = np.concatenate([vector.indices for vector in vectors]).view(np.int32)
    values = np.concatenate([vector.values for vector in vectors])
    return csr_array((values, indices, bounds), shape=(len(vectors), width))


class Rows:
    """A fixed set of vectors, laid out to be multiplied with batches of others."""

    def __init__(self, rows: csr_array) -> None:
        by_feature = rows.T.tocsr()
        lengths = np.diff(by_feature.indptr)
        is_common = lengths > max(_COMMON_SHARE * rows.shape[0], 16)
        common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common & (lengths > 0))
        self._dense, self._lists = by_feature[common].toarray(), by_feature[rare]
        self._lengths = lengths[rare]
        #: By feature: its line among the dense ones from 1 up, or among the lists from -1 down.
        self._lines = np.zeros(rows.shape[1], np.int32)
        self._lines[common], self._lines[rare] = (
            1 + np.arange(len(common)),
            -1 - np.arange(len(rare)),
        )

    def dot(self, batch: csr_array) -> Floats:
        """A line for each vector of the batch, and a column for each row."""
        lines = self._lines.take(batch.indices)
        common, rare = np.flatnonzero(lines > 0), np.flatnonzero(lines < 0)
        dense = csr_array(
            (batch.data[common], lines[common] - 1, common.searchsorted(batch.indptr)),
            shape=(batch.shape[0], len(self._dense)),
        )
        products: Floats = dense.toarray() @ self._dense

        # SciPy's own sparse product takes three times as long, to build a sparse result.
        lists, values, bounds = -1 - lines[rare], batch.data[rare], rare.searchsorted(batch.indptr)
        lengths = self._lengths[lists]
        step = max(1, _STEP_PRODUCTS * len(products) // (int(lengths.sum()) + 1))
        for first, last in pairwise([*range(0, len(products), step), len(products)]):
            own = slice(bounds[first], bounds[last])
            terms = self._lists[lists[own]]
            terms.data *= np.repeat(values[own], lengths[own])
            starts = terms.indptr[bounds[first : last + 1] - bounds[first]]
            products[first:last] += csr_array(
                (terms.data, terms.indices, starts), (last - first, terms.shape[1])
            ).toarray()
        return products
