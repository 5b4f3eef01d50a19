"""The batch operations, each against the same on dense matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from das_linking.explaining.explanation import _overlap_counts
from das_linking.features.counts import Spans
from das_linking.ranking.products import ProductTable
from das_linking.sparse import SparseRows

WIDTH = 6
MATRICES = arrays(
    np.float32,
    st.tuples(st.integers(0, 40), st.just(WIDTH)),
    elements=st.sampled_from([0, 0, 1, -2]),
)


def sparse(matrix, first_index=0):
    return SparseRows.from_dense(matrix, first_index)


def dense(rows, width=WIDTH):
    return csr_array(rows.arrays[::-1], (len(rows), width)).toarray().tolist()


@given(MATRICES, MATRICES)
def test_operations_agree_with_dense_ones(one, other):
    rows = sparse(one)
    chosen = list(range(len(one)))[::-2]
    assert dense(rows.take(chosen)) == one[chosen].tolist()
    assert dense(rows.where(rows.values > 0)) == np.maximum(one, 0).tolist()
    assert dense(SparseRows.concatenate([rows, sparse(other)])) == [*one.tolist(), *other.tolist()]
    assert dense(rows.extended(sparse(-one, WIDTH)), 2 * WIDTH) == np.hstack([one, -one]).tolist()
    halves = rows.split(np.array([0, WIDTH // 2], np.uint32))
    assert halves.sums(halves.values).tolist() == one.reshape(-1, WIDTH // 2).sum(axis=1).tolist()
    if len(other):
        assert ProductTable(sparse(other), WIDTH).products(rows) == pytest.approx(one @ other.T)
        assert rows.dot(sparse(other)[0], WIDTH) == pytest.approx(one @ other[0])


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6)), min_size=1, max_size=5)


@given(st.lists(SPANS, min_size=1, max_size=5))
def test_overlapping_spans_are_counted_as_comparing_every_pair_would(features):
    features = [[(start, start + size) for start, size in spans] for spans in features]
    expected = [
        [sum(any(a < d and c < b for c, d in other) for a, b in own) for other in features]
        for own in features
    ]
    spans = [Spans(*np.array(own).T) for own in features]
    assert _overlap_counts(spans, np.array(list(map(len, features)))).tolist() == expected
