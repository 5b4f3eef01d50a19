"""The little that the retriever needs of Qdrant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from das.errors import NotFound
from das_linking.sparse import Floats, SparseRows

SPARSE = "sparse"
DENSE = "dense"
TAGS = "tags"
# Small, since a document may have 4 MiB.
PAGE = 64
# Up to 5,000 candidates, Qdrant would compare one by one, which is ten times slower than its index.
FULL_SCAN_POINTS = 200

#: A batch of sparse vectors, or a matrix of dense ones.
Vectors = SparseRows | Floats


@dataclass(frozen=True)
class Points:
    """A batch of points. Those without vectors are found by no search."""

    #: UUIDs.
    ids: Sequence[str]
    payloads: Sequence[Mapping[str, Any]]
    tags: Sequence[Sequence[str]]
    sparse: SparseRows | None = None
    dense: Floats | None = None


@dataclass(frozen=True)
class Filter:
    """Which points a search or a scan may return."""

    only: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    all_tags: Sequence[str] = ()
    no_tags: Sequence[str] = ()


@dataclass(frozen=True)
class Record:
    """A point as a store returns it."""

    payload: Mapping[str, Any]
    score: float = 0.0
    dense: Sequence[float] | None = None


class Collection(Protocol):
    """A set of points, which is filled once and then only read."""

    def add(self, points: Points) -> None: ...

    def seal(self) -> None:
        """Make every added point durable and searchable. None is added afterwards."""

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        """The exact best dot products for each vector among what its filter allows, highest first."""

    def get(self, ids: Sequence[str], keys: Sequence[str]) -> list[Record]: ...

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]: ...


class Store(Protocol):
    """Collections by name."""

    kind: str

    def create(self, name: str, dense_size: int) -> Collection: ...

    def open(self, name: str) -> Collection: ...

    def names(self) -> list[str]: ...

    def drop(self, name: str) -> None:
        """Delete a collection with all its data, if it exists."""

    def read_marker(self) -> bytes | None:
        """What `write_marker` was last given, if anything."""

    def write_marker(self, data: bytes) -> None: ...

    def close(self) -> None: ...


def missing(name: str) -> NotFound:
    return NotFound(
        f"The retriever has no generation {name}. If its storage was lost or swapped, "
        "restore it, or run `das corpus recover` to go on from what it holds."
    )
