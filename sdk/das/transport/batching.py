"""Batches that are bounded in size as well as in count."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from das._types import Document

T = TypeVar("T")

# Even at four bytes a character, a batch stays under the 4 MiB that gRPC accepts by default.
BATCH_SIZE = 900_000
BATCH_COUNT = 256


def batched(
    items: Iterable[T],
    size_of: Callable[[T], int],
    max_size: int = BATCH_SIZE,
    max_count: int = BATCH_COUNT,
) -> Iterator[list[T]]:
    """Group items in order. An item over `max_size` goes alone."""
    batch: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and (total + size > max_size or len(batch) == max_count):
            yield batch
            batch = []
            total = 0
        batch.append(item)
        total += size
    if batch:
        yield batch


def document_size(document: Document) -> int:
    return len(document.id) + len(document.text) + sum(map(len, document.metadata.values()))
