"""Cuts work into batches, and spreads the batches over the processor's cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Told of a long task's stage, how many texts are done, and how many there are.
OnProgress = Callable[[str, int, int], None]

# NumPy and the kernels release Python's lock, but what they leave under it keeps more threads waiting.
_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
THREADS = min(_CORES or 1, 4)
_THREAD_NAME = "linking"


def ignore_progress(stage: str, done: int, total: int) -> None:
    """Do nothing, as the `OnProgress` of a caller that does not care."""


def batched(
    items: Iterable[Item], size_of: Callable[[Item], int], max_size: int, max_count: int
) -> Iterator[list[Item]]:
    """Group items in order. An item over `max_size` goes alone."""
    batch: list[Item] = []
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


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield each item's result in order. Unlike an executor's `map`, it reads only a little ahead.

    Of calls within one another, only the outermost with several items starts threads.
    """
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2 or threading.current_thread().name.startswith(_THREAD_NAME):
        yield from map(work, chain(first, items))
        return
    with ThreadPoolExecutor(THREADS, _THREAD_NAME) as threads:
        started: deque[Future[Result]] = deque()
        for item in chain(first, items):
            started.append(threads.submit(work, item))
            if len(started) > THREADS:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
