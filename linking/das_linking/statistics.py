"""Learns a corpus's statistics in a few passes over its texts, which need not fit in memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from das_linking.batching import OnProgress, ignore_progress, map_in_threads
from das_linking.calibration import MIN_DEVIATION, SAMPLE_SIZE, Calibration, Sample
from das_linking.digests import digest
from das_linking.features import Embeddings
from das_linking.scoring import candidate_vectors
from das_linking.sparse import Row, SparseRows
from das_linking.style_model import StyleModel
from das_linking.views import ALL_FEATURES, STYLE_FEATURES, VIEW_COUNT
from das_linking.weights import UnitVectors, Weights, rarities

#: The size of batch that suits `fit_statistics`, in texts and in characters.
BATCH_TEXTS = 256
BATCH_CHARACTERS = 1 << 20

# Of texts and features. A corpus of whole books gets a smaller sample.
_SAMPLE_BYTES = 256 << 20


@dataclass(frozen=True)
class Batch:
    """Texts with their embeddings."""

    texts: Sequence[str]
    embeddings: Embeddings

    @property
    def digests(self) -> list[str]:
        return [digest(text) for text in self.texts]


@dataclass(frozen=True)
class Statistics:
    """All that a score depends on besides its two texts."""

    weights: Weights
    sample: Sample

    def calibrate(self, batch: Batch) -> tuple[UnitVectors, Calibration]:
        units = self.weights.unit_vectors(batch.embeddings)
        return units, self.sample.calibrate(batch.digests, units)

    def candidate_vectors(self, batch: Batch) -> SparseRows:
        """Texts as this corpus measures its candidates, whether or not it holds them."""
        units, calibration = self.calibrate(batch)
        return candidate_vectors(units, calibration, self.weights)


def fit_statistics(
    batches: Iterable[Batch], model: StyleModel | None, on_progress: OnProgress = ignore_progress
) -> tuple[Statistics, Iterator[tuple[Batch, SparseRows]]]:
    """The statistics of a corpus, and each of its batches with its candidate vectors.

    `batches` is read several times. It holds each distinct text once, since copies would make a text
    look bland, and in the order of their digests, so that the order of the input changes nothing.
    """
    weights = _fit_weights(batches, model, on_progress)
    statistics = Statistics(weights, _take_sample(batches, weights))

    calibrations = []
    done = 0
    for _, calibration in map_in_threads(statistics.calibrate, batches):
        calibrations.append(calibration)
        done += len(calibration.mean)
        on_progress("calibrating", done, weights.documents)
    # Half the median: a text that is unlike the whole sample would otherwise score wildly.
    deviations = np.concatenate([calibration.deviation for calibration in calibrations])
    statistics.sample.floor = (np.median(deviations, axis=0) / 2).astype(np.float32)

    def fold(measured: tuple[Batch, Calibration]) -> tuple[Batch, SparseRows]:
        batch, calibration = measured
        units = weights.unit_vectors(batch.embeddings)
        floored = calibration.floored(statistics.sample.floor)
        return batch, candidate_vectors(units, floored, weights)

    return statistics, map_in_threads(fold, zip(batches, calibrations, strict=True))


def _fit_weights(
    batches: Iterable[Batch], model: StyleModel | None, on_progress: OnProgress
) -> Weights:
    frequencies = np.zeros(STYLE_FEATURES, np.uint32)
    documents = 0
    for batch in batches:
        np.add.at(frequencies, batch.embeddings.counts.indices, np.uint32(1))
        documents += len(batch.texts)
        on_progress("counting", documents, 0)

    total = np.zeros(ALL_FEATURES, np.float32)
    uncentred = Weights(rarities(frequencies, documents), total, model, documents)
    done = 0
    for units in map_in_threads(uncentred.unit_vectors, (batch.embeddings for batch in batches)):
        np.add.at(total, units.parts.indices, units.parts.values)
        done += len(units)
        on_progress("weighing", done, documents)
    return replace(uncentred, centroid=total / np.float32(documents))


def _take_sample(batches: Iterable[Batch], weights: Weights) -> Sample:
    """The first texts by digest, which is as good as at random."""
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
