"""Measures how near each candidate is to texts at large, so that a bland one matches nothing."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from das_linking.features.views import SLOTS, VIEW_COUNT
from das_linking.features.weights import Arrays, UnitVectors
from das_linking.ranking.products import ProductTable
from das_linking.sparse import Floats, Positions, SparseRows

SAMPLE_SIZE = 500
MIN_DEVIATION = 1e-3
# With fewer distinct texts, a deviation rests on two numbers or less.
_MIN_SAMPLE_SIZE = 4


@dataclass(frozen=True)
class Calibration:
    """Candidates' means and deviations of similarity: a row for each, and a column for each view."""

    mean: Floats
    deviation: Floats

    @classmethod
    def concatenate(cls, batches: Sequence["Calibration"]) -> "Calibration":
        means = np.concatenate([one.mean for one in batches])
        return cls(means, np.concatenate([one.deviation for one in batches]))

    def take(self, rows: Positions) -> "Calibration":
        return Calibration(self.mean[rows], self.deviation[rows])

    def floored(self, floor: Floats) -> "Calibration":
        return Calibration(self.mean, np.maximum(self.deviation, floor))


class Sample:
    """The texts that stand in for every target when a candidate is calibrated."""

    def __init__(
        self, digests: Sequence[str], units: UnitVectors, mean_similarities: Floats, floor: Floats
    ) -> None:
        self._places = {digest: place for place, digest in enumerate(digests)}
        self._units = units
        self._mean_similarities = mean_similarities
        #: For each view, the least deviation that a candidate may have.
        self.floor = floor
        self._tables: dict[int, ProductTable] = {}
        self._lock = threading.Lock()

    def calibrate(self, digests: Sequence[str], units: UnitVectors) -> Calibration:
        """Measure candidates against the sample. One that is in it leaves its own text out."""
        mean = np.zeros((len(units), VIEW_COUNT), np.float32)
        deviation = np.ones_like(mean)
        if len(self._units) < _MIN_SAMPLE_SIZE:
            return Calibration(mean, deviation).floored(self.floor)
        sampled = [row for row, digest in enumerate(digests) if digest in self._places]
        shared_views = units.present.any(axis=0) & self._units.present.any(axis=0)
        for view in np.flatnonzero(shared_views).tolist():
            similarities = self._similarities(view, units.in_view(view))
            similarities -= self._mean_similarities[:, view]
            mean[:, view] = similarities.mean(axis=1)
            deviation[:, view] = similarities.std(axis=1)
            for row in sampled:
                others = np.delete(similarities[row], self._places[digests[row]])
                mean[row, view] = others.mean()
                deviation[row, view] = others.std()
        return Calibration(mean, deviation).floored(self.floor)

    def spread(self, calibration: Calibration, view_weights: Floats) -> Floats:
        """Measure how widely each text's similarities vary, against those of the corpus's median text."""
        spread: Floats = (calibration.deviation / self.floor) @ view_weights
        return spread

    def to_arrays(self) -> Arrays:
        rows = self._units.rows
        return {
            "digests": np.frombuffer(" ".join(self._places).encode(), np.uint8),
            "ends": np.ascontiguousarray(rows.bounds[1:]),
            "indices": rows.indices,
            "values": rows.values,
            "mean_similarities": self._mean_similarities,
            "floor": self.floor,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Sample":
        rows = SparseRows(np.append(0, arrays["ends"]), arrays["indices"], arrays["values"])
        digests = arrays["digests"].tobytes().decode().split()
        return cls(digests, UnitVectors.of(rows), arrays["mean_similarities"], arrays["floor"])

    def _similarities(self, view: int, texts: SparseRows) -> Floats:
        """Compute similarities, with a row for each text and a column for each of the sample's."""
        if len(texts) == 1:
            return self._units.in_view(view).dot(texts[0], SLOTS)[None]
        return self._table(view).products(texts)

    def _table(self, view: int) -> ProductTable:
        with self._lock:
            if view not in self._tables:
                self._tables[view] = ProductTable(self._units.in_view(view), SLOTS)
            return self._tables[view]
