"""Learns the reranker, from searches among authors that the rest of the model has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from das_linking.batching import OnProgress
from das_linking.learning.descent import TrainingBatch, train
from das_linking.learning.held_back import Labelled
from das_linking.learning.network import Network
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.index import Index
from das_linking.ranking.reranking import (
    DEPTH,
    LEARNED_INPUTS,
    ORDER_KEEPING_INPUTS,
    learned_inputs,
)
from das_linking.sparse import Floats

_HIDDEN = 48
_STEPS = 4000
_PAIRS_IN_A_STEP = 2048
_TARGETS_OF_A_PART = 1500


@dataclass(frozen=True)
class Pairs:
    """Targets with their candidates: the reranker's inputs for each pair, and 1 for one author."""

    inputs: Floats
    same_author: Floats


def gather_pairs(texts: Labelled, model: StyleModel, on_progress: OnProgress) -> Pairs | None:
    """None where the texts are too few or too long to give any target a full list."""
    inputs = []
    same_author = []
    for number, corpus in enumerate(_corpora(texts)):
        index = Index(corpus.texts, style_model=model)
        targets = corpus.texts[: _TARGETS_OF_A_PART if number else None]
        for target, (positions, evidence) in enumerate(index.evidence(targets, corpus.candidates)):
            if evidence and len(positions) == DEPTH:
                inputs.append(learned_inputs(evidence, len(corpus.texts)))
                same_author.append(corpus.authors[positions] == corpus.authors[target])
            on_progress("comparing", target, len(targets))
    if not inputs:
        return None
    return Pairs(np.concatenate(inputs), np.concatenate(same_author).astype(np.float32))


def fit_reranker(pairs: Pairs, *, reorders: bool) -> Network:
    """Fit a network for the log odds of one author. Unless it `reorders`, it only calibrates."""
    generator = np.random.default_rng(0)
    mean = pairs.inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
    deviation = pairs.inputs.std(axis=0, dtype=np.float64).astype(np.float32) + np.float32(0.01)
    used = np.arange(LEARNED_INPUTS) < (LEARNED_INPUTS if reorders else ORDER_KEEPING_INPUTS)

    def batch_for(step: int) -> TrainingBatch:
        rows = generator.integers(len(pairs.inputs), size=_PAIRS_IN_A_STEP)
        truth = pairs.same_author[rows, None]
        inputs = used * (pairs.inputs[rows] - mean) / deviation
        return inputs, lambda logits: (expit(logits) - truth) / len(rows)

    direct = np.eye(LEARNED_INPUTS, 1, dtype=np.float32)
    start = Network.starting_as(direct, _HIDDEN if reorders else 0, generator)
    share = np.clip(pairs.same_author.mean(), 0.001, 0.999)
    start.outer_bias[:] = np.log(share / (1 - share))
    steps = min(_STEPS, max(500, len(pairs.inputs) // 300))
    network = train(start, batch_for, steps=steps, rate=0.01, decay=0.05)
    return network.reading_raw(mean, deviation)


def _corpora(texts: Labelled) -> Iterator[Labelled]:
    """Make the whole corpus and smaller sets of its authors, since a probability depends on size.

    Authors keep all their texts. The network cannot see how many those are, and would hedge.
    """
    generator = np.random.default_rng(0)
    yield texts
    for share in (0.3, 0.08, 0.03):
        authors = generator.random(texts.authors.max() + 1) < share
        kept = authors[texts.authors]
        if kept.sum() > DEPTH:
            yield texts.take(np.flatnonzero(kept))
