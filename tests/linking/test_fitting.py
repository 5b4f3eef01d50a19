"""A style model is fitted on odd passages, and tried on the even ones."""

import random
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest

from das_linking import fit_style_model
from das_linking.features.counts import count_features
from tests.support import speeches

ROWS = [row for row in speeches.all_rows() if row["year"] > "1950"]
FITTING = ROWS[1::2]
TESTING = ROWS[::2]


def fitted(authors):
    return fit_style_model([row["text"] for row in FITTING], authors)


def nearest_shares_author(model):
    """By the model's vectors alone, so that the other views cannot cover for it."""
    vectors = model.project(count_features([row["text"] for row in TESTING]))
    cosines = vectors @ vectors.T - 9 * np.eye(len(vectors))
    nearest = (TESTING[position] for position in cosines.argmax(axis=1))
    return fmean(a["author"] == b["author"] for a, b in zip(TESTING, nearest, strict=True))


@pytest.mark.slow
def test_a_fitted_model_finds_authors_far_more_often_than_a_random_one():
    authors = [row["author"] for row in FITTING]
    model = fitted(authors)
    noise = np.random.default_rng(0).normal(size=model.projection.shape).astype(np.float32)
    random_model = replace(model, projection=noise, offset=0 * model.offset)
    mislabelled = fitted(random.Random(0).sample(authors, len(authors)))
    # Chance is about one in twelve.
    assert nearest_shares_author(model) > 0.35
    assert nearest_shares_author(random_model) < 0.2
    assert nearest_shares_author(mislabelled) < 0.2


@pytest.mark.parametrize(
    ("texts", "authors", "words"),
    [
        (["a b", "a c"], ["x"], "authors for 1"),
        (["a b", "a c"], ["x", "x"], "needs two authors"),
        (["a b", "a c"], ["x", "y"], "two texts by one"),
        (["a", "b", "c"], ["x", "x", "y"], "nothing in common"),
    ],
)
def test_texts_with_nothing_to_learn_are_refused(texts, authors, words):
    with pytest.raises(ValueError, match=words):
        fit_style_model(texts, authors)
