"""Reads the collections of a generation, and of those that it extends, as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from das_retriever.stores.base import Collection, Filter, Record, Vectors


@dataclass(frozen=True)
class JoinedCollection:
    """Joins collections that share no point, and whose vectors were made with one set of statistics."""

    parts: Sequence[Collection]

    def check(self) -> None:
        for part in self.parts:
            part.check()

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        by_part = [part.search(vectors, filters, limit, keys) for part in self.parts]
        return [
            sorted(chain(*found), key=lambda record: -record.score)[:limit]
            for found in zip(*by_part, strict=True)
        ]

    def get(
        self, ids: Sequence[str], keys: Sequence[str], *, with_dense: bool = False
    ) -> list[Record]:
        return [
            found for part in self.parts for found in part.get(ids, keys, with_dense=with_dense)
        ]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        for part in self.parts:
            yield from part.scan(wanted, keys, with_dense=with_dense)
