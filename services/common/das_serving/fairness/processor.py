"""Shares one process's processor time among the parties that it serves.

Python's threads share one lock, so every busy thread slows all the others, and none can be stopped
from outside. Work is therefore done in short pieces. Between two pieces, a party waits while a lighter
one is being served. Waiting lowers its own load, so two busy parties end up with equal shares.
"""

import asyncio
import contextvars
import os
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakValueDictionary

from das.errors import Cancelled
from das_linking.batching import map_in_threads
from das_serving.fairness.loads import Loads
from das_serving.fairness.queues import FairQueue
from das_serving.server.context import current_call

T = TypeVar("T")
R = TypeVar("R")

# A party still counts as being served for this long after a call arrives or a piece ends, and for
# longer while its call is open. That bridges the steps of one search.
_LINGER_SECONDS = 0.03
_OPEN_LINGER_SECONDS = 0.15
# What a call adds to its party's load, apart from its pieces.
_CALL_SECONDS = 0.01
# A piece that takes longer is probably waiting for a disk or a store, and holds up no other.
_LONG_PIECE_SECONDS = 1.0
# For this long after a lighter party was here, a heavier one works in smaller steps, one at a time.
_FORGET_SECONDS = 60.0
_SMALL_BATCH = 25
_CALL_SPACING_SECONDS = 0.005
_THREADS = 4 + 2 * min(os.cpu_count() or 1, 8)


@dataclass(eq=False)
class _Work:
    party: str
    #: Whose threads it runs in.
    pool: object
    piece_began: float = 0.0
    abandoned: bool = False

    def is_beside(self, other: "_Work") -> bool:
        return self.party == other.party and self.pool is other.pool


@dataclass
class _OpenCalls:
    #: When the first arrived, or a piece last ended.
    advanced: float
    count: int = 0


class _Processor:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._loads = Loads(margin=0.1, forget_seconds=_FORGET_SECONDS)
        self._waiting: list[_Work] = []
        self._running: set[_Work] = set()
        self._open: dict[str, _OpenCalls] = {}

    @contextmanager
    def open_call(self, party: str) -> Iterator[None]:
        with self._changed:
            self._loads.charge(party, min(_CALL_SECONDS, self._loads.away_seconds(party)))
            calls = self._open.setdefault(party, _OpenCalls(time.monotonic()))
            calls.count += 1
        try:
            yield
        finally:
            with self._changed:
                calls.count -= 1
                if not calls.count:
                    del self._open[party]

    def has_lighter(self, party: str) -> bool:
        with self._changed:
            return bool(self._loads.lighter_than(party))

    def is_serving_lighter(self, party: str) -> bool:
        with self._changed:
            return any(map(self._is_served, self._loads.lighter_than(party)))

    def begin_piece(self, work: _Work) -> None:
        with self._changed:
            self._waiting.append(work)
            while not (work.abandoned or self._may_begin(work)):
                self._changed.wait(_LINGER_SECONDS)
            self._waiting.remove(work)
            if work.abandoned:
                raise Cancelled("The call was called off.")
            work.piece_began = time.monotonic()
            self._running.add(work)
            self._loads.take(work.party)

    def end_piece(self, work: _Work) -> None:
        with self._changed:
            if work in self._running:
                self._running.remove(work)
                self._loads.give_back(work.party)
                if calls := self._open.get(work.party):
                    calls.advanced = time.monotonic()
                self._changed.notify_all()

    def _is_served(self, party: str) -> bool:
        calls = self._open.get(party)
        if calls and time.monotonic() - calls.advanced < _OPEN_LINGER_SECONDS:
            return True
        return self._loads.away_seconds(party) < _LINGER_SECONDS

    def _may_begin(self, work: _Work) -> bool:
        if not self._loads.lighter_than(work.party):
            return True
        if self.is_serving_lighter(work.party):
            return False
        # The lighter party may be back at any moment, and should then find little under way.
        recent = time.monotonic() - _LONG_PIECE_SECONDS
        if any(one.is_beside(work) and one.piece_began > recent for one in self._running):
            return False
        return work is next(one for one in self._waiting if one.is_beside(work))


# Services that share a process share its lock too.
_processor = _Processor()
_current_work = contextvars.ContextVar[_Work | None]("current_work", default=None)


class FairThreads:
    """A service's threads for work that needs the processor."""

    def __init__(self, count: int = _THREADS) -> None:
        self._queue = FairQueue(count, keeps_room=True)
        # A cancelled call's thread goes on to the end of its piece.
        self._executor = ThreadPoolExecutor(2 * count, "work")

    async def run(self, function: Callable[[], T]) -> T:
        """If the call is cancelled, `function` gets `Cancelled` from its next `checkpoint`."""
        work = _Work(current_call.get().party, self)

        def in_pieces() -> T:
            _current_work.set(work)
            _processor.begin_piece(work)
            try:
                return function()
            finally:
                _processor.end_piece(work)

        async with self._queue.entered():
            try:
                return await asyncio.get_running_loop().run_in_executor(
                    self._executor, contextvars.copy_context().run, in_pieces
                )
            finally:
                work.abandoned = True


def checkpoint() -> None:
    """In one of the `FairThreads`, end a piece of work and wait for the next one's turn."""
    if work := _current_work.get():
        _processor.end_piece(work)
        _processor.begin_piece(work)


def paced(items: Iterable[T]) -> Iterator[T]:
    """The items, with a `checkpoint` before each."""
    for item in items:
        checkpoint()
        yield item


def paced_map(work: Callable[[list[T]], R], batches: Iterable[list[T]]) -> Iterator[R]:
    """`map_in_threads`, until a lighter party is about. The rest is then done singly, in small batches."""
    party = current_call.get().party
    rest = iter(batches)

    def while_alone() -> Iterator[list[T]]:
        while not _processor.has_lighter(party) and (batch := next(rest, None)):
            yield batch

    yield from map_in_threads(work, paced(while_alone()))
    for batch in rest:
        for start in paced(range(0, len(batch), _SMALL_BATCH)):
            yield work(batch[start : start + _SMALL_BATCH])


class Entrance:
    """Where calls arrive. Even cheap or refused ones would keep the event loop busy, if many enough."""

    def __init__(self) -> None:
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[None]:
        """Count the call's party as being served. Its calls go singly while a lighter one is about."""
        party = current_call.get().party
        # A service's own upkeep belongs to no party, and holds up nobody.
        with _processor.open_call(party) if party else nullcontext():
            if _processor.has_lighter(party):
                async with self._lines.setdefault(party, asyncio.Lock()):
                    await asyncio.sleep(_CALL_SPACING_SECONDS)
                    await give_way()
            yield


async def give_way() -> None:
    """The event loop's `checkpoint`."""
    await asyncio.sleep(0)
    party = current_call.get().party
    while _processor.is_serving_lighter(party):  # noqa: ASYNC110 (it ends by time, not by an event)
        await asyncio.sleep(_LINGER_SECONDS)
