"""The second stage, held to its formula in docs/method.md."""

import math
from collections import Counter
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from das_linking import Index
from das_linking.features.counts import count_features
from das_linking.ranking import reranking
from das_linking.ranking.reranking import Reranked, depth
from tests.linking.test_index import TEXTS, VIEWS
from tests.support import speeches


def plain_second_stage(corpus, target):
    """For a target in a corpus that is its own sample and reference, term by term and in float64."""
    counted = [
        dict(zip(*map(np.ndarray.tolist, row), strict=True)) for row in count_features(corpus)
    ]
    frequency = Counter(feature for counts in counted for feature in counts)
    others = ~np.eye(len(corpus), dtype=bool)
    first = np.zeros(others.shape)
    second = np.zeros(len(corpus))
    for view, (weight, power, counts_matter) in enumerate(VIEWS):
        features = [feature for feature in frequency if feature >> 20 == view]
        counts = np.array([[own.get(feature, 0) for feature in features] for own in counted])
        idf = np.array([math.log((1 + len(corpus)) / (1 + frequency[f])) + 1 for f in features])
        vectors = (counts > 0) * idf**power * (1 + counts_matter * np.log(np.maximum(counts, 1)))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = vectors @ vectors.T
        centred = cosines - cosines.mean(axis=1, keepdims=True)
        deviations = np.maximum(centred.std(axis=0, where=others), 1e-3)
        deviations = np.maximum(deviations, np.median(deviations) / 2)
        z = (centred - centred.mean(axis=0, where=others)) / deviations
        first += weight * z
        holders = np.maximum((counts[others[target]] > 0).sum(axis=0), 1)
        exclusive = vectors @ (vectors[target] / np.sqrt(holders)) / deviations
        soft = 6 * np.arcsinh(z / 6)
        second += weight * (soft[target] + soft[:, target] + 0.8 * exclusive)
    best = [np.sort(row[kept])[-25:] for row, kept in zip(first, others, strict=True)]
    return second - 0.85 * np.minimum(best, 25).mean(axis=1)


def test_the_second_stage_is_the_plain_formula():
    corpus = TEXTS[:50]
    found = list(Index(corpus).neighbours(limit=len(corpus)))[7]
    expected = plain_second_stage(corpus, 7)
    assert found.scores == pytest.approx(expected[found.positions], rel=1e-4, abs=2e-3)
    assert list(found.scores) == sorted(found.scores, reverse=True)
    assert list(found.first_scores) != sorted(found.first_scores, reverse=True)


@pytest.mark.slow
def test_it_reorders_the_first_hundred_alone_whatever_the_limit_and_finds_more_authors():
    rows = speeches.all_rows()[::3]
    texts = [row["text"] for row in rows]
    index = Index(texts)
    first, second = (list(index.neighbours(120, rerank=rerank)) for rerank in (False, True))
    for before, after in zip(first, second, strict=True):
        assert set(before.positions[:100]) == set(after.positions[:100])
        assert list(before.positions[100:]) == list(after.positions[100:])
    (few,) = index.search(texts[:1], 3, candidates=lambda _: np.arange(len(texts)) != 0)
    assert list(few.positions) == list(second[0].positions[:3])

    def precision(rankings):
        pairs = zip(rows, rankings, strict=True)
        return fmean(
            rows[p]["author"] == row["author"] for row, n in pairs for p in n.positions[:5]
        )

    assert precision(second) > precision(first)


@given(
    st.lists(st.floats(-50, 50), min_size=1, max_size=20), st.lists(st.floats(0, 5), max_size=20)
)
def test_those_beyond_it_stay_below_in_their_order(scores, gaps):
    first = [100.0] * len(scores) + (100 - np.cumsum(gaps)).tolist()
    order, merged = Reranked(np.round(scores, 5)).merged(first)
    assert list(order[len(scores) :]) == list(range(len(scores), len(first)))
    assert list(merged) == sorted(merged, reverse=True)


def test_of_long_texts_only_as_many_are_read_again_as_the_limit_allows():
    quarter = reranking.MAX_BYTES // 4
    assert [depth([size] * 500) for size in (1000, quarter, 3 * quarter)] == [100, 4, 0]
