"""Spreads work in plain Python over the processor's cores, which threads cannot do."""

import multiprocessing
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from das_linking.batching import THREADS

Item = TypeVar("Item")
Result = TypeVar("Result")

#: So many texts go to a worker at a time.
BATCH_TEXTS = 1000
# A worker takes seconds to load its word lists, which fewer batches would not repay.
_FEWEST_BATCHES = 5

_work: list[Callable[[Any], Any]] = []


def in_batches(items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + BATCH_TEXTS] for start in range(0, len(items), BATCH_TEXTS)]


def map_in_processes(work: Callable[[Item], Result], batches: Sequence[Item]) -> Iterator[Result]:
    """Yield each batch's result in order. Texts travel through pipes, and none touches the disk."""
    # A daemon, such as a task queue's worker, may have no children.
    if len(batches) < _FEWEST_BATCHES or THREADS == 1 or multiprocessing.current_process().daemon:
        yield from map(work, batches)
        return
    # Unlike the standard library's, its workers neither fork this process nor run its script again.
    from loky import ProcessPoolExecutor

    # loky replaces a worker whose word lists have grown, and loses nothing by it.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    workers = ProcessPoolExecutor(THREADS, initializer=_receive, initargs=(work,))
    try:
        yield from workers.map(_run, batches)
    finally:
        workers.shutdown(kill_workers=True)


def _receive(work: Callable[[Any], Any]) -> None:
    """Keep the work in its worker, so that what it remembers serves every batch."""
    _work.append(work)


def _run(batch: object) -> object:
    return _work[0](batch)
