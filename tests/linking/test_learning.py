"""The parts of a fit, each against a worked example or a numerical gradient."""

from functools import partial

import numpy as np
import pytest
from scipy.special import expit, log_softmax

from das_linking.evaluation.intervals import paired_interval
from das_linking.learning.contrastive import loss_slope
from das_linking.learning.descent import gradients
from das_linking.learning.faithfulness import fit_faithfulness
from das_linking.learning.network import Network
from das_linking.learning.reranker_fitting import Pairs, fit_reranker
from das_linking.ranking.reranking import LEARNED_INPUTS
from das_linking.sparse import Row, SparseRows


def test_the_contrastive_gradient_is_that_of_its_loss():
    generator = np.random.default_rng(0)
    authors = np.repeat([0, 1, 2], [2, 3, 2])
    inputs = generator.normal(size=(7, 4))
    network = Network(*(generator.normal(size=s) for s in [(4, 3), (4, 5), 5, (5, 3), 3]))

    def loss():
        outputs = network.outputs(inputs)
        units = outputs / np.linalg.norm(outputs, axis=1, keepdims=True)
        picked = log_softmax(units @ units.T / 0.07 - 1e9 * np.eye(7), axis=1)
        siblings = (authors[:, None] == authors) & ~np.eye(7, dtype=bool)
        return -picked.mean(axis=1, where=siblings).mean()

    slopes = gradients(network, inputs, partial(loss_slope, authors=authors))
    for array, slope in zip(network, slopes, strict=True):
        for place in np.ndindex(array.shape):
            before = loss()
            array[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[place], abs=1e-3)


def test_a_feature_that_authors_keep_gains_and_one_that_they_share_at_random_loses():
    habit, topic = 1, 2

    def works(author):
        # A tenth of all texts have each.
        rows = [[habit] * (author % 10 == 0) + [topic] * (text == 0) for text in range(10)]
        return SparseRows.of(
            [Row(np.array(r, np.uint32), np.ones(len(r), np.float32)) for r in rows]
        )

    factors = dict(zip(*fit_faithfulness(map(works, range(300))), strict=True))
    assert factors[habit] > 1.1
    assert factors[topic] < 0.9


@pytest.mark.parametrize("reorders", [True, False])
@pytest.mark.slow
def test_a_reranker_gives_the_true_probability_of_what_it_may_read(reorders):
    generator = np.random.default_rng(0)
    inputs = generator.normal(5, 3, (60_000, LEARNED_INPUTS)).astype(np.float32)
    truth = expit(inputs[:, 0] - 8 + reorders * (3 - abs(inputs[:, -1] - 5)) / 2)
    same = (generator.random(len(truth)) < truth).astype(np.float32)
    network = fit_reranker(Pairs(inputs, same), reorders=reorders)
    assert abs(expit(network.outputs(inputs)[:, 0]) - truth).mean() < 0.035
    assert network.direct[-1].any() == reorders


@pytest.mark.parametrize("texts_each", [1, 5])
@pytest.mark.parametrize(
    ("wins", "losses"), [(0.02, 0), (0.1, 0), (0.1, 0.05), (0.3, 0.1), (0.7, 0)]
)
def test_a_paired_interval_holds_95_percent_at_25_targets(wins, losses, texts_each):
    """With five texts each, an author's fare alike more often than not."""
    generator = np.random.default_rng(0)
    authors = np.arange(25) // texts_each
    draw = partial(generator.choice, [1, -1, 0], p=[wins, losses, 1 - wins - losses], size=25)
    covered = 0
    widths = []
    for _ in range(1000):
        differences = np.where(generator.random(25) < 0.7, draw()[authors], draw())
        low, high = paired_interval(differences, authors)
        covered += low <= wins - losses <= high
        widths.append(high - low)
    assert covered >= 945
    assert texts_each > 1 or np.mean(widths) < 0.55
