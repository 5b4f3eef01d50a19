"""Builds a generation: gathers its documents, measures them by a corpus's statistics, and stores them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from das import GenerationInfo, Progress, Recipe
from das.errors import InvalidInput, SetupError
from das.limits import SHORT_TEXT_BYTES
from das.progress import reporter
from das_linking.batching import batched, map_in_threads
from das_linking.digests import digest
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.statistics import BATCH_TEXTS, Batch, Indexed, fit_statistics
from das_retriever import blobs, layout
from das_retriever.generation import Generation
from das_retriever.spool import Place, Spool
from das_retriever.stores.base import Points, Writer
from das_serving.fairness.processor import paced
from das_serving.wire.messages import Entries

Report = Callable[[Progress], None]

_BATCH_BYTES = 16 << 20


class Builder:
    """Holds the documents of one generation, from their arrival until they are stored."""

    def __init__(self, recipe: Recipe, spool: Spool) -> None:
        self._recipe = recipe
        self._spool = spool
        #: By the digest of a text, the documents that have it.
        self._copies: dict[str, list[Place]] = defaultdict(list)
        self._metadata_fields: set[str] = set()
        self._short = 0
        self.documents = 0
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
            self.documents += 1
            self.dense_size = len(dense)
            self._copies[digest(document.text)].append(place)
            self._metadata_fields.update(document.metadata)
            self._short += len(document.text.encode()) < SHORT_TEXT_BYTES

    def __iter__(self) -> Iterator[Batch]:
        """Yield each distinct text once, in the order of the digests."""
        firsts = (self._copies[text][0] for text in sorted(self._copies))
        for places in paced(batched(firsts, lambda place: place.size, _BATCH_BYTES, BATCH_TEXTS)):
            entries = self._spool.read(places)
            yield Batch(entries.texts, entries.embeddings)

    def fit(self, writer: Writer, model: StyleModel | None, report: Report) -> GenerationInfo:
        """Store the documents as a whole corpus, with statistics of their own."""
        statistics, indexed = fit_statistics(self, model, reporter(report))
        self._store(writer, indexed, report)
        blobs.write_statistics(writer, statistics)
        return GenerationInfo(
            style_model=model.fingerprint if model else "",
            fitted=model.count_fitted(self._copies) if model else 0,
            unlike_style_model=statistics.weights.unlike_model,
            format_version=layout.FORMAT_VERSION,
            recipe=self._recipe,
            documents=self.documents,
            duplicates=self.documents - len(self._copies),
            short=self._short,
            metadata_fields=sorted(self._metadata_fields),
        )

    def extend(self, writer: Writer, earlier: Generation, report: Report) -> GenerationInfo:
        """Store the documents as an addition to `earlier`, measured by its statistics."""
        before = earlier.manifest.contents
        if before.recipe != self._recipe or before.format_version != layout.FORMAT_VERSION:
            raise InvalidInput("Only a generation of the same format and recipe can be extended.")
        statistics = earlier.statistics.whole
        self._store(writer, map_in_threads(statistics.index, self), report)

        known = earlier.count_copies(list(self._copies))
        shared = {text: count + len(self._copies[text]) for text, count in known.items()}
        blobs.write_copies(writer, {**earlier.copies, **shared})
        new_texts = self._copies.keys() - known.keys()
        model = statistics.weights.model
        return replace(
            before,
            fitted=before.fitted + (model.count_fitted(new_texts) if model else 0),
            documents=before.documents + self.documents,
            added_since_fit=before.added_since_fit + self.documents,
            duplicates=before.duplicates + self.documents - len(new_texts),
            short=before.short + self._short,
            metadata_fields=sorted(self._metadata_fields.union(before.metadata_fields)),
        )

    def _store(self, writer: Writer, batches: Iterable[Indexed], report: Report) -> None:
        stored = 0
        for indexed in batches:
            for points in self._points(indexed):
                writer.add(points)
                stored += len(points.ids)
                report(Progress("storing", stored, self.documents))

    def _points(self, indexed: Indexed) -> Iterator[Points]:
        """Make a point for every document that has one of the batch's texts."""
        digests = indexed.batch.digests
        copies = {text: len(self._copies[text]) for text in digests}
        documents = [
            (row, place) for row, text in enumerate(digests) for place in self._copies[text]
        ]
        for some in batched(documents, lambda pair: pair[1].size, _BATCH_BYTES, BATCH_TEXTS):
            entries = self._spool.read(place for _, place in some)
            yield layout.document_points(entries, indexed, [row for row, _ in some], copies)
