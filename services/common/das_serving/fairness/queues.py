"""Queues calls for a limited number of places, which no one party can fill."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from das.errors import Overloaded
from das_serving.fairness.loads import Loads
from das_serving.server.context import current_call

# Places may stand empty for this long, for a party that does not come back.
_FORGET_SECONDS = 10.0


class FairQueue:
    """Gives a free place to the party that has used the least. A party's own calls keep their order.

    A party is held to half of the places that others leave, so that a newcomer finds one free.
    Without `keeps_room`, that holds only while a lighter party is about.
    A full queue refuses the latest call of the party with the most waiting. Refusing at once lets a
    caller try another replica, or come back later.
    """

    def __init__(
        self, max_active: int, max_queued: float = math.inf, *, keeps_room: bool = False
    ) -> None:
        self._max_active = max_active
        self._room = max_active + max_queued
        self._keeps_room = keeps_room
        self._loads = Loads(margin=max_active / 8, forget_seconds=_FORGET_SECONDS)
        self._lines: dict[str, deque[asyncio.Future[None]]] = {}
        self.active = 0

    @property
    def queued(self) -> int:
        return sum(map(len, self._lines.values()))

    @asynccontextmanager
    async def entered(self) -> AsyncIterator[None]:
        party = current_call.get().party
        await self._enter(party)
        try:
            yield
        finally:
            self._leave(party)

    async def _enter(self, party: str) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._lines.setdefault(party, deque()).append(turn)
        self._fill_places()
        if self.active + self.queued > self._room:
            self._refuse_one(newcomer=party)
        try:
            await turn
        except asyncio.CancelledError:
            if turn in self._lines.get(party, ()):
                self._take_out(party, turn)
            elif not turn.cancelled() and turn.exception() is None:
                # It was given a place just as it was cancelled.
                self._leave(party)
            raise

    def _leave(self, party: str) -> None:
        self.active -= 1
        self._loads.give_back(party)
        self._fill_places()

    def _fill_places(self) -> None:
        while eligible := [party for party in self._lines if self._may_enter(party)]:
            party = min(eligible, key=self._loads.load)
            turn = self._lines[party][0]
            self._take_out(party, turn)
            if not turn.cancelled():
                self.active += 1
                self._loads.take(party)
                turn.set_result(None)

    def _may_enter(self, party: str) -> bool:
        free = self._max_active - self.active
        if self._loads.held(party) < free:
            return True
        return free > 0 and not self._keeps_room and not self._loads.lighter_than(party)

    def _refuse_one(self, newcomer: str) -> None:
        party = max(self._lines, key=lambda other: (len(self._lines[other]), other == newcomer))
        turn = self._lines[party][-1]
        self._take_out(party, turn)
        if not turn.cancelled():
            turn.set_exception(Overloaded("The service has too much work. Try again shortly."))

    def _take_out(self, party: str, turn: asyncio.Future[None]) -> None:
        self._lines[party].remove(turn)
        if not self._lines[party]:
            del self._lines[party]
