"""Generations in memory, for an audit's temporary corpus: nothing to load, and targets go in batches."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from das_retriever.scoring import Floats, Vector
from das_retriever.stores.base import Filter, Point, Record, Search, missing

# Each is laid out in its own thread. More would repeat more of every query's work.
_SHARDS = 2


class MemoryStore:
    kind = "memory"

    def __init__(self) -> None:
        self._collections: dict[str, MemoryCollection] = {}

    def create(self, name: str, dense_size: int) -> "MemoryCollection":
        return self._collections.setdefault(name, MemoryCollection())

    def open(self, name: str) -> "MemoryCollection":
        if name not in self._collections:
            raise missing(name)
        return self._collections[name]

    def names(self) -> list[str]:
        return list(self._collections)

    def drop(self, name: str) -> None:
        self._collections.pop(name, None)

    def close(self) -> None:
        self._collections.clear()


class MemoryCollection:
    def __init__(self) -> None:
        self._points: list[Point] = []
        self._places: dict[str, int] = {}
        self._tagged: dict[str, list[int]] = defaultdict(list)
        self._sparse: list[Vector] = []
        self._searchable: list[int] = []

    def add(self, points: Sequence[Point]) -> None:
        for place, point in enumerate(points, start=len(self._points)):
            self._points.append(Point(point.id, point.payload, dense=point.dense))
            self._places[point.id] = place
            for tag in point.tags:
                self._tagged[tag].append(place)
            if point.sparse:
                self._sparse.append(point.sparse)
                self._searchable.append(place)

    def seal(self) -> None:
        from das_retriever.similarity import Rows, stack

        size = math.ceil(len(self._sparse) / _SHARDS)
        parts = (self._sparse[start : start + size] for start in range(0, len(self._sparse), size))
        with ThreadPoolExecutor(_SHARDS) as threads:
            self._shards = list(threads.map(lambda part: Rows(stack(part)), parts))
        self._columns = np.array(self._searchable)
        self._dense = np.array([point.dense for point in self._points if point.dense is not None])
        self._sparse.clear()

    def search(
        self, searches: Sequence[Search], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        answers = []
        for search, scores in zip(searches, self._scores(searches), strict=True):
            allowed = np.flatnonzero(self._allowed(search.filter)[self._columns])
            if len(allowed) > limit:
                allowed = allowed[np.argpartition(-scores[allowed], limit)[:limit]]
            best = allowed[np.argsort(-scores[allowed])]
            pairs = zip(self._columns[best].tolist(), scores[best].tolist(), strict=True)
            answers.append([self._record(place, keys, score) for place, score in pairs])
        return answers

    def get(self, ids: Sequence[str], keys: Sequence[str]) -> list[Record]:
        return [self._record(place, keys) for place in self._known(ids)]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        for place in np.flatnonzero(self._allowed(wanted)).tolist():
            dense = self._points[place].dense if with_dense else None
            yield Record(
                self._record(place, keys).payload, dense=None if dense is None else dense.tolist()
            )

    def _scores(self, searches: Sequence[Search]) -> Floats:
        from das_retriever.similarity import stack

        sparse = [search.vector for search in searches if isinstance(search.vector, Vector)]
        if sparse:
            batch = stack(sparse)
            return np.hstack([shard.dot(batch) for shard in self._shards])
        scores: Floats = (
            np.array([search.vector for search in searches], np.float32) @ self._dense.T
        )
        return scores

    def _allowed(self, wanted: Filter) -> NDArray[np.bool_]:
        allowed = np.full(len(self._points), wanted.only is None)
        allowed[self._known(wanted.only or ())] = True
        allowed[self._known(wanted.exclude)] = False
        for tag in wanted.no_tags:
            allowed[self._tagged.get(tag, [])] = False
        for tag in wanted.all_tags:
            tagged = np.zeros_like(allowed)
            tagged[self._tagged.get(tag, [])] = True
            allowed &= tagged
        return allowed

    def _known(self, ids: Sequence[str]) -> list[int]:
        return [self._places[name] for name in ids if name in self._places]

    def _record(self, place: int, keys: Sequence[str], score: float = 0.0) -> Record:
        payload = self._points[place].payload
        return Record({key: payload[key] for key in keys}, score)
