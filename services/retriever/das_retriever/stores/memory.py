"""Holds a temporary corpus in memory, so that not even a crash leaves its texts on disk.

It keeps points and applies filters. The library multiplies and ranks, as it does for its `Index`.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from das_linking.ranking.nearest import Nearest
from das_linking.ranking.products import ShardedTable
from das_linking.ranking.scoring import DIMENSIONS
from das_linking.sparse import Floats, Mask, SparseRows
from das_retriever.stores.base import (
    DOCUMENT_TAG,
    ENTRY_KEYS,
    Filter,
    Points,
    Record,
    Vectors,
    missing,
)
from das_serving.fairness.processor import paced
from das_serving.wire.messages import StoreFaults


class MemoryStore:
    """Keeps collections that end with the process."""

    kind = "memory"

    def __init__(self) -> None:
        self._collections: dict[str, MemoryCollection] = {}
        self._markers: list[bytes] = []

    def create(self, name: str, dense_size: int, *, one_shard: bool = False) -> "MemoryCollection":
        return self._collections.setdefault(name, MemoryCollection())

    def open(self, name: str) -> "MemoryCollection":
        if name not in self._collections:
            raise missing(name)
        return self._collections[name]

    def blob(self, name: str, blob: str) -> bytes | None:
        return self.open(name).blobs.get(blob)

    def documents(self, name: str) -> Iterator[Record]:
        return self.open(name).scan(Filter(all_tags=[DOCUMENT_TAG]), ENTRY_KEYS, with_dense=True)

    def verify(self, name: str) -> None:
        self.open(name)

    def faults(self) -> StoreFaults:
        return StoreFaults()

    def names(self) -> list[str]:
        return list(self._collections)

    def drop(self, name: str) -> None:
        self._collections.pop(name, None)

    def read_markers(self) -> list[bytes]:
        return self._markers

    def write_marker(self, data: bytes, replacing: Sequence[bytes] = ()) -> None:
        self._markers = [data]

    def close(self) -> None:
        self._collections.clear()


class MemoryCollection:
    """Keeps points in lists, and their vectors in the library's tables. It is its own writer."""

    def __init__(self) -> None:
        self.blobs: dict[str, bytes] = {}
        self._payloads: list[Mapping[str, Any]] = []
        self._places: dict[str, int] = {}
        self._tagged: dict[str, list[int]] = defaultdict(list)
        self._sparse: list[SparseRows] = []
        self._dense: dict[int, Floats] = {}
        self._searchable: list[int] = []

    def add(self, points: Points) -> None:
        places = range(len(self._payloads), len(self._payloads) + len(points.ids))
        self._payloads += points.payloads
        self._places.update(zip(points.ids, places, strict=True))
        for place, tags in zip(places, points.tags, strict=True):
            for tag in tags:
                self._tagged[tag].append(place)
        if points.sparse:
            self._sparse.append(points.sparse)
            self._searchable += places
        if points.dense is not None:
            self._dense.update(zip(places, points.dense, strict=True))

    def put(self, blob: str, data: bytes) -> None:
        self.blobs[blob] = data

    def seal(self) -> None:
        self._table = ShardedTable(self._sparse, DIMENSIONS)
        self._sparse.clear()
        self._columns = np.array(self._searchable)
        self._dense_matrix = np.array(list(self._dense.values()))

    def close(self) -> None:
        """Do nothing: its writing holds nothing open."""

    def check(self) -> None:
        """Do nothing: nothing outside the process can change it."""

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        if not (filters and self._searchable):
            return [[] for _ in filters]
        if isinstance(vectors, SparseRows):
            all_scores = self._table.products(vectors)
        else:
            all_scores = vectors @ self._dense_matrix.T
        allowed = [self._allowed(wanted)[self._columns] for wanted in paced(filters)]
        nearest = Nearest(np.packbits(allowed, axis=1), min(limit, len(self._columns)))
        nearest.add(all_scores.T.astype(np.float32), np.arange(len(self._columns)), 0)
        answers = []
        for best, rounded in paced(nearest):
            pairs = zip(self._columns[best].tolist(), rounded.tolist(), strict=True)
            answers.append([Record(self._payload(place, keys), score) for place, score in pairs])
        return answers

    def get(
        self, ids: Sequence[str], keys: Sequence[str], *, with_dense: bool = False
    ) -> list[Record]:
        return [self._record(place, keys, with_dense) for place in self._known(ids)]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        for place in np.flatnonzero(self._allowed(wanted)).tolist():
            yield self._record(place, keys, with_dense)

    def _allowed(self, wanted: Filter) -> Mask:
        allowed = np.full(len(self._payloads), wanted.only is None)
        allowed[self._known(wanted.only or ())] = True
        allowed[self._known(wanted.exclude)] = False
        if wanted.no_tags:
            allowed &= ~self._has_any(wanted.no_tags)
        if wanted.any_tags:
            allowed &= self._has_any(wanted.any_tags)
        for tag in wanted.all_tags:
            allowed &= self._has_any([tag])
        return allowed

    def _has_any(self, tags: Sequence[str]) -> Mask:
        tagged = np.zeros(len(self._payloads), bool)
        for tag in tags:
            tagged[self._tagged.get(tag, [])] = True
        return tagged

    def _known(self, ids: Sequence[str]) -> list[int]:
        return [self._places[name] for name in ids if name in self._places]

    def _record(self, place: int, keys: Sequence[str], with_dense: bool) -> Record:
        dense = self._dense[place].tolist() if with_dense and self._dense else None
        return Record(self._payload(place, keys), dense=dense)

    def _payload(self, place: int, keys: Sequence[str]) -> dict[str, Any]:
        return {key: self._payloads[place][key] for key in keys}
