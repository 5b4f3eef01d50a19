"""Reads one Edge shard."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import qdrant_edge as edge

from das.errors import NotFound
from das_linking.sparse import Floats, Row
from das_retriever.stores.base import (
    DENSE,
    PAGE,
    SPARSE,
    TAGS,
    Damaged,
    Filter,
    Record,
    Vectors,
    missing,
)
from das_serving.fairness.processor import paced


class EdgeCollection:
    """Reads one open Edge shard."""

    def __init__(self, name: str, shard: edge.EdgeShard, check: Callable[[], None]) -> None:
        self._name = name
        self._shard = shard
        self._check = check
        self._closed = False

    def check(self) -> None:
        self._check()

    def close(self) -> None:
        self._closed = True
        try:
            self.check()
        except (Damaged, NotFound):
            # Closing writes through the memory maps, and one whose file was cut short kills the
            # process. Collecting the shard would close it too, so it is never collected.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._shard))
        else:
            self._shard.close()

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        # One call each: Edge holds the GIL, and health checks need their turn.
        return [
            self._search(vectors[row], allowed, limit, keys)
            for row, allowed in paced(enumerate(filters))
        ]

    def get(
        self, ids: Sequence[str], keys: Sequence[str], *, with_dense: bool = False
    ) -> list[Record]:
        with self._reading():
            found = self._shard.retrieve(list(ids), list(keys), with_dense and [DENSE])
        return [_record(record, with_dense) for record in found]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        conditions = _filter(wanted)
        offset = None
        while True:
            request = edge.ScrollRequest(
                offset, PAGE, conditions, list(keys), with_dense and [DENSE]
            )
            with self._reading():
                records, offset = self._shard.scroll(request)
            yield from (_record(record, with_dense) for record in records)
            if offset is None:
                return

    def _search(
        self, vector: Row | Floats, allowed: Filter, limit: int, keys: Sequence[str]
    ) -> list[Record]:
        if isinstance(vector, Row):
            sparse = edge.SparseVector(vector.indices.tolist(), vector.values.tolist())
            query = edge.Query.Nearest(sparse, using=SPARSE)
        else:
            query = edge.Query.Nearest(vector.tolist(), using=DENSE)
        request = edge.QueryRequest(
            limit, query=query, filter=_filter(allowed), with_payload=list(keys)
        )
        with self._reading():
            found = self._shard.query(request)
        return [Record(point.payload or {}, point.score) for point in found]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Report a read of a closed shard as a missing generation.

        An erasure does not wait for a long search.
        """
        try:
            yield
        except Exception:
            if self._closed:
                raise missing(self._name) from None
            raise


def _record(record: edge.Record, with_dense: bool) -> Record:
    vectors: Any = record.vector
    return Record(record.payload or {}, dense=vectors[DENSE] if with_dense else None)


def _filter(wanted: Filter) -> edge.Filter:
    def tagged(tags: Sequence[str]) -> list[Any]:
        return [edge.FieldCondition(TAGS, match=edge.MatchValue(tag)) for tag in tags]

    must = tagged(wanted.all_tags)
    must_not = tagged(wanted.no_tags)
    if wanted.any_tags:
        must.append(edge.FieldCondition(TAGS, match=edge.MatchAny(list(wanted.any_tags))))
    if wanted.only is not None:
        must.append(edge.HasIdCondition(set(wanted.only)))
    if wanted.exclude:
        must_not.append(edge.HasIdCondition(set(wanted.exclude)))
    return edge.Filter(must=must or None, must_not=must_not or None)
