"""Batches of the size that one message should carry."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from das._types import Document
from das_linking.batching import batched

T = TypeVar("T")

# Even at four bytes a character, a batch stays under the 4 MiB that gRPC accepts by default.
_MESSAGE_CHARACTERS = 900_000
_MESSAGE_ITEMS = 256


def message_batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Group items in order, into as many as suit one message. A larger item goes alone."""
    return batched(items, size_of, _MESSAGE_CHARACTERS, _MESSAGE_ITEMS)


def document_size(document: Document) -> int:
    return len(document.id) + len(document.text) + sum(map(len, document.metadata.values()))
