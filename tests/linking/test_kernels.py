"""Each compiled kernel, against the same sums in plain NumPy."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from das_linking import Index
from das_linking.compiling import kernel
from das_linking.features.counts import RememberedCounts, count_features
from das_linking.features.weight_kernels import add_up, count_up, weigh, weighted_sums
from das_linking.ranking import index, profiles
from das_linking.ranking.evidence import shared_sums
from das_linking.ranking.layout import Layout, pool
from das_linking.ranking.nearest import Nearest
from das_linking.ranking.products import ProductTable
from das_linking.ranking.profiles import Pooler
from das_linking.ranking.reranking import softened
from das_linking.sparse import SparseRows
from tests.linking.test_index import TEXTS

VIEWS = 3
SLOT_BITS = 8
WIDTH = VIEWS << SLOT_BITS
VIEW_STARTS = np.arange(0, WIDTH, 1 << SLOT_BITS, dtype=np.uint32)
# On both sides of a panel's width and of a block's length.
SIZES = [1, 7, 64, 65, 300]


def matrix(rows, seed):
    """Some features are in nearly every row, and others in hardly any. Some rows and views are empty."""
    chance = np.random.default_rng([rows, seed])
    present = (
        chance.random((rows, WIDTH)) < np.linspace(0, 1, WIDTH)[chance.permutation(WIDTH)] ** 3
    )
    present &= (chance.random((rows, VIEWS)) < 0.8).repeat(1 << SLOT_BITS, axis=1)
    return (present * chance.integers(1, 5, (rows, WIDTH))).astype(np.float32)


def sparse(values):
    return SparseRows.from_dense(values, 0)


def dense(bounds, features, values):
    return csr_array((values, features, bounds), (len(bounds) - 1, WIDTH)).toarray()


def by_view(values):
    return values.reshape(len(values), VIEWS, -1)


@pytest.mark.parametrize("stored", SIZES)
@pytest.mark.parametrize("asked", [0, 1, 257])
def test_a_table_multiplies_as_matrices_do(stored, asked):
    table, batch = matrix(stored, 0), -matrix(asked, 1)
    found = ProductTable(sparse(table), WIDTH).products(sparse(batch))
    assert np.array_equal(found, batch @ table.T)


def test_a_feature_beyond_the_table_is_an_error_and_no_crash():
    beyond = SparseRows.from_dense(np.ones((1, 1), np.float32), WIDTH)
    with pytest.raises(IndexError):
        ProductTable(beyond, WIDTH)
    with pytest.raises(IndexError):
        ProductTable(sparse(matrix(3, 0)), WIDTH).products(beyond)


@pytest.mark.parametrize("rows", SIZES)
def test_weighing_gives_each_view_unit_length(rows):
    counts = matrix(rows, 0)
    rarity = np.linspace(1, 9, WIDTH, dtype=np.float32)
    counted = np.array([False, True, False])
    expected = rarity * (counts > 0)
    expected *= 1 + np.log(np.maximum(counts, 1)) * counted.repeat(1 << SLOT_BITS)
    expected = by_view(expected)
    expected /= np.maximum(np.linalg.norm(expected, axis=2, keepdims=True), 1e-9)
    given = sparse(counts)
    parts, values = weigh(*given.arrays, rarity, counted, SLOT_BITS)
    assert parts.tolist() == given.split(VIEW_STARTS).bounds.tolist()
    np.testing.assert_allclose(by_view(dense(given.bounds, given.indices, values)), expected, 1e-5)


def test_sums_by_row_and_by_feature():
    values = matrix(40, 0)
    rows = sparse(values)
    vector = np.arange(WIDTH, dtype=np.float32)
    totals = np.zeros(WIDTH, np.float32)
    counts = np.zeros(WIDTH, np.uint32)
    add_up(rows.indices, rows.values, totals)
    count_up(rows.indices, counts)
    assert np.array_equal(weighted_sums(*rows.arrays, vector), values @ vector)
    assert np.array_equal(totals, values.sum(axis=0))
    assert np.array_equal(counts, (values > 0).sum(axis=0))


def test_pooling_sums_the_values_or_their_squares():
    values = matrix(30, 0)
    groups = np.array([0, 1, 1, 9, 30])
    weights = np.linspace(1, 2, 30, dtype=np.float32)
    squared = np.array([True, False, True])
    members = (np.arange(30) >= groups[:-1, None]) & (np.arange(30) < groups[1:, None])
    members = members * weights
    expected = np.where(
        squared.repeat(1 << SLOT_BITS), (members @ values**2) ** 0.5, members @ values
    )
    parts = sparse(values).split(VIEW_STARTS)
    bounds, features, sums = pool(*parts.arrays, groups, weights, squared, 1 << SLOT_BITS)
    np.testing.assert_allclose(dense(bounds[::VIEWS], features, sums), expected, 1e-5)
    assert np.diff(bounds).tolist() == (by_view(expected) > 0).sum(axis=2).ravel().tolist()


def test_shared_features_are_discounted_by_how_many_candidates_have_them():
    targets, candidates = matrix(4, 0), matrix(20, 1)
    shortlists = [[3, 1, 19], [], [7], list(range(20))]
    # Spread out like this, different features end in the same bits.
    one, other = (
        SparseRows(rows.bounds, rows.indices << 12, rows.values)
        for rows in (sparse(targets), sparse(candidates).split(VIEW_STARTS))
    )
    bounds = np.cumsum([0, *map(len, shortlists)])
    rows = np.array([row for own in shortlists for row in own])
    room = np.zeros(WIDTH << 12, np.uint32)
    cosines, exclusive = shared_sums(*one.arrays, *other.arrays, bounds, rows, VIEWS, room)
    for number, own in enumerate(shortlists):
        terms = targets[number] * candidates[own]
        discounted = terms / np.maximum((terms != 0).sum(axis=0), 1) ** 0.5
        for found, expected in ((cosines, terms), (exclusive, discounted)):
            sums = expected.reshape(len(own), VIEWS, 1 << SLOT_BITS).sum(axis=2)
            np.testing.assert_allclose(found[bounds[number] : bounds[number + 1]], sums, 1e-5)


@pytest.mark.parametrize("limit", [1, 2, 5, 60])
def test_the_best_are_those_that_sorting_finds_and_ties_go_to_the_first(limit):
    chance = np.random.default_rng(limit)
    scores = (chance.integers(-6, 6, (20, 9)) * 700.25).astype(np.float32)
    rows = chance.integers(20, size=50)
    allowed = chance.random((9, 50)) < np.linspace(0, 1, 9)[:, None]
    nearest = Nearest(np.packbits(allowed, axis=1), limit)
    nearest.add(scores, rows[:13], 0)
    nearest.add(scores, rows[13:], 13)
    for own, mask, (numbers, best) in zip(scores[rows].T, allowed, nearest, strict=True):
        expected = [n for n in np.argsort(-own, kind="stable") if mask[n]][:limit]
        assert (numbers.tolist(), best.tolist()) == (expected, own[expected].tolist())


def test_softening_is_the_inverse_hyperbolic_sine():
    values = np.array([-5e4, -7, -0.01, 0, 0.3, 900], np.float32)
    np.testing.assert_allclose(softened(values), 6 * np.arcsinh(values / 6), 1e-5, 1e-5)


def test_a_kernel_runs_where_its_machine_code_cannot_be_stored():
    # Made from a string, it has no folder beside it.
    assert (
        kernel(eval("lambda values: values.sum()"))(np.frombuffer(bytes([1, 2, 3]), np.uint8)) == 6
    )


def test_an_index_that_holds_no_vector_ranks_alike_in_any_number_of_passes(monkeypatch):
    texts = [*TEXTS, TEXTS[0]]
    expected = list(Index(texts).neighbours(5))
    monkeypatch.setattr(index, "_PASS_TARGETS", 17)
    found = Index(texts, count=RememberedCounts(0), keep_vectors=False).neighbours(5)
    for one, other in zip(found, expected, strict=True):
        assert one.positions.tolist() == other.positions.tolist()
        assert one.scores == pytest.approx(other.scores, abs=0.01)


def test_counts_are_the_same_whether_or_not_they_were_remembered():
    count = RememberedCounts(1)
    count(TEXTS[2:4])
    texts = ["", *TEXTS[:6], ""]
    for found, expected in zip(count(texts).arrays, count_features(texts).arrays, strict=True):
        assert np.array_equal(found, expected)
    assert len(count._rows) == 2


def test_profiles_score_alike_in_one_block_and_in_several(monkeypatch):
    layout = Layout.of(TEXTS)
    groups = [[place, place + 1] for place in range(4, len(TEXTS) - 1, 2)]
    targets = [[0], [1], [2, 3]]
    expected = Pooler(layout).scores(targets, groups)
    monkeypatch.setattr(profiles, "_BLOCK_PROFILES", len(groups) // 2)
    # Only the floor under the deviations belongs to a block.
    found = Pooler(layout).scores(targets, groups)
    assert np.median(abs(found - expected)) < 0.01
    assert found.argmax(axis=1).tolist() == expected.argmax(axis=1).tolist()
