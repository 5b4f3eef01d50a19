"""A fitted style model: what labelled authors taught about which likenesses count."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from das_linking.features.views import MODEL_WEIGHT, STYLE_FEATURES, VIEW_STARTS
from das_linking.learning.network import Network
from das_linking.sparse import Floats, Indices, Row, SparseRows

#: How many discriminants make a view, where no embedding reads them.
MAX_DIMENSIONS = 128


class NothingToLearn(ValueError):
    """The texts or their labels give a style model nothing to learn from."""


@dataclass(frozen=True)
class StyleModel:
    """A view in which one author's texts lie together, and the parts that help it.

    `fit_style_model` makes one.
    """

    #: The features that it reads, and a row of the projection for each.
    vocabulary: Indices
    projection: Floats
    offset: Floats
    #: The short digests of the texts that it was fitted on.
    fitted_on: NDArray[np.uint64]
    #: Turns the projection into the view's vector. Without it, the projection is that vector.
    embedding: Network | None = None
    #: The view's part in the score. None leaves it to the number of dimensions.
    weight: float | None = None
    #: Features, and a factor for the value of each.
    faithfulness: Row | None = None
    #: Gives the second stage's scores, as the log odds of one author.
    reranker: Network | None = None

    @property
    def dimensions(self) -> int:
        return len(self.embedding.outer_bias if self.embedding else self.offset)

    @property
    def view_weight(self) -> float:
        if self.weight is not None:
            return self.weight
        # A model from few authors has few dimensions, and deserves less trust.
        return MODEL_WEIGHT * math.sqrt(self.dimensions / MAX_DIMENSIONS)

    @cached_property
    def fingerprint(self) -> str:
        hashed = hashlib.sha256(self.projection.tobytes())
        for part in (self.embedding, self.faithfulness, self.reranker):
            for array in part or ():
                hashed.update(np.asarray(array).tobytes())
        if self.weight is not None:
            hashed.update(np.float64(self.weight).tobytes())
        return hashed.hexdigest()[:16]

    def count_fitted(self, digests: Iterable[str]) -> int:
        """Count how many of the texts with these digests it was fitted on."""
        return int(np.isin(short_digests(digests), self.fitted_on).sum())

    def project(self, counts: SparseRows) -> Floats:
        """Project each text to a unit vector."""
        inputs = model_inputs(counts, self._columns)
        dense = np.zeros((len(inputs), len(self.vocabulary)), np.float32)
        dense[np.arange(len(inputs)).repeat(inputs.sizes), inputs.indices] = inputs.values
        vectors = dense @ self.projection - self.offset
        if self.embedding:
            vectors = self.embedding.outputs(vectors)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)

    @cached_property
    def _columns(self) -> NDArray[np.uint16]:
        return vocabulary_columns(self.vocabulary)


def short_digests(digests: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([int(text[:16], 16) for text in digests], np.uint64)


def vocabulary_columns(vocabulary: Indices) -> NDArray[np.uint16]:
    """Give each feature its place in the vocabulary, counted from one, or else zero."""
    columns = np.zeros(STYLE_FEATURES, np.uint16)
    columns[vocabulary] = np.arange(1, len(vocabulary) + 1)
    return columns


def model_inputs(counts: SparseRows, columns: NDArray[np.uint16]) -> SparseRows:
    """1 + log count, at unit length in each view, for the vocabulary. It depends on no corpus."""
    damped = counts.with_values(1 + np.log(counts.values))
    values = damped.split(VIEW_STARTS).normalised()
    own_columns = columns.take(counts.indices).astype(np.uint32)
    return SparseRows(counts.bounds, own_columns - 1, values).where(own_columns > 0)
