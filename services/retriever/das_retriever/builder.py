"""Builds a generation: gathers its documents, learns their statistics, and stores them."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from das import GenerationInfo, Progress, Recipe
from das.errors import InvalidInput, SetupError
from das.limits import SHORT_TEXT_BYTES
from das.transport.batching import batched
from das_retriever import layout
from das_retriever.scoring import Calibration, Vector, stored_vector
from das_retriever.spool import Place, Spool
from das_retriever.statistics import SAMPLE_SIZE, Sample, Weights, deviation_floor
from das_retriever.stores.base import Collection, Point
from das_retriever.style_model import StyleModel, short_digests
from das_serving.messages import Embedding, Entry, digest

Report = Callable[[Progress], None]

_BATCH_BYTES = 16 << 20
# A Qdrant server refuses requests over 32 MiB.
_REQUEST_BYTES = 16 << 20
_SAMPLE_BYTES = 256 << 20
_KEPT_BYTES = 512 << 20


class Builder:
    """Works through texts in the order of their digests, so that row order changes nothing."""

    def __init__(
        self, recipe: Recipe, spool: Spool, model: StyleModel | None, *, temporary: bool
    ) -> None:
        self._model = model
        self.temporary = temporary
        self._recipe = recipe
        self._spool = spool
        self._copies: dict[str, list[Place]] = defaultdict(list)
        self._metadata_fields: set[str] = set()
        self._kept: dict[str, Vector] = {}
        self._short = self._kept_bytes = 0
        self.dense_size = 0

    @property
    def size_bytes(self) -> int:
        return sum(place.size for places in self._copies.values() for place in places)

    def add(self, recipe: Recipe, entries: Sequence[Entry]) -> None:
        if recipe != self._recipe:
            raise SetupError("The embedder's replicas differ in release or encoder. Align them.")
        for entry in entries:
            dense = entry.embedding.dense_array
            if not np.isfinite(dense).all():
                # Qdrant Edge would store it without a word.
                raise InvalidInput(f"The encoder's vector for {entry.document.id!r} is not finite.")
            self.dense_size = len(dense)
            self._copies[digest(entry.document.text)].append(self._spool.write(entry))
            self._metadata_fields.update(entry.document.metadata)
            self._short += len(entry.document.text.encode()) < SHORT_TEXT_BYTES

    def build(self, collection: Collection, report: Report) -> GenerationInfo:
        digests = sorted(self._copies)
        if not digests:
            raise InvalidInput("There are no documents to index.")
        report(Progress("weighing", 0, len(digests)))
        weights = Weights.fit(map(self._embedding, digests), self._model)
        weights.centre(self._units(digests, weights))
        sampled = next(batched(digests, self._size, _SAMPLE_BYTES, SAMPLE_SIZE))
        sample = Sample.of(sampled, list(self._units(sampled, weights)), weights)

        calibrations: list[Calibration] = []
        for batch in batched(digests, self._size, _BATCH_BYTES, 1000):
            calibrations += sample.calibrate(batch, list(self._units(batch, weights)))
            report(Progress("weighing", len(calibrations), len(digests)))
        sample = dataclasses.replace(sample, floor=deviation_floor(calibrations))

        info = self._info()
        stored = 0
        for points in _requests(self._points(digests, weights, calibrations, sample)):
            collection.add(points)
            stored += len(points)
            report(Progress("storing", stored, info.documents))
        # The manifest comes last: a generation without one was never finished.
        blobs = {
            "weights": weights.to_bytes(),
            "sample": sample.to_bytes(),
            **({"style-model": self._model.to_bytes()} if self._model else {}),
            "manifest": json.dumps(dataclasses.asdict(info)).encode(),
        }
        for name, data in blobs.items():
            for points in _requests(layout.blob_points(name, data)):
                collection.add(points)
        report(Progress("finishing", 0, 1))
        collection.seal()
        return info

    def _size(self, text: str) -> int:
        return self._copies[text][0].size

    def _embedding(self, text: str) -> Embedding:
        return self._spool.embedding(self._copies[text][0])

    def _units(self, digests: Sequence[str], weights: Weights) -> Iterator[Vector]:
        """Each is needed three times, so as many as fit are kept."""
        for text in digests:
            unit = self._kept.get(text) or weights.unit(self._embedding(text))
            if text not in self._kept and self._kept_bytes < _KEPT_BYTES:
                self._kept[text] = unit
                self._kept_bytes += unit.indices.nbytes + unit.values.nbytes
            yield unit

    def _points(
        self,
        digests: Sequence[str],
        weights: Weights,
        calibrations: Sequence[Calibration],
        sample: Sample,
    ) -> Iterator[Point]:
        for text, measured in zip(digests, calibrations, strict=True):
            calibration = Calibration(measured.mean, np.maximum(measured.deviation, sample.floor))
            vector, unit = None, self._kept.pop(text, None)
            for place in self._copies[text]:
                entry = self._spool.entry(place)
                vector = vector or stored_vector(
                    unit or weights.unit(entry.embedding),
                    calibration,
                    weights.views,
                )
                yield layout.document_point(entry, vector, len(self._copies[text]))

    def _info(self) -> GenerationInfo:
        documents = sum(map(len, self._copies.values()))
        fitted = (
            np.isin(short_digests(self._copies), self._model.fitted_on).sum() if self._model else 0
        )
        return GenerationInfo(
            style_model=self._model.fingerprint if self._model else "",
            fitted=int(fitted),
            format_version=layout.FORMAT_VERSION,
            recipe=self._recipe,
            documents=documents,
            duplicates=documents - len(self._copies),
            short=self._short,
            metadata_fields=sorted(self._metadata_fields),
        )


def _requests(points: Iterable[Point]) -> Iterator[list[Point]]:
    return batched(points, Point.json_size, _REQUEST_BYTES, 512)
