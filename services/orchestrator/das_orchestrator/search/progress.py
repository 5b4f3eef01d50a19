"""Tells a search's caller how far it has come."""

from das import Progress
from das_serving.server.events import Emit

_TARGETS_A_REPORT = 16
_REPORTS_A_TARGET = 100


class SearchProgress:
    """Counts in the judge's calls, or in targets where the judge makes none."""

    def __init__(self, targets: int, emit: Emit[Progress]) -> None:
        self._targets = targets
        self._emit = emit
        self._finished_targets = 0
        self._calls_a_target = 0
        self._calls_done = 0
        self._calls_in_all = 0

    async def start_judging(self, calls: int) -> None:
        """Report that a target's judging begins.

        The targets still to come are taken to cost as much as this one can.
        """
        self._calls_a_target = calls
        self._calls_in_all = self._calls_done + calls * (self._targets - self._finished_targets)
        if self._calls_in_all:
            await self._report_calls()

    async def count_call(self) -> None:
        self._calls_done += 1
        step = max(1, self._calls_a_target // _REPORTS_A_TARGET)
        if self._calls_done % step == 0 or self._calls_done == self._calls_in_all:
            await self._report_calls()

    async def finish_judging(self) -> None:
        """Correct the total of calls after a target.

        A tournament that stopped early leaves fewer than were announced.
        """
        targets_to_come = self._targets - self._finished_targets - 1
        calls_in_all = self._calls_done + self._calls_a_target * targets_to_come
        if calls_in_all != self._calls_in_all:
            self._calls_in_all = calls_in_all
            await self._report_calls()

    async def count_target(self) -> None:
        self._finished_targets += 1
        if not self._calls_in_all and self._finished_targets % _TARGETS_A_REPORT == 1:
            await self._emit(Progress("retrieving", self._finished_targets, self._targets))

    async def _report_calls(self) -> None:
        await self._emit(Progress("judging", self._calls_done, self._calls_in_all))
