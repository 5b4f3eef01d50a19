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
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakValueDictionary

from das.errors import Cancelled
from das_serving.fairness.loads import Loads
from das_serving.fairness.queues import FairQueue
from das_serving.server.context import current_call

T = TypeVar("T")

# A party still counts as being served for this long after a call arrives or a piece ends. That
# covers the gaps between the steps of one search.
_LINGER_SECONDS = 0.03
# What a call adds to its party's load, apart from its pieces.
_CALL_SECONDS = 0.01
# A piece that takes longer is probably waiting for a disk or a store, and holds up no other.
_LONG_PIECE_SECONDS = 1.0
# For this long after a lighter party was here, a heavier one runs one piece at a time.
_FORGET_SECONDS = 60.0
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


class _Processor:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._loads = Loads(margin=0.1, forget_seconds=_FORGET_SECONDS)
        self._waiting: list[_Work] = []
        self._running: set[_Work] = set()

    def count_call(self, party: str) -> None:
        with self._changed:
            self._loads.charge(party, min(_CALL_SECONDS, self._loads.away_seconds(party)))

    def has_lighter(self, party: str) -> bool:
        with self._changed:
            return bool(self._loads.lighter_than(party))

    def is_serving_lighter(self, party: str) -> bool:
        with self._changed:
            lighter = self._loads.lighter_than(party)
            return any(self._loads.away_seconds(other) < _LINGER_SECONDS for other in lighter)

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
                self._changed.notify_all()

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
    """Runs a service's processor-bound work in threads, in each party's turn."""

    def __init__(self, count: int = _THREADS) -> None:
        self._queue = FairQueue(count, keeps_room=True)
        # A cancelled call's thread goes on to the end of its piece.
        self._executor = ThreadPoolExecutor(2 * count, "work")

    async def run(self, function: Callable[[], T]) -> T:
        """Run `function` in a thread, in its party's turn.

        If the call is cancelled, `function` gets `Cancelled` from its next `checkpoint`.
        """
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
    """End a piece of work and wait for the next one's turn.

    Outside `FairThreads` it does nothing.
    """
    if work := _current_work.get():
        _processor.end_piece(work)
        _processor.begin_piece(work)


def paced(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, with a `checkpoint` before each."""
    for item in items:
        checkpoint()
        yield item


class CallPacer:
    """Spaces out a heavy party's calls. Enough cheap or refused ones would fill the event loop."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def wait(self) -> None:
        """Count the current call. Beside a lighter party, wait until it is this call's turn."""
        party = current_call.get().party
        # A service's own upkeep belongs to no party, and holds up nobody.
        if party:
            _processor.count_call(party)
        if _processor.has_lighter(party):
            async with self._locks.setdefault(party, asyncio.Lock()):
                await asyncio.sleep(_CALL_SPACING_SECONDS)
                await give_way()


async def give_way() -> None:
    """Let other tasks run, and wait while a lighter party is served.

    It is the event loop's `checkpoint`.
    """
    await asyncio.sleep(0)
    party = current_call.get().party
    while _processor.is_serving_lighter(party):  # noqa: ASYNC110 (it ends by time, not by an event)
        await asyncio.sleep(_LINGER_SECONDS)
