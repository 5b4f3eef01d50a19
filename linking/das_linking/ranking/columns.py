"""An index's distinct texts as measured candidates, each of which is one column of scores."""

from collections.abc import Callable, Iterable

import numpy as np

from das_linking.batching import OnProgress
from das_linking.features.counts import Embeddings
from das_linking.features.weights import UnitVectors, Weights
from das_linking.ranking.calibration import Calibration
from das_linking.ranking.evidence import Measured
from das_linking.ranking.scoring import candidate_vectors
from das_linking.ranking.statistics import Indexed
from das_linking.sparse import Positions, SparseRows


class Columns:
    """Holds what was measured of each text, and their unit vectors or the means to make them again."""

    def __init__(
        self,
        indexed: Iterable[Indexed],
        weights: Weights,
        embed: Callable[[list[int]], Embeddings] | None,
        on_progress: OnProgress,
    ) -> None:
        """With `embed`, which embeds the texts of some columns, no vector is kept."""
        self._weights = weights
        self._embed = embed
        similarities = []
        calibrations = []
        crowding = []
        sizes = []
        # A bytearray grows in place, where joining the batches would hold each value twice.
        features = bytearray()
        values = bytearray()
        for one in indexed:
            similarities.append(weights.mean_similarities(one.units))
            calibrations.append(one.calibration)
            crowding.append(one.crowding)
            if not embed:
                sizes.append(one.units.parts.sizes)
                features += one.units.parts.indices.data
                values += one.units.parts.values.data
            on_progress("indexing", sum(map(len, crowding)), weights.documents)
        parts = SparseRows(
            np.cumsum(np.concatenate([[0], *sizes])),
            np.frombuffer(features, np.uint32),
            np.frombuffer(values, np.float32),
        )
        self._all = Measured(
            UnitVectors(parts),
            np.concatenate(similarities),
            Calibration.concatenate(calibrations),
            np.concatenate(crowding),
        )

    def folded(self, start: int, end: int) -> SparseRows:
        """Make the first stage's vectors for a run of columns."""
        columns = np.arange(start, end)
        units = self._units(columns) if self._embed else self._all.units.between(start, end)
        return candidate_vectors(units, self._all.calibration.take(columns), self._weights)

    def measured(self, shortlists: list[Positions]) -> tuple[Measured, list[Positions]]:
        """Give texts that include these columns, and the shortlists as rows of those."""
        if not self._embed:
            return self._all, shortlists
        columns = np.unique(np.concatenate(shortlists))
        measured = Measured(
            self._units(columns),
            self._all.mean_similarity[columns],
            self._all.calibration.take(columns),
            self._all.crowding[columns],
        )
        return measured, [columns.searchsorted(own) for own in shortlists]

    def _units(self, columns: Positions) -> UnitVectors:
        assert self._embed
        return self._weights.unit_vectors(self._embed(columns.tolist()))
