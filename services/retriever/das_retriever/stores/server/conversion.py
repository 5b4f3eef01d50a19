"""Converts points, queries and filters to qdrant-client's models."""

from collections.abc import Sequence
from typing import Any

from qdrant_client import models

from das_linking.sparse import Floats, Row
from das_retriever.stores.base import DENSE, SPARSE, TAGS, Filter, Points, Record


def to_point(points: Points, row: int) -> models.PointStruct:
    vectors: dict[str, Any] = {}
    if points.sparse:
        vectors[SPARSE] = _to_sparse(points.sparse[row])
    if points.dense is not None:
        vectors[DENSE] = points.dense[row].tolist()
    payload = {**points.payloads[row], TAGS: list(points.tags[row])}
    return models.PointStruct(id=points.ids[row], vector=vectors, payload=payload)


def to_query(
    vector: Row | Floats, allowed: Filter, limit: int, keys: Sequence[str]
) -> models.QueryRequest:
    nearest = _to_sparse(vector) if isinstance(vector, Row) else vector.tolist()
    return models.QueryRequest(
        # The client would wrap a bare vector in this, after its size was measured.
        query=models.NearestQuery(nearest=nearest),
        using=SPARSE if isinstance(vector, Row) else DENSE,
        filter=to_filter(allowed),
        limit=limit,
        # Otherwise each of several shards returns only the share that it is likely to have.
        params=models.SearchParams(exact=True),
        with_payload=list(keys),
    )


def to_filter(wanted: Filter) -> models.Filter:
    must = _tagged(wanted.all_tags)
    must_not = _tagged(wanted.no_tags)
    if wanted.any_tags:
        must.append(
            models.FieldCondition(key=TAGS, match=models.MatchAny(any=list(wanted.any_tags)))
        )
    if wanted.only is not None:
        must.append(models.HasIdCondition(has_id=list(wanted.only)))
    if wanted.exclude:
        must_not.append(models.HasIdCondition(has_id=list(wanted.exclude)))
    return models.Filter(must=must or None, must_not=must_not or None)


def from_record(record: models.Record, with_dense: bool) -> Record:
    vectors: Any = record.vector
    return Record(record.payload or {}, dense=vectors[DENSE] if with_dense else None)


def _to_sparse(vector: Row) -> models.SparseVector:
    return models.SparseVector(indices=vector.indices.tolist(), values=vector.values.tolist())


def _tagged(tags: Sequence[str]) -> list[Any]:
    return [models.FieldCondition(key=TAGS, match=models.MatchValue(value=tag)) for tag in tags]
