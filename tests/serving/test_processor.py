import asyncio
import threading
import time

import pytest

from das.errors import Cancelled
from das_serving.fairness import processor
from das_serving.fairness.processor import FairThreads, checkpoint
from das_serving.server.context import Call, current_call


@pytest.fixture(autouse=True)
def no_earlier_parties(monkeypatch):
    monkeypatch.setattr(processor, "_processor", processor._Processor())


class Grind:
    """Work without an end, in pieces that it counts."""

    def __init__(self):
        self.pieces = 0
        self.stopped = threading.Event()

    def __call__(self):
        try:
            while True:
                time.sleep(0.002)
                self.pieces += 1
                checkpoint()
        except Cancelled:
            self.stopped.set()

    async def beyond(self, pieces):
        async with asyncio.timeout(30):
            while self.pieces <= pieces:  # noqa: ASYNC110
                await asyncio.sleep(0.01)


def start(threads, party, work):
    async def call():
        current_call.set(Call(party=party))
        return await threads.run(work)

    return asyncio.create_task(call())


async def test_a_heavy_party_waits_while_a_light_one_is_served_but_not_for_ever():
    threads = FairThreads(8)
    grind = Grind()
    heavy = [start(threads, "heavy", grind) for _ in range(4)]
    await grind.beyond(1000)

    def watch():
        before = grind.pieces
        time.sleep(0.1)
        return grind.pieces - before

    # Each thread may finish the piece that it had begun.
    assert await start(threads, "light", watch) <= len(heavy)

    finished = threading.Event()
    endless = start(threads, "light", finished.wait)
    try:
        await asyncio.sleep(0.05)
        await grind.beyond(grind.pieces + 10)
    finally:
        finished.set()
        for task in heavy:
            task.cancel()
        await asyncio.wait([endless, *heavy])


async def test_a_cancelled_calls_thread_stops():
    grind = Grind()
    call = start(FairThreads(), "gone", grind)
    await grind.beyond(0)
    call.cancel()
    assert await asyncio.to_thread(grind.stopped.wait, 30)
