"""Builds a generation: gathers its documents, has their statistics learned, and stores them."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
import safetensors.numpy

from das import GenerationInfo, Progress, Recipe
from das.errors import InvalidInput, SetupError
from das.limits import SHORT_TEXT_BYTES
from das.style_models import model_to_bytes
from das_linking.batching import batched
from das_linking.digests import digest
from das_linking.sparse import SparseRows
from das_linking.statistics import BATCH_TEXTS, Batch, fit_statistics
from das_linking.style_model import StyleModel
from das_retriever import layout
from das_retriever.spool import Place, Spool
from das_retriever.stores.base import Collection, Points
from das_serving.messages import Entries

Report = Callable[[Progress], None]

_BATCH_BYTES = 16 << 20


class Builder:
    """The documents of one generation, from their arrival until they are stored."""

    def __init__(
        self, recipe: Recipe, spool: Spool, model: StyleModel | None, *, temporary: bool
    ) -> None:
        self._model = model
        self.temporary = temporary
        self._recipe = recipe
        self._spool = spool
        #: By the digest of a text, the documents that have it.
        self._copies: dict[str, list[Place]] = defaultdict(list)
        self._metadata_fields: set[str] = set()
        self._short = 0
        self.dense_size = 0

    @property
    def size_bytes(self) -> int:
        return self._spool.size_bytes

    def add(self, recipe: Recipe, entries: Entries) -> None:
        if recipe != self._recipe:
            raise SetupError("The embedder's replicas differ in release or encoder. Align them.")
        places = self._spool.write(entries)
        for document, dense, place in zip(
            entries.documents, entries.embeddings.dense, places, strict=True
        ):
            if not np.isfinite(dense).all():
                # Qdrant Edge would store it without a word.
                raise InvalidInput(f"The encoder's vector for {document.id!r} is not finite.")
            self.dense_size = len(dense)
            self._copies[digest(document.text)].append(place)
            self._metadata_fields.update(document.metadata)
            self._short += len(document.text.encode()) < SHORT_TEXT_BYTES

    def __iter__(self) -> Iterator[Batch]:
        """Each distinct text once, in the order of the digests."""
        firsts = (self._copies[text][0] for text in sorted(self._copies))
        for places in batched(firsts, lambda place: place.size, _BATCH_BYTES, BATCH_TEXTS):
            entries = self._spool.read(places)
            yield Batch(entries.texts, entries.embeddings)

    def build(self, collection: Collection, report: Report) -> GenerationInfo:
        if not self._copies:
            raise InvalidInput("There are no documents to index.")
        statistics, folded = fit_statistics(
            self, self._model, lambda *news: report(Progress(*news))
        )
        info = self._info()
        stored = 0
        for batch, vectors in folded:
            for points in self._points(batch, vectors):
                collection.add(points)
                stored += len(points.ids)
                report(Progress("storing", stored, info.documents))

        blobs = {
            "weights": safetensors.numpy.save(statistics.weights.to_arrays()),
            "sample": safetensors.numpy.save(statistics.sample.to_arrays()),
        }
        if self._model:
            blobs["style-model"] = model_to_bytes(self._model)
        # The manifest comes last: a generation without one was never finished.
        blobs["manifest"] = json.dumps(dataclasses.asdict(info)).encode()
        for name, data in blobs.items():
            for points in layout.blob_points(name, data):
                collection.add(points)
        report(Progress("finishing", 0, 1))
        collection.seal()
        return info

    def _points(self, batch: Batch, vectors: SparseRows) -> Iterator[Points]:
        """A point for every document that has one of the batch's texts."""
        digests = batch.digests
        copies = {text: len(self._copies[text]) for text in digests}
        documents = [
            (row, place) for row, text in enumerate(digests) for place in self._copies[text]
        ]
        for some in batched(documents, lambda pair: pair[1].size, _BATCH_BYTES, BATCH_TEXTS):
            entries = self._spool.read(place for _, place in some)
            yield layout.document_points(entries, vectors.take([row for row, _ in some]), copies)

    def _info(self) -> GenerationInfo:
        documents = sum(map(len, self._copies.values()))
        return GenerationInfo(
            style_model=self._model.fingerprint if self._model else "",
            fitted=self._model.count_fitted(self._copies) if self._model else 0,
            format_version=layout.FORMAT_VERSION,
            recipe=self._recipe,
            documents=documents,
            duplicates=documents - len(self._copies),
            short=self._short,
            metadata_fields=sorted(self._metadata_fields),
        )
