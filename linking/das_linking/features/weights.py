"""Turns counts into vectors that have unit length in each view, by what a corpus says is rare."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from das_linking.features.counts import Embeddings
from das_linking.features.views import (
    ALL_FEATURES,
    DENSE_VIEW,
    DENSE_WEIGHT,
    MODEL_VIEW,
    SLOT_BITS,
    SLOTS,
    STYLE_FEATURES,
    STYLE_VIEWS,
    VIEW_COUNT,
    VIEW_STARTS,
)
from das_linking.features.weight_kernels import count_up, weigh, weighted_sums
from das_linking.learning.style_model import StyleModel
from das_linking.sparse import Floats, Mask, Positions, SparseRows

Arrays = dict[str, NDArray[Any]]

#: Beyond this distance a corpus is unlike what its model was fitted on.
MAX_MODEL_DISTANCE = 0.06

_COUNTED = np.array([view.counted for view in STYLE_VIEWS.values()] + [False, False])


@dataclass(frozen=True)
class UnitVectors:
    """A batch of texts, each at unit length in every view that it has."""

    #: A row for each text and view: text 0's views, then text 1's, and so on.
    parts: SparseRows

    @classmethod
    def of(cls, rows: SparseRows) -> "UnitVectors":
        return cls(rows.split(VIEW_STARTS))

    def __len__(self) -> int:
        return len(self.parts) // VIEW_COUNT

    @property
    def rows(self) -> SparseRows:
        """Return a row for each text."""
        return SparseRows(self.parts.bounds[::VIEW_COUNT], self.parts.indices, self.parts.values)

    @property
    def present(self) -> Mask:
        """Say by text and view whether there is a value. A very short text has empty views."""
        return self.parts.sizes.reshape(-1, VIEW_COUNT) > 0

    def sizes_of(self, texts: Positions) -> Positions:
        """Count the features of these texts, with a column for each view."""
        bounds = self.parts.bounds
        return (
            bounds[1:].reshape(-1, VIEW_COUNT)[texts] - bounds[:-1].reshape(-1, VIEW_COUNT)[texts]
        )

    def between(self, start: int, end: int) -> "UnitVectors":
        return UnitVectors(self.parts.between(start * VIEW_COUNT, end * VIEW_COUNT))

    def in_view(self, view: int) -> SparseRows:
        """Return a row for each text, with indices counted from the view's first."""
        rows = self.parts.take(np.arange(view, len(self.parts), VIEW_COUNT))
        return SparseRows(rows.bounds, rows.indices - VIEW_STARTS[view], rows.values)


@dataclass(frozen=True)
class Weights:
    """What is learned from a corpus about each feature. It is all that a query needs."""

    #: Each style feature's idf, to its view's power, times any factor from the model.
    rarity: Floats
    #: The mean of the corpus's unit vectors.
    centroid: Floats
    model: StyleModel | None
    #: How many distinct texts it was learned from.
    documents: int

    @classmethod
    def of(cls, counts: Iterable[SparseRows], model: StyleModel | None) -> "Weights":
        """Learn each feature's rarity from the counts of distinct texts. The centroid is left at zero."""
        frequencies = np.zeros(STYLE_FEATURES, np.uint32)
        documents = 0
        for batch in counts:
            batch.check_width(STYLE_FEATURES)
            count_up(batch.indices, frequencies)
            documents += len(batch)
        rarity = with_faithfulness(rarities(frequencies, documents), model)
        return cls(rarity, np.zeros(ALL_FEATURES, np.float32), model, documents)

    @property
    def view_weights(self) -> Floats:
        model_weight = self.model.view_weight if self.model else 0
        style = [view.weight for view in STYLE_VIEWS.values()]
        return np.array([*style, model_weight, DENSE_WEIGHT], np.float32)

    @property
    def model_distance(self) -> float:
        """Measure how far the corpus lies from the texts that its model was fitted on, from 0 to 1.

        Those lie all around zero in the model's view, and texts of another kind to one side. This is
        the mean cosine there between two of the corpus's texts.
        """
        centre = self.centroid[MODEL_VIEW * SLOTS : DENSE_VIEW * SLOTS]
        pairs = max(self.documents - 1, 1)
        return max(0.0, (self.documents * float(centre @ centre) - 1) / pairs)

    @cached_property
    def unlike_model(self) -> bool:
        return self.model_distance > MAX_MODEL_DISTANCE

    def unit_vectors(self, embeddings: Embeddings) -> UnitVectors:
        counts = embeddings.counts
        counts.check_width(STYLE_FEATURES)
        bounds, values = weigh(*counts.arrays, self.rarity, _COUNTED, SLOT_BITS)
        units = UnitVectors(SparseRows(bounds, counts.indices, values))
        if self.model:
            units = _with_view(units, MODEL_VIEW, self.model.project(embeddings.counts))
        if embeddings.dense.size:
            units = _with_view(units, DENSE_VIEW, embeddings.dense)
        return units

    def mean_similarities(self, units: UnitVectors) -> Floats:
        """Return each text's mean cosine with the corpus's texts, with a column for each view."""
        units.parts.check_width(len(self.centroid))
        return weighted_sums(*units.parts.arrays, self.centroid).reshape(-1, VIEW_COUNT)

    def to_arrays(self) -> Arrays:
        seen = self.centroid != 0
        return {
            "seen": np.packbits(seen),
            "rarity": self.rarity[seen[:STYLE_FEATURES]],
            "centroid": self.centroid[seen],
            "documents": np.array([self.documents]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, model: StyleModel | None) -> "Weights":
        seen = np.flatnonzero(np.unpackbits(arrays["seen"]).view(bool))
        documents = int(arrays["documents"][0])
        rarity = rarities(np.zeros(len(STYLE_VIEWS), np.uint32), documents).repeat(SLOTS)
        rarity = with_faithfulness(rarity, model)
        rarity[seen[seen < STYLE_FEATURES]] = arrays["rarity"]
        centroid = np.zeros(ALL_FEATURES, np.float32)
        centroid[seen] = arrays["centroid"]
        return cls(rarity, centroid, model, documents)


def rarities(frequencies: NDArray[np.uint32], documents: int) -> Floats:
    """Compute each feature's idf, to its view's power. It is smoothed, so finite for an unseen one."""
    idf = np.log((1 + documents) / (1 + np.arange(documents + 1))) + 1
    by_view = zip(STYLE_VIEWS.values(), frequencies.reshape(len(STYLE_VIEWS), -1), strict=True)
    return np.concatenate([(idf**view.idf_power).astype(np.float32)[own] for view, own in by_view])


def with_faithfulness(rarity: Floats, model: StyleModel | None) -> Floats:
    if model is None or model.faithfulness is None:
        return rarity
    weighed = rarity.copy()
    weighed[model.faithfulness.indices] *= model.faithfulness.values
    return weighed


def _with_view(units: UnitVectors, view: int, vectors: Floats) -> UnitVectors:
    return UnitVectors.of(units.rows.extended(SparseRows.from_dense(vectors, view * SLOTS)))
