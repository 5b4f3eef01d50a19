"""Spreads NumPy's and SciPy's loops, which release the interpreter's lock, over a few cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# More would mostly wait for that lock, each holding its own temporary arrays.
THREADS = 2


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(work, items))
