"""Searches one finished generation."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from das import Retrieval
from das.errors import SetupError
from das_retriever import layout
from das_retriever.scoring import (
    DENSE_VIEW,
    VIEWS,
    Calibration,
    Vector,
    contributions,
    query_vector,
    stored_vector,
)
from das_retriever.statistics import Sample, Weights
from das_retriever.stores.base import Collection, Filter, Search
from das_retriever.style_model import StyleModel
from das_serving.features import STYLE_FEATURES
from das_serving.messages import Contribution, Embedding, Entry, Explanation, Hit, Query, digest

# Hits fetched past the limit, to see whether a tie straddles it.
_MARGIN = 4


class Generation:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        manifest = json.loads(layout.read_blob(collection, "manifest"))
        if manifest["format_version"] > layout.FORMAT_VERSION:
            raise SetupError(
                f"The corpus has format {manifest['format_version']}, and this release reads "
                f"up to {layout.FORMAT_VERSION}. Upgrade DAS."
            )
        self._has_dense = bool(manifest["recipe"]["encoder"])
        self._has_model = bool(manifest.get("style_model"))

    @cached_property
    def style_model(self) -> StyleModel | None:
        if not self._has_model:
            return None
        return StyleModel.from_bytes(
            layout.read_blob(self._collection, "style-model"), "The corpus's style model"
        )

    @cached_property
    def _weights(self) -> Weights:
        return Weights.from_bytes(layout.read_blob(self._collection, "weights"), self.style_model)

    @cached_property
    def _sample(self) -> Sample:
        return Sample.from_bytes(layout.read_blob(self._collection, "sample"))

    def query(
        self,
        queries: Sequence[Query],
        limit: int,
        retrieval: Retrieval | None,
        extras: Sequence[Entry],
    ) -> list[list[Hit]]:
        """The nearest `limit` candidates for each query. Ties go by digest, never by row or id."""
        searches = [Search(self._vector(q.embedding, retrieval), _filter(q)) for q in queries]
        if retrieval == Retrieval.NONE:
            found = [self._everyone(search.filter) for search in searches]
        else:
            found = self._nearest(searches, limit)
        vectors = [stored_vector(*pair, self._weights.views) for pair in self._calibrated(extras)]
        for query, search, hits in zip(queries, searches, found, strict=True):
            for entry, vector in zip(extras, vectors, strict=True):
                if _admits(query, entry):
                    score = 0.0 if retrieval == Retrieval.NONE else _score(search, entry, vector)
                    point = layout.document_point(entry, vector, copies=1)
                    hits.append(layout.to_hit(point.payload, score))
        return [sorted(hits, key=_nearest_first)[:limit] for hits in found]

    def explain(
        self, target: Embedding, candidates: Sequence[Entry], limit: int
    ) -> list[Explanation]:
        unit, centroid = self._weights.unit(target), self._weights.centroid
        explanations = []
        for candidate, calibration in self._calibrated(candidates):
            terms = contributions(unit, candidate, calibration, centroid, self._weights.views)
            style = np.flatnonzero(terms.indices < STYLE_FEATURES)
            best = style[np.argsort(-terms.values[style], kind="stable")[:limit]]
            pairs = zip(terms.indices[best].tolist(), terms.values[best].tolist(), strict=True)
            explanations.append(Explanation([Contribution(*pair) for pair in pairs]))
        return explanations

    def fetch(self, only: Sequence[str] | None, metadata: Mapping[str, str]) -> Iterator[Entry]:
        wanted = Filter(
            only=None if only is None else [layout.point_id(name) for name in only],
            all_tags=[layout.DOCUMENT_TAG, *layout.metadata_tags(metadata)],
        )
        records = self._collection.scan(wanted, layout.ENTRY_KEYS, with_dense=self._has_dense)
        return map(layout.to_entry, records)

    def _vector(self, embedding: Embedding, retrieval: Retrieval | None) -> Vector | list[float]:
        if retrieval == Retrieval.DENSE:
            return list(embedding.dense_array.tolist())
        views = range(DENSE_VIEW if retrieval == Retrieval.STYLE else VIEWS)
        return query_vector(self._weights.unit(embedding), self._weights.centroid, views)

    def _nearest(
        self, searches: Sequence[Search], limit: int, margin: int = _MARGIN
    ) -> list[list[Hit]]:
        results = []
        answers = self._collection.search(searches, limit + margin, layout.HIT_KEYS)
        for search, records in zip(searches, answers, strict=True):
            hits = [layout.to_hit(record.payload, record.score) for record in records]
            if len(hits) == limit + margin and hits[limit - 1].score == hits[-1].score:
                # Qdrant would choose among the tied by their place in its storage.
                (hits,) = self._nearest([search], limit, 8 * margin)
            results.append(hits)
        return results

    def _everyone(self, allowed: Filter) -> list[Hit]:
        documents = Filter(allowed.only, allowed.exclude, [layout.DOCUMENT_TAG], allowed.no_tags)
        records = self._collection.scan(documents, layout.HIT_KEYS)
        return [layout.to_hit(record.payload, 0.0) for record in records]

    def _calibrated(self, entries: Sequence[Entry]) -> list[tuple[Vector, Calibration]]:
        """The entries as this generation measures them, whether or not it stores them."""
        if not entries:
            return []
        units = [self._weights.unit(entry.embedding) for entry in entries]
        digests = [digest(entry.document.text) for entry in entries]
        return list(zip(units, self._sample.calibrate(digests, units), strict=True))


def _filter(query: Query) -> Filter:
    return Filter(
        only=None if query.only is None else [layout.point_id(name) for name in query.only],
        exclude=[layout.point_id(name) for name in query.exclude],
        no_tags=layout.metadata_tags(query.exclude_metadata),
    )


def _admits(query: Query, extra: Entry) -> bool:
    shared = query.exclude_metadata.items() & extra.document.metadata.items()
    return extra.document.id not in query.exclude and not shared


def _score(search: Search, extra: Entry, vector: Vector) -> float:
    if isinstance(search.vector, Vector):
        return float(search.vector.products(vector).values.sum())
    return float(extra.embedding.dense_array @ np.array(search.vector))


def _nearest_first(hit: Hit) -> tuple[float, str, str]:
    # Only copies of one text reach the last key.
    return -hit.score, hit.digest, digest(hit.id) if hit.copies > 1 else ""
