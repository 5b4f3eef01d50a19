"""What a corpus teaches about its features, and how that is kept as bytes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import safetensors.numpy

from das_retriever.scoring import (
    FEATURES,
    VIEWS,
    Calibration,
    Floats,
    Vector,
    inverse_frequencies,
    mean_similarity,
    unit_vector,
)
from das_serving.features import SLOT_BITS
from das_serving.messages import Embedding

if TYPE_CHECKING:
    from das_retriever.similarity import Rows

SAMPLE_SIZE = 500
# With fewer distinct texts, a deviation rests on two numbers or less.
_MIN_SAMPLE_SIZE = 4
_MIN_DEVIATION = 1e-4


@dataclass(frozen=True)
class Weights:
    """What a query needs: each feature's idf, and the mean of the corpus's unit vectors."""

    idf: Floats
    centroid: Floats

    @classmethod
    def fit(cls, embeddings: Callable[[], Iterable[Embedding]]) -> Self:
        """Learn from two passes over the distinct texts. Copies would make a text look bland."""
        frequencies = np.zeros(FEATURES, np.uint32)
        documents = 0
        for embedding in embeddings():
            frequencies[embedding.feature_array] += 1
            documents += 1
        idf = inverse_frequencies(frequencies, documents)
        total = np.zeros(FEATURES, np.float32)
        for embedding in embeddings():
            unit = unit_vector(embedding, idf)
            total[unit.indices] += unit.values
        return cls(idf, total / np.float32(documents))

    def unit(self, embedding: Embedding) -> Vector:
        return unit_vector(embedding, self.idf)

    def to_bytes(self) -> bytes:
        seen = self.centroid != 0
        return safetensors.numpy.save(
            {
                "seen": np.packbits(seen),
                "idf": self.idf[seen],
                "unseen_idf": self.idf.max(keepdims=True),
                "centroid": self.centroid[seen],
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = safetensors.numpy.load(data)
        seen = np.flatnonzero(np.unpackbits(arrays["seen"]).view(bool))
        weights = cls(np.full(FEATURES, arrays["unseen_idf"][0]), np.zeros(FEATURES, np.float32))
        weights.idf[seen], weights.centroid[seen] = arrays["idf"], arrays["centroid"]
        return weights


@dataclass(frozen=True)
class Sample:
    """The texts that stand in for every target when a candidate is calibrated."""

    digests: Sequence[str]
    units: Sequence[Vector]
    #: a(q), with a line for each text and a column for each view.
    mean_similarities: Floats
    #: The least deviation that a candidate may have, for each view.
    floor: Floats

    @classmethod
    def of(cls, digests: Sequence[str], units: Sequence[Vector], weights: Weights) -> Self:
        means = np.stack([mean_similarity(unit, weights.centroid) for unit in units])
        return cls(digests, units, means, np.full(VIEWS, _MIN_DEVIATION, np.float32))

    def calibrate(self, digests: Sequence[str], units: Sequence[Vector]) -> list[Calibration]:
        """Measure candidates against the sample, each leaving its own text out."""
        from das_retriever.similarity import stack

        means = np.zeros((len(units), VIEWS), np.float32)
        deviations = np.ones_like(means)
        if len(self.units) >= _MIN_SAMPLE_SIZE:
            products = self._rows.dot(stack(units)).reshape(len(units), VIEWS, -1)
            products -= self.mean_similarities.T
            others = (np.array(digests)[:, None] != np.array(self.digests))[:, None, :]
            means = products.mean(axis=2, where=others)
            deviations = np.maximum(products.std(axis=2, where=others), self.floor)
        return [Calibration(*pair) for pair in zip(means, deviations, strict=True)]

    @cached_property
    def _rows(self) -> "Rows":
        """A row for each view of each text, so that one product gives all views apart."""
        from das_retriever.similarity import Rows, stack

        parts = []
        for view in range(VIEWS):
            for unit in self.units:
                part = slice(
                    *np.searchsorted(unit.indices, np.array([view, view + 1]) << SLOT_BITS)
                )
                parts.append(Vector(unit.indices[part], unit.values[part]))
        return Rows(stack(parts))

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(
            {
                "digests": np.frombuffer(" ".join(self.digests).encode(), np.uint8),
                "ends": np.cumsum([len(unit.indices) for unit in self.units]),
                "indices": np.concatenate([unit.indices for unit in self.units]),
                "values": np.concatenate([unit.values for unit in self.units]),
                "mean_similarities": self.mean_similarities,
                "floor": self.floor,
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = safetensors.numpy.load(data)
        indices, values = (
            np.split(arrays[key], arrays["ends"][:-1]) for key in ("indices", "values")
        )
        return cls(
            arrays["digests"].tobytes().decode().split(),
            [Vector(*pair) for pair in zip(indices, values, strict=True)],
            arrays["mean_similarities"],
            arrays["floor"],
        )


def deviation_floor(calibrations: Sequence[Calibration]) -> Floats:
    """Half the median: a text that is unlike the whole sample would otherwise score wildly."""
    deviations = np.stack([calibration.deviation for calibration in calibrations])
    return (np.median(deviations, axis=0) / 2).astype(np.float32)
