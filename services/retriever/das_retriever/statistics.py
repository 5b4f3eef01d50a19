"""What a corpus teaches about its features, and how that is kept as bytes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.numpy

from das_retriever.scoring import (
    FEATURES,
    VIEW_BOUNDS,
    VIEWS,
    Calibration,
    Floats,
    Vector,
    mean_similarity,
    rarities,
    unit_vector,
    view_weights,
)
from das_retriever.style_model import DIMENSIONS as MODEL_DIMENSIONS
from das_retriever.style_model import StyleModel
from das_serving.features import SLOT_BITS, STYLE_FEATURES, View
from das_serving.messages import Embedding

if TYPE_CHECKING:
    from das_retriever.similarity import Rows

SAMPLE_SIZE = 500
# With fewer distinct texts, a deviation rests on two numbers or less.
_MIN_SAMPLE_SIZE = 4
_MIN_DEVIATION = 1e-3


@dataclass(frozen=True)
class Weights:
    """What a query needs: each feature's rarity, and the mean of the corpus's unit vectors."""

    rarity: Floats
    centroid: Floats
    model: StyleModel | None
    documents: int

    @classmethod
    def fit(cls, embeddings: Iterable[Embedding], model: StyleModel | None) -> Self:
        """Learn from the distinct texts: copies would make a text look bland. `centre` comes next."""
        frequencies = np.zeros(STYLE_FEATURES, np.uint32)
        documents = 0
        for embedding in embeddings:
            np.add.at(frequencies, embedding.feature_array, np.uint32(1))
            documents += 1
        return cls(
            rarities(frequencies, documents), np.zeros(FEATURES, np.float32), model, documents
        )

    def centre(self, units: Iterable[Vector]) -> None:
        for unit in units:
            np.add.at(self.centroid, unit.indices, unit.values)
        self.centroid[:] /= self.documents

    @cached_property
    def views(self) -> Floats:
        return view_weights(len(self.model.offset) / MODEL_DIMENSIONS if self.model else 0)

    def unit(self, embedding: Embedding) -> Vector:
        return unit_vector(
            embedding, self.rarity, self.model.project(embedding) if self.model else None
        )

    def to_bytes(self) -> bytes:
        seen = self.centroid != 0
        return safetensors.numpy.save(
            {
                "seen": np.packbits(seen),
                "rarity": self.rarity[seen[:STYLE_FEATURES]],
                "centroid": self.centroid[seen],
                "documents": np.array([self.documents]),
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes, model: StyleModel | None) -> Self:
        arrays = safetensors.numpy.load(data)
        seen, documents = (
            np.flatnonzero(np.unpackbits(arrays["seen"]).view(bool)),
            int(arrays["documents"][0]),
        )
        unseen = np.repeat(rarities(np.zeros(len(View), np.uint32), documents), 1 << SLOT_BITS)
        weights = cls(unseen, np.zeros(FEATURES, np.float32), model, documents)
        weights.rarity[seen[seen < STYLE_FEATURES]], weights.centroid[seen] = (
            arrays["rarity"],
            arrays["centroid"],
        )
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
        means = np.zeros((len(units), VIEWS), np.float32)
        deviations = np.ones_like(means)
        if len(self.units) >= _MIN_SAMPLE_SIZE:
            places = {text: place for place, text in enumerate(self.digests)}
            own = [(line, places[text]) for line, text in enumerate(digests) if text in places]
            for view, part in _by_view(units):
                if view in self._rows:
                    products = self._rows[view].dot(part) - self.mean_similarities[:, view]
                    means[:, view], deviations[:, view] = (
                        products.mean(axis=1),
                        products.std(axis=1),
                    )
                    for line, place in own:
                        others = np.delete(products[line], place)
                        means[line, view], deviations[line, view] = others.mean(), others.std()
        return [
            Calibration(*pair)
            for pair in zip(means, np.maximum(deviations, self.floor), strict=True)
        ]

    @cached_property
    def _rows(self) -> "dict[int, Rows]":
        from das_retriever.similarity import Rows

        return {view: Rows(part) for view, part in _by_view(self.units)}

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


def _by_view(units: Sequence[Vector]) -> Iterator[tuple[int, Any]]:
    """A matrix of the units for each view that any of them has."""
    from das_retriever.similarity import stack

    bounds = [unit.indices.searchsorted(VIEW_BOUNDS).tolist() for unit in units]
    for view in range(VIEWS):
        parts = (slice(*own[view : view + 2]) for own in bounds)
        matrix = stack(
            [Vector(u.indices[part], u.values[part]) for u, part in zip(units, parts, strict=True)],
            1 << SLOT_BITS,
        )
        matrix.indices &= (1 << SLOT_BITS) - 1
        if matrix.nnz:
            yield view, matrix


def deviation_floor(calibrations: Sequence[Calibration]) -> Floats:
    """Half the median: a text that is unlike the whole sample would otherwise score wildly."""
    deviations = np.stack([calibration.deviation for calibration in calibrations])
    return (np.median(deviations, axis=0) / 2).astype(np.float32)
