"""The little that the retriever needs of Qdrant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from das.errors import NotFound
from das_retriever.scoring import Floats, Vector

SPARSE, DENSE, TAGS = "sparse", "dense", "tags"
# Small, since a document may have 4 MiB.
PAGE = 64
# Up to 5,000 candidates, Qdrant would compare one by one, which is ten times slower than its index.
FULL_SCAN_POINTS = 200


@dataclass(frozen=True)
class Point:
    #: A UUID.
    id: str
    payload: Mapping[str, Any]
    tags: Sequence[str] = ()
    sparse: Vector | None = None
    dense: Floats | None = None

    def json_size(self) -> int:
        """At least as many bytes as the point takes in a request."""
        numbers = len(self.sparse.indices) if self.sparse else 0
        numbers += 0 if self.dense is None else len(self.dense)
        return 32 * numbers + 6 * sum(len(str(value)) + 16 for value in self.payload.values())


@dataclass(frozen=True)
class Filter:
    only: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    all_tags: Sequence[str] = ()
    no_tags: Sequence[str] = ()


@dataclass(frozen=True)
class Search:
    #: A sparse vector, or a dense one as a list.
    vector: Vector | list[float]
    filter: Filter


@dataclass(frozen=True)
class Record:
    payload: Mapping[str, Any]
    score: float = 0.0
    dense: Sequence[float] | None = None


class Collection(Protocol):
    def add(self, points: Sequence[Point]) -> None: ...

    def seal(self) -> None:
        """Make every added point durable and searchable. None is added afterwards."""

    def search(
        self, searches: Sequence[Search], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        """The exact best dot products for each search, highest first."""

    def get(self, ids: Sequence[str], keys: Sequence[str]) -> list[Record]: ...

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]: ...


class Store(Protocol):
    kind: str

    def create(self, name: str, dense_size: int) -> Collection: ...

    def open(self, name: str) -> Collection: ...

    def names(self) -> list[str]: ...

    def drop(self, name: str) -> None:
        """Delete a collection with all its data, if it exists."""

    def close(self) -> None: ...


def missing(name: str) -> NotFound:
    return NotFound(
        f"The retriever has no generation {name}. If its storage was lost or swapped, "
        "index the corpus again with --replace."
    )
