"""Learns a corpus's statistics in a few passes over its texts, which need not fit in memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from das_linking.batching import OnProgress, ignore_progress, map_in_threads
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_linking.features.views import VIEW_COUNT
from das_linking.features.weight_kernels import add_up
from das_linking.features.weights import UnitVectors, Weights
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.calibration import MIN_DEVIATION, SAMPLE_SIZE, Calibration, Sample
from das_linking.ranking.crowding import CrowdingLine, Reference
from das_linking.ranking.evidence import Measured
from das_linking.ranking.scoring import candidate_vectors, query_vectors
from das_linking.sparse import Floats, Row, SparseRows

#: The size of batch that suits `fit_statistics`, in texts and in characters.
BATCH_TEXTS = 256
BATCH_CHARACTERS = 1 << 20

# Of texts and features. A corpus of whole books gets a smaller sample.
_SAMPLE_BYTES = 256 << 20
# The line that estimates crowding is fitted on this many batches.
_LINE_BATCHES = 2


@dataclass(frozen=True)
class Batch:
    """Texts with their embeddings."""

    texts: Sequence[str]
    embeddings: Embeddings

    @property
    def digests(self) -> list[str]:
        return [digest(text) for text in self.texts]


@dataclass(frozen=True)
class Indexed:
    """A batch of texts as a corpus measures its candidates."""

    batch: Batch
    units: UnitVectors
    calibration: Calibration
    crowding: Floats
    weights: Weights

    @property
    def vectors(self) -> SparseRows:
        """Fold the texts for the first stage."""
        return candidate_vectors(self.units, self.calibration, self.weights)


@dataclass(frozen=True)
class Statistics:
    """All that a score depends on besides its two texts."""

    weights: Weights
    sample: Sample
    crowding_line: CrowdingLine = field(default_factory=CrowdingLine)

    def calibrate(self, batch: Batch) -> tuple[UnitVectors, Calibration]:
        units = self.weights.unit_vectors(batch.embeddings)
        return units, self.sample.calibrate(batch.digests, units)

    def index(self, batch: Batch) -> Indexed:
        """Measure texts that came after the fit."""
        units, calibration = self.calibrate(batch)
        return Indexed(
            batch, units, calibration, self._estimate_crowding(calibration), self.weights
        )

    def measure(self, digests: Sequence[str], embeddings: Embeddings) -> Measured:
        """Prepare targets, or candidates that are not stored, for the second stage."""
        units = self.weights.unit_vectors(embeddings)
        calibration = self.sample.calibrate(digests, units)
        return Measured.of(units, calibration, self._estimate_crowding(calibration), self.weights)

    def _estimate_crowding(self, calibration: Calibration) -> Floats:
        spread = self.sample.spread(calibration, self.weights.view_weights)
        return self.crowding_line.estimate(spread)


def fit_statistics(
    batches: Iterable[Batch],
    model: StyleModel | None,
    on_progress: OnProgress = ignore_progress,
    *,
    second_stage: bool = True,
    documents: int = 0,
) -> tuple[Statistics, Iterator[Indexed]]:
    """Fit a corpus's statistics, and measure each of its batches by them.

    `batches` is read several times. It holds each distinct text once, since copies would make a text
    look bland, and in the order of their digests, so that the order of the input changes nothing.
    Without `second_stage`, the time to measure crowding is saved. `documents` is their number, for
    the progress, where it is known.
    """
    weights = _fit_weights(batches, model, on_progress, documents)
    sample = _take_sample(batches, weights)
    calibrations = _calibrate(batches, Statistics(weights, sample), on_progress)
    # Half the median: a text that is unlike the whole sample would otherwise score wildly.
    deviations = np.concatenate([calibration.deviation for calibration in calibrations])
    sample.floor = (np.median(deviations, axis=0) / 2).astype(np.float32)
    calibrations = [calibration.floored(sample.floor) for calibration in calibrations]

    def candidates() -> Iterator[tuple[str, Row]]:
        for batch, calibration in zip(batches, calibrations, strict=True):
            units = weights.unit_vectors(batch.embeddings)
            vectors = candidate_vectors(units, calibration, weights)
            yield from zip(batch.digests, vectors, strict=True)

    reference = Reference(candidates()) if second_stage else None

    def index(calibrated: tuple[Batch, Calibration]) -> Indexed:
        batch, calibration = calibrated
        units = weights.unit_vectors(batch.embeddings)
        crowding = np.zeros(len(units), np.float32)
        if reference:
            crowding = reference.crowding(batch.digests, query_vectors(units, weights))
        return Indexed(batch, units, calibration, crowding, weights)

    calibrated = zip(batches, calibrations, strict=True)
    first = list(map_in_threads(index, islice(calibrated, _LINE_BATCHES)))
    line = CrowdingLine.fit(
        np.concatenate([sample.spread(one.calibration, weights.view_weights) for one in first]),
        np.concatenate([one.crowding for one in first]),
    )
    return Statistics(weights, sample, line), chain(first, map_in_threads(index, calibrated))


def _calibrate(
    batches: Iterable[Batch], statistics: Statistics, on_progress: OnProgress
) -> list[Calibration]:
    calibrations = []
    done = 0
    for _, calibration in map_in_threads(statistics.calibrate, batches):
        calibrations.append(calibration)
        done += len(calibration.mean)
        on_progress("calibrating", done, statistics.weights.documents)
    return calibrations


def _fit_weights(
    batches: Iterable[Batch], model: StyleModel | None, on_progress: OnProgress, documents: int
) -> Weights:
    def counts() -> Iterator[SparseRows]:
        done = 0
        for batch in batches:
            yield batch.embeddings.counts
            done += len(batch.texts)
            on_progress("counting", done, documents)

    weights = Weights.of(counts(), model)
    done = 0
    for units in map_in_threads(weights.unit_vectors, (batch.embeddings for batch in batches)):
        units.parts.check_width(len(weights.centroid))
        add_up(units.parts.indices, units.parts.values, weights.centroid)
        done += len(units)
        on_progress("weighing", done, weights.documents)
    weights.centroid[:] /= np.float32(weights.documents)
    return weights


def _take_sample(batches: Iterable[Batch], weights: Weights) -> Sample:
    """Take the first texts by digest, which is as good as at random."""
    digests = []
    rows: list[Row] = []
    size = 0
    for text, row in _unit_rows(batches, weights):
        size += len(text.encode()) + row.indices.nbytes + row.values.nbytes
        if len(rows) == SAMPLE_SIZE or (rows and size > _SAMPLE_BYTES):
            break
        digests.append(digest(text))
        rows.append(row)
    units = UnitVectors.of(SparseRows.of(rows))
    floor = np.full(VIEW_COUNT, MIN_DEVIATION, np.float32)
    return Sample(digests, units, weights.mean_similarities(units), floor)


def _unit_rows(batches: Iterable[Batch], weights: Weights) -> Iterator[tuple[str, Row]]:
    for batch in batches:
        yield from zip(batch.texts, weights.unit_vectors(batch.embeddings).rows, strict=True)
