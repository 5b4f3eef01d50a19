"""Defines what the retriever needs of a store."""

import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from das.errors import NotFound
from das_linking.sparse import Floats, SparseRows
from das_serving.wire.messages import StoreFaults

SPARSE = "sparse"
DENSE = "dense"
TAGS = "tags"
#: The tag of every point that is a document, and the keys of its payload that are the user's own.
DOCUMENT_TAG = "document"
ENTRY_KEYS = ("id", "text", "metadata")
# Small, since a document may have 4 MiB.
PAGE = 64
# Up to 5,000 candidates, Qdrant would compare one by one, which is ten times slower than its index.
FULL_SCAN_POINTS = 200

#: A batch of sparse vectors, or a matrix of dense ones.
Vectors = SparseRows | Floats


class Damaged(Exception):
    """Stored data are not as they were written. The message says which."""


@dataclass(frozen=True)
class Points:
    """Holds a batch of points. Those without vectors are found by no search."""

    #: UUIDs.
    ids: Sequence[str]
    payloads: Sequence[Mapping[str, Any]]
    tags: Sequence[Sequence[str]]
    sparse: SparseRows | None = None
    dense: Floats | None = None


@dataclass(frozen=True)
class Filter:
    """Says which points a search or a scan may return."""

    only: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    all_tags: Sequence[str] = ()
    no_tags: Sequence[str] = ()
    #: When given, a point needs one of these.
    any_tags: Sequence[str] = ()


@dataclass(frozen=True)
class Record:
    """Holds a point as a store returns it."""

    payload: Mapping[str, Any]
    score: float = 0.0
    dense: Sequence[float] | None = None


class Writer(Protocol):
    """Fills a new collection."""

    def add(self, points: Points) -> None: ...

    def put(self, blob: str, data: bytes) -> None:
        """Keep some bytes beside the points, under a name."""

    def seal(self) -> None:
        """Make all of it durable and searchable. Nothing is added afterwards."""

    def close(self) -> None:
        """Stop writing, whether or not it was sealed."""


class Collection(Protocol):
    """Reads a sealed set of points."""

    def check(self) -> None:
        """Raise `Damaged` if it is no longer safe to read. This is quick enough for every call."""

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        """Return the exact best dot products for each vector among what its filter allows, highest first."""

    def get(
        self, ids: Sequence[str], keys: Sequence[str], *, with_dense: bool = False
    ) -> list[Record]: ...

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]: ...


class Store(Protocol):
    """Keeps collections by name."""

    kind: str

    def create(self, name: str, dense_size: int, *, one_shard: bool = False) -> Writer:
        """Start a collection. `one_shard` says that it is too small to spread over a cluster."""

    def open(self, name: str) -> Collection: ...

    def blob(self, name: str, blob: str) -> bytes | None:
        """Return what a collection's writer put under that name, if anything."""

    def documents(self, name: str) -> Iterator[Record]:
        """Yield every document with its ENTRY_KEYS and any dense vector, though the index be damaged."""

    def verify(self, name: str) -> None:
        """Read all that can be checked of a collection, and raise `Damaged` at a fault."""

    def faults(self) -> StoreFaults:
        """Say where the store falls short of its settings, or of an erasure, although it answers."""

    def names(self) -> list[str]: ...

    def drop(self, name: str) -> None:
        """Delete a collection with all its data, if it exists."""

    def read_markers(self) -> list[bytes]:
        """Return the markers that nothing has replaced. Only writers that overlap leave several."""

    def write_marker(self, data: bytes, replacing: Sequence[bytes] = ()) -> None:
        """Add a marker, and then delete those in `replacing`, which are all that the caller has read."""

    def close(self) -> None: ...


def hashed_id(*parts: str) -> str:
    """Hash the parts into a UUID, as Qdrant wants of a point's id."""
    return str(uuid.UUID(bytes=hashlib.sha256(json.dumps(parts).encode()).digest()[:16]))


def missing(name: str) -> NotFound:
    return NotFound(
        f"The retriever has no generation {name}. If the corpus was deleted or had a text removed "
        "just now, try again. If the retriever's storage was lost or swapped, restore it, or run "
        "`das corpus recover` to go on from what it holds."
    )
