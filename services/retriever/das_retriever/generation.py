"""Searches one finished generation."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import safetensors.numpy

from das import Document, Retrieval
from das.errors import SetupError
from das.style_models import model_from_bytes
from das.transport.batching import message_batches
from das_linking.calibration import Sample
from das_linking.digests import digest
from das_linking.features import Embeddings
from das_linking.scoring import DIMENSIONS, contributions, query_vectors
from das_linking.sparse import Floats, SparseRows
from das_linking.statistics import Batch, Statistics
from das_linking.style_model import StyleModel
from das_linking.weights import Weights
from das_retriever import layout
from das_retriever.stores.base import Collection, Filter, Vectors
from das_serving.contents import read_contents
from das_serving.messages import (
    CandidateFilter,
    Entries,
    ExplainRequest,
    FetchRequest,
    Hit,
    Manifest,
    QueryRequest,
)

# Hits fetched past the limit, to see whether a tie straddles it.
_MARGIN = 4


class Generation:
    """One state of a corpus, open for reading."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        manifest = json.loads(layout.read_blob(collection, "manifest"))
        if manifest["format_version"] > layout.FORMAT_VERSION:
            raise SetupError(
                f"The corpus has format {manifest['format_version']}, and this release reads "
                f"up to {layout.FORMAT_VERSION}. Upgrade DAS."
            )
        self.manifest = Manifest(read_contents(manifest))
        self._has_dense = bool(manifest["recipe"]["encoder"])
        self._has_model = bool(manifest.get("style_model"))

    @cached_property
    def style_model(self) -> StyleModel | None:
        if not self._has_model:
            return None
        data = layout.read_blob(self._collection, "style-model")
        return model_from_bytes(data, "The corpus's style model")

    @cached_property
    def _weights(self) -> Weights:
        arrays = safetensors.numpy.load(layout.read_blob(self._collection, "weights"))
        return Weights.from_arrays(arrays, self.style_model)

    @cached_property
    def _statistics(self) -> Statistics:
        arrays = safetensors.numpy.load(layout.read_blob(self._collection, "sample"))
        return Statistics(self._weights, Sample.from_arrays(arrays))

    def query(self, request: QueryRequest) -> list[list[Hit]]:
        """The nearest candidates for each target. Ties go by digest, never by row or id."""
        filters = [_store_filter(allowed) for allowed in request.filters]
        extras = request.extras
        if request.retrieval == Retrieval.NONE:
            found = [self._everyone(allowed) for allowed in filters]
            extra_scores = np.zeros((len(filters), len(extras.documents)), np.float32)
        else:
            vectors = self._query_vectors(request.targets, request.retrieval)
            found = self._nearest(vectors, filters, request.limit)
            extra_scores = self._score_extras(vectors, extras)
        payloads = [layout.document_payload(extra, {}) for extra in extras.documents]
        for allowed, hits, scores in zip(request.filters, found, extra_scores, strict=True):
            for extra, payload, score in zip(extras.documents, payloads, scores, strict=True):
                if _admits(allowed, extra):
                    hits.append(layout.to_hit(payload, float(score)))
        return [sorted(hits, key=_nearest_first)[: request.limit] for hits in found]

    def explain(self, request: ExplainRequest) -> SparseRows:
        target = self._weights.unit_vectors(request.target).rows[0]
        candidates = Batch(request.candidates.texts, request.candidates.embeddings)
        units, calibration = self._statistics.calibrate(candidates)
        return contributions(target, units, calibration, self._weights, request.limit)

    def fetch(self, request: FetchRequest) -> Iterator[Entries]:
        wanted = Filter(
            only=None if request.only is None else list(map(layout.point_id, request.only)),
            all_tags=[layout.DOCUMENT_TAG, *layout.metadata_tags(request.metadata)],
        )
        records = self._collection.scan(wanted, layout.ENTRY_KEYS, with_dense=self._has_dense)
        return map(layout.to_entries, message_batches(records, layout.record_size))

    def _query_vectors(self, targets: Embeddings, retrieval: Retrieval | None) -> Vectors:
        if retrieval == Retrieval.DENSE:
            return targets.dense
        if retrieval == Retrieval.STYLE:
            targets = replace(targets, dense=targets.dense[:, :0])
        return query_vectors(self._weights.unit_vectors(targets), self._weights)

    def _nearest(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, margin: int = _MARGIN
    ) -> list[list[Hit]]:
        results = []
        answers = self._collection.search(vectors, filters, limit + margin, layout.HIT_KEYS)
        for row, records in enumerate(answers):
            hits = [layout.to_hit(record.payload, record.score) for record in records]
            if len(hits) == limit + margin and hits[limit - 1].score == hits[-1].score:
                # Qdrant would choose among the tied by their place in its storage.
                own = vectors.take([row]) if isinstance(vectors, SparseRows) else vectors[[row]]
                (hits,) = self._nearest(own, [filters[row]], limit, 8 * margin)
            results.append(hits)
        return results

    def _everyone(self, allowed: Filter) -> list[Hit]:
        documents = replace(allowed, all_tags=[layout.DOCUMENT_TAG])
        records = self._collection.scan(documents, layout.HIT_KEYS)
        return [layout.to_hit(record.payload, 0.0) for record in records]

    def _score_extras(self, vectors: Vectors, extras: Entries) -> Floats:
        """A row for each target, and a column for each extra candidate."""
        if not extras.documents:
            return np.zeros((len(vectors), 0), np.float32)
        if not isinstance(vectors, SparseRows):
            return vectors @ extras.embeddings.dense.T
        candidates = self._statistics.candidate_vectors(Batch(extras.texts, extras.embeddings))
        return np.stack([candidates.dot(target, DIMENSIONS) for target in vectors])


def _store_filter(allowed: CandidateFilter) -> Filter:
    return Filter(
        only=None if allowed.only is None else list(map(layout.point_id, allowed.only)),
        exclude=list(map(layout.point_id, allowed.exclude)),
        no_tags=layout.metadata_tags(allowed.exclude_metadata),
    )


def _admits(allowed: CandidateFilter, extra: Document) -> bool:
    shared = allowed.exclude_metadata.items() & extra.metadata.items()
    return extra.id not in allowed.exclude and not shared


def _nearest_first(hit: Hit) -> tuple[float, str, str]:
    # Only copies of one text reach the last key.
    return -hit.score, hit.digest, digest(hit.id) if hit.copies > 1 else ""
