"""A fitted style model: a projection of common features on which one author's texts lie together."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from das_linking.sparse import Floats, Indices, SparseRows
from das_linking.views import STYLE_FEATURES, VIEW_STARTS

MAX_DIMENSIONS = 128


class NothingToLearn(ValueError):
    """The texts or their labels give a style model nothing to learn from."""


@dataclass(frozen=True)
class StyleModel:
    """The directions in which labelled authors differed most. `fit_style_model` makes one."""

    #: The features that it reads, and a row of the projection for each.
    vocabulary: Indices
    projection: Floats
    offset: Floats
    #: The short digests of the texts that it was fitted on.
    fitted_on: NDArray[np.uint64]

    @property
    def dimensions(self) -> int:
        return len(self.offset)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.projection.tobytes()).hexdigest()[:16]

    def count_fitted(self, digests: Iterable[str]) -> int:
        """How many of the texts with these digests it was fitted on."""
        return int(np.isin(short_digests(digests), self.fitted_on).sum())

    def project(self, counts: SparseRows) -> Floats:
        """A unit vector for each text."""
        inputs = model_inputs(counts, self._columns)
        dense = np.zeros((len(inputs), len(self.vocabulary)), np.float32)
        dense[np.arange(len(inputs)).repeat(inputs.sizes), inputs.indices] = inputs.values
        vectors = dense @ self.projection - self.offset
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)

    @cached_property
    def _columns(self) -> NDArray[np.uint16]:
        return vocabulary_columns(self.vocabulary)


def short_digests(digests: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([int(text[:16], 16) for text in digests], np.uint64)


def vocabulary_columns(vocabulary: Indices) -> NDArray[np.uint16]:
    """By feature: its place in the vocabulary, counted from one, or else zero."""
    columns = np.zeros(STYLE_FEATURES, np.uint16)
    columns[vocabulary] = np.arange(1, len(vocabulary) + 1)
    return columns


def model_inputs(counts: SparseRows, columns: NDArray[np.uint16]) -> SparseRows:
    """1 + log count, at unit length in each view, for the vocabulary. It depends on no corpus."""
    damped = counts.with_values(1 + np.log(counts.values))
    values = damped.split(VIEW_STARTS).normalised()
    own_columns = columns.take(counts.indices).astype(np.uint32)
    return SparseRows(counts.bounds, own_columns - 1, values).where(own_columns > 0)
