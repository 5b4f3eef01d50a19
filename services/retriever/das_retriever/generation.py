"""Searches one finished generation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from das import Document, Retrieval
from das.errors import SetupError
from das_linking.batching import batched
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_linking.features.views import FEATURE_VERSION
from das_linking.ranking.scoring import DIMENSIONS, contributions, query_vectors
from das_linking.ranking.statistics import BATCH_CHARACTERS, BATCH_TEXTS, Batch
from das_linking.sparse import Floats, Row, SparseRows
from das_retriever import layout
from das_retriever.blobs import StoredStatistics
from das_retriever.stores.base import (
    DOCUMENT_TAG,
    ENTRY_KEYS,
    PAGE,
    Collection,
    Filter,
    Record,
    Vectors,
)
from das_serving.fairness.processor import paced
from das_serving.wire.messages import (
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


@dataclass(frozen=True, kw_only=True)
class Generation:
    """Answers queries on one state of a corpus."""

    manifest: Manifest
    #: The generations whose documents make it up: the one with the statistics first, itself last.
    parts: Sequence[str]
    collection: Collection
    statistics: StoredStatistics
    #: By digest, how many documents have each text that lies in several parts.
    copies: Mapping[str, int]

    def query(self, request: QueryRequest) -> list[list[Hit]]:
        """Find the nearest candidates for each target. Ties go by digest, never by row or id."""
        filters = [_store_filter(allowed) for allowed in request.filters]
        extras = request.extras
        if request.retrieval == Retrieval.NONE:
            found = [self._everyone(allowed) for allowed in paced(filters)]
            extra_scores = np.zeros((len(filters), len(extras.documents)), np.float32)
        else:
            vectors = self._query_vectors(request.targets, request.retrieval)
            found = self._nearest(vectors, filters, request.limit)
            extra_scores = self._score_extras(vectors, extras)
        payloads = [layout.document_payload(extra, {}) for extra in extras.documents]
        for allowed, hits, scores in zip(request.filters, found, extra_scores, strict=True):
            for extra, payload, score in zip(extras.documents, payloads, scores, strict=True):
                if _admits(allowed, extra):
                    hits.append(layout.to_hit(payload, float(score), {}))
        return [sorted(hits, key=_nearest_first)[: request.limit] for hits in found]

    def explain(self, request: ExplainRequest) -> SparseRows:
        """Return a row for each text: the features that add most to its score with the target."""
        self.check_features()
        weights = self.statistics.weights
        target = weights.unit_vectors(request.target).rows[0]
        rows: list[Row] = []
        for texts in paced(batched(request.texts, len, BATCH_CHARACTERS, BATCH_TEXTS)):
            units, calibration = self.statistics.whole.calibrate(Batch(texts, Embeddings.of(texts)))
            rows += contributions(target, units, calibration, weights, request.limit)
        return SparseRows.of(rows)

    def check_features(self) -> None:
        """Raise unless this process counts the features that the generation was built from."""
        if self.manifest.contents.recipe.feature_version != FEATURE_VERSION:
            raise SetupError("The retriever and the embedder differ in release. Align them.")

    def fetch(self, request: FetchRequest) -> Iterator[Record]:
        with_dense = bool(self.manifest.contents.recipe.encoder)
        if request.only is None:
            wanted = Filter(all_tags=[DOCUMENT_TAG, *layout.metadata_tags(request.metadata)])
            yield from self.collection.scan(wanted, ENTRY_KEYS, with_dense=with_dense)
            return
        for ids in pages([layout.point_id(name) for name in dict.fromkeys(request.only)]):
            for record in self.collection.get(ids, ENTRY_KEYS, with_dense=with_dense):
                if request.metadata.items() <= record.payload["metadata"].items():
                    yield record

    def count_copies(self, digests: Sequence[str]) -> Counter[str]:
        """Count how many documents have each of these texts."""
        counts: Counter[str] = Counter()
        for some in pages(digests):
            records = self.collection.scan(Filter(any_tags=some), ["digest"])
            counts.update(record.payload["digest"] for record in records)
        return counts

    def _query_vectors(self, targets: Embeddings, retrieval: Retrieval | None) -> Vectors:
        if retrieval == Retrieval.DENSE:
            return targets.dense
        if retrieval == Retrieval.STYLE:
            targets = replace(targets, dense=targets.dense[:, :0])
        weights = self.statistics.weights
        return query_vectors(weights.unit_vectors(targets), weights)

    def _nearest(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, margin: int = _MARGIN
    ) -> list[list[Hit]]:
        results = []
        answers = self.collection.search(vectors, filters, limit + margin, layout.HIT_KEYS)
        for row, records in paced(enumerate(answers)):
            hits = [layout.to_hit(record.payload, record.score, self.copies) for record in records]
            if len(hits) == limit + margin and hits[limit - 1].score == hits[-1].score:
                # Qdrant would choose among the tied by their place in its storage.
                own = vectors.take([row]) if isinstance(vectors, SparseRows) else vectors[[row]]
                (hits,) = self._nearest(own, [filters[row]], limit, 8 * margin)
            results.append(hits)
        return results

    def _everyone(self, allowed: Filter) -> list[Hit]:
        documents = replace(allowed, all_tags=[DOCUMENT_TAG])
        records = self.collection.scan(documents, layout.HIT_KEYS)
        return [layout.to_hit(record.payload, 0.0, self.copies) for record in records]

    def _score_extras(self, vectors: Vectors, extras: Entries) -> Floats:
        """Score the extra candidates, with a row for each target and a column for each extra."""
        if not extras.documents:
            return np.zeros((len(vectors), 0), np.float32)
        if not isinstance(vectors, SparseRows):
            return vectors @ extras.embeddings.dense.T
        candidates = self.statistics.whole.index(Batch(extras.texts, extras.embeddings)).vectors
        return np.stack([candidates.dot(target, DIMENSIONS) for target in vectors])


def pages(items: Sequence[str]) -> Iterator[Sequence[str]]:
    return (items[start : start + PAGE] for start in range(0, len(items), PAGE))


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
