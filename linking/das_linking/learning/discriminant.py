"""Fits linear discriminants of authors, as speaker verification does.

It finds the directions in which authors differ most, measured against how much each differs from
text to text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array

from das_linking.batching import OnProgress, map_in_threads
from das_linking.features.counts import count_features
from das_linking.features.views import SLOT_BITS, STYLE_FEATURES, STYLE_VIEWS
from das_linking.learning.style_model import NothingToLearn, model_inputs, vocabulary_columns
from das_linking.sparse import Floats, Indices, Positions, SparseRows

_DIRECTIONS = 384
_BATCH_TEXTS = 2000
# Subspace iteration finds the leading directions far sooner than a full eigendecomposition.
_ITERATIONS = 5
_SPARE_DIRECTIONS = 50


@dataclass(frozen=True)
class Discriminants:
    """A projection of the vocabulary's features, with its strongest direction first."""

    vocabulary: Indices
    projection: Floats
    #: Where it puts the mean text, and each text beside that.
    offset: Floats
    texts: Floats


def fit_discriminants(
    texts: Sequence[str], authors: Positions, on_progress: OnProgress
) -> Discriminants:
    """Fit the linear discriminants of the authors. `authors` are numbered from zero, without a gap."""
    vocabulary = _vocabulary(texts, on_progress)
    columns = vocabulary_columns(vocabulary)
    rows = SparseRows.concatenate(
        [model_inputs(counts, columns) for counts in _counts(texts, "reading", on_progress)]
    )
    inputs = csr_array(
        (rows.values, rows.indices.view(np.int32), rows.bounds), (len(rows), len(vocabulary))
    )
    projection, offset = _discriminants(inputs, authors, on_progress)
    return Discriminants(vocabulary, projection, offset, inputs @ projection - offset)


def _counts(texts: Sequence[str], stage: str, on_progress: OnProgress) -> Iterator[SparseRows]:
    starts = range(0, len(texts), _BATCH_TEXTS)
    batches = (texts[start : start + _BATCH_TEXTS] for start in starts)
    for start, counts in zip(starts, map_in_threads(count_features, batches), strict=True):
        on_progress(stage, start, len(texts))
        yield counts


def _vocabulary(texts: Sequence[str], on_progress: OnProgress) -> Indices:
    frequencies = np.zeros(STYLE_FEATURES, np.int32)
    for counts in _counts(texts, "counting", on_progress):
        np.add.at(frequencies, counts.indices, np.int32(1))
    shared = np.flatnonzero(frequencies > 1)
    ranked = shared[np.argsort(-frequencies[shared], kind="stable")]
    kept = np.concatenate(
        [
            ranked[ranked >> SLOT_BITS == number][: view.model_features]
            for number, view in enumerate(STYLE_VIEWS.values())
        ]
    )
    if not len(kept):
        raise NothingToLearn("The texts have nothing in common to learn from. Give longer ones.")
    return np.sort(kept).astype(np.uint32)


def _discriminants(
    inputs: csr_array, authors: Positions, on_progress: OnProgress
) -> tuple[Floats, Floats]:
    """Return the projection, and where it puts the mean text."""
    texts, width = inputs.shape
    sizes = np.bincount(authors)
    averaging = csr_array(((1 / sizes[authors]).astype(np.float32), (authors, np.arange(texts))))
    author_means = (averaging @ inputs).toarray()
    mean = inputs.mean(axis=0).astype(np.float32)

    within = _within_covariance(inputs, authors, author_means, on_progress)
    root = linalg.cholesky(within, lower=True, overwrite_a=True)
    whiten = partial(linalg.solve_triangular, root, lower=True, check_finite=False)
    between = (author_means - mean) * np.sqrt(sizes / len(sizes)).astype(np.float32)[:, None]

    dimensions = min(_DIRECTIONS, len(sizes) - 1, width)
    shape = (width, min(dimensions + _SPARE_DIRECTIONS, width))
    basis = np.random.default_rng(0).standard_normal(shape, np.float32)
    for _ in range(_ITERATIONS):
        stretched = whiten(between.T @ (between @ whiten(basis, trans="T")))
        basis, _ = linalg.qr(stretched, mode="economic")
    basis = whiten(basis, trans="T")
    _, spreads, rotation = linalg.svd(between @ basis, full_matrices=False)
    # Stronger directions count a little more.
    projection = basis @ rotation[:dimensions].T * spreads[:dimensions] ** 0.3
    return projection, mean @ projection


def _within_covariance(
    inputs: csr_array, authors: Positions, author_means: Floats, on_progress: OnProgress
) -> Floats:
    """Compute the covariance of texts about their author's mean. Only the lower triangle is filled."""
    texts, width = inputs.shape
    freedom = texts - len(author_means)
    within = np.zeros((width, width), np.float32, order="F")
    for start in range(0, texts, _BATCH_TEXTS):
        on_progress("fitting", start, texts)
        batch = slice(start, start + _BATCH_TEXTS)
        residues = inputs[batch].toarray() - author_means[authors[batch]]
        within = linalg.blas.ssyrk(
            1 / freedom, residues.T, beta=1, c=within, lower=True, overwrite_c=True
        )
    # The fewer texts there are for each feature, the less their covariance is believed.
    within[np.diag_indices(width)] += (0.1 + width / freedom) * within.diagonal().mean() + 1e-9
    return within
