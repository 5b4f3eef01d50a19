"""Learns an embedding on top of the discriminants, with a supervised contrastive loss.

Trained on the features themselves, such a network learns its authors by heart and does worse than
the discriminants. On top of them it does better, and needs no more than NumPy.
"""

from functools import partial

import numpy as np
from scipy.special import softmax

from das_linking.batching import OnProgress
from das_linking.learning.descent import TrainingBatch, train
from das_linking.learning.network import Network
from das_linking.sparse import Floats, Positions

DIMENSIONS = 192

_HIDDEN = 512
_STEPS = 800
_AUTHORS_IN_A_BATCH = 256
_TEXTS_OF_EACH = 4
_TEMPERATURE = 0.07
# The discriminants place their own texts too well. Noise makes those as hard as new ones.
_NOISE = 0.4


def fit_embedding(discriminants: Floats, authors: Positions, on_progress: OnProgress) -> Network:
    """Train a network that brings one author's texts together.

    `discriminants` has a row for each text. Some author must have two.
    """
    generator = np.random.default_rng(0)
    width = discriminants.shape[1]
    deviation = np.full(width, discriminants.std(), np.float32)
    by_author = np.split(np.argsort(authors, kind="stable"), np.bincount(authors).cumsum())
    works = [own for own in by_author if len(own) > 1]
    # Few authors are soon learned.
    steps = min(_STEPS, max(50, len(authors) // 100))

    def batch_for(step: int) -> TrainingBatch:
        on_progress("embedding", step, steps)
        chosen = generator.permutation(len(works))[:_AUTHORS_IN_A_BATCH]
        rows = np.concatenate(
            [generator.permutation(works[one])[:_TEXTS_OF_EACH] for one in chosen]
        )
        noise = _NOISE * generator.standard_normal((len(rows), width), np.float32)
        return discriminants[rows] / deviation + noise, partial(loss_slope, authors=authors[rows])

    direct = np.eye(width, min(width, DIMENSIONS), dtype=np.float32)
    start = Network.starting_as(direct, _HIDDEN, generator)
    network = train(start, batch_for, steps=steps, rate=0.002, decay=0.1)
    return network.reading_raw(np.zeros(width, np.float32), deviation)


def loss_slope(outputs: Floats, authors: Positions) -> Floats:
    """Compute the gradient of the cross-entropy of picking each text's siblings by cosine."""
    lengths = np.linalg.norm(outputs, axis=1, keepdims=True)
    units = outputs / lengths
    logits = units @ units.T / _TEMPERATURE
    np.fill_diagonal(logits, -np.inf)
    siblings = (authors[:, None] == authors).astype(outputs.dtype)
    np.fill_diagonal(siblings, 0)
    at_logits = softmax(logits, axis=1) - siblings / siblings.sum(axis=1, keepdims=True)
    at_units = (at_logits @ units + at_logits.T @ units) / (_TEMPERATURE * len(units))
    along = (at_units * units).sum(axis=1, keepdims=True)
    slope: Floats = (at_units - along * units) / lengths
    return slope
