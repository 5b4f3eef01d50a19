"""Dot products of many sparse vectors with many others."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from das_retriever.scoring import DIMENSIONS, Floats, Vector

# Above this share of rows, multiplying a feature densely is faster than following its list.
_COMMON_SHARE = 0.06


def stack(vectors: Sequence[Vector]) -> csr_array:
    bounds = np.cumsum([0, *(len(vector.indices) for vector in vectors)])
    indices = np.concatenate([vector.indices for vector in vectors]).view(np.int32)
    values = np.concatenate([vector.values for vector in vectors])
    if bounds[-1] <= np.iinfo(np.int32).max:
        bounds = bounds.astype(np.int32)
    return csr_array((values, indices, bounds), shape=(len(vectors), DIMENSIONS))


class Rows:
    """A fixed set of vectors, laid out to be multiplied with batches of others."""

    def __init__(self, rows: csr_array) -> None:
        by_feature = rows.T.tocsr()
        lengths = np.diff(by_feature.indptr)
        is_common = lengths > max(_COMMON_SHARE * rows.shape[0], 16)
        self._common = np.flatnonzero(is_common)
        self._dense = by_feature[self._common].toarray()
        rare = np.repeat(~is_common, lengths)
        bounds = np.cumsum(np.r_[0, lengths * ~is_common], dtype=by_feature.indptr.dtype)
        self._sparse = csr_array(
            (by_feature.data[rare], by_feature.indices[rare], bounds), shape=by_feature.shape
        )

    def dot(self, batch: csr_array) -> Floats:
        """A line for each vector of the batch, and a column for each row."""
        products: Floats = batch[:, self._common].toarray() @ self._dense
        products += (batch @ self._sparse).toarray()
        return products
