"""Batches of the size that one message should carry."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, SimpleQueue
from typing import TypeVar

from das._types import Document
from das_linking.batching import batched

T = TypeVar("T")

# Even at four bytes a character, a batch stays under the 4 MiB that gRPC accepts by default.
_MESSAGE_CHARACTERS = 900_000
_MESSAGE_ITEMS = 256
_BATCH_SECONDS = 1.0


def message_batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Group items in order, into as many as suit one message. A larger item goes alone."""
    return batched(items, size_of, _MESSAGE_CHARACTERS, _MESSAGE_ITEMS)


def timely_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Like `message_batches`, but smaller from a slow source, so that no server takes it for idle."""
    source = iter(documents)
    is_exhausted = False

    def for_a_while() -> Iterator[Document]:
        nonlocal is_exhausted
        waited = 0.0
        while waited < _BATCH_SECONDS:
            asked = time.monotonic()
            try:
                document = next(source)
            except StopIteration:
                is_exhausted = True
                return
            waited += time.monotonic() - asked
            yield document

    while not is_exhausted:
        yield from message_batches(for_a_while(), document_size)


def with_heartbeats(batches: Iterator[list[T]]) -> Iterator[list[T]]:
    """The batches, and an empty one for each second that the next takes to read."""
    wanted = SimpleQueue[bool]()
    answers = SimpleQueue[list[T] | Exception | None]()

    def read() -> None:
        try:
            while wanted.get():
                answers.put(next(batches, None))
        except Exception as error:
            answers.put(error)

    # No executor's thread: a source that never answers would keep the program from ending.
    threading.Thread(target=read, daemon=True).start()
    wanted.put(True)
    try:
        while True:
            try:
                answer = answers.get(timeout=_BATCH_SECONDS)
            except Empty:
                yield []
                continue
            if answer is None:
                return
            if isinstance(answer, Exception):
                raise answer
            yield answer
            wanted.put(True)
    finally:
        wanted.put(False)


def document_size(document: Document) -> int:
    return len(document.id) + len(document.text) + sum(map(len, document.metadata.values()))
