import asyncio
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from das.errors import Overloaded
from das_serving.fairness.queues import FairQueue
from das_serving.server.context import Call, current_call


class Calls:
    """Calls that stay in a queue's places until they are told to leave."""

    def __init__(self, queue):
        self.queue = queue
        self.tasks = []
        self.inside = []
        self.refused = []

    def arrive(self, party):
        async def call():
            current_call.set(Call(party=party))
            leave = asyncio.Event()
            try:
                async with self.queue.entered():
                    self.inside.append((party, leave))
                    try:
                        await leave.wait()
                    finally:
                        self.inside.remove((party, leave))
            except Overloaded:
                self.refused.append(party)

        self.tasks.append(asyncio.create_task(call()))

    async def holders(self):
        for _ in range(5):
            await asyncio.sleep(0)
        return Counter(party for party, _ in self.inside)

    async def end(self):
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)


async def test_a_party_that_fills_the_queue_leaves_others_a_place_and_bears_the_refusals():
    calls = Calls(FairQueue(16, 64, keeps_room=True))
    for party in ["flood"] * 100 + ["second"] * 10 + ["third"]:
        calls.arrive(party)
    assert await calls.holders() == {"flood": 8, "second": 4, "third": 1}
    assert calls.refused == ["flood"] * 31
    await calls.end()


async def test_without_kept_room_a_party_gets_every_place_but_a_newcomer_gets_the_next():
    calls = Calls(FairQueue(4))
    for party in ["flood"] * 20 + ["newcomer"]:
        calls.arrive(party)
    assert await calls.holders() == {"flood": 4}
    calls.inside[0][1].set()
    assert await calls.holders() == {"flood": 3, "newcomer": 1}
    await calls.end()


STEPS = st.tuples(
    st.sampled_from(["arrive", "arrive", "leave", "cancel", "run"]), st.integers(0, 50)
)


@given(st.integers(1, 4), st.integers(0, 4), st.booleans(), st.lists(STEPS, max_size=60))
def test_no_order_of_events_loses_a_place_or_passes_a_limit(places, waiting, keeps_room, steps):
    async def run():
        queue = FairQueue(places, waiting, keeps_room=keeps_room)
        calls = Calls(queue)
        for step, number in steps:
            if step == "arrive":
                calls.arrive("abc"[number % 3])
            elif step == "leave" and calls.inside:
                calls.inside[number % len(calls.inside)][1].set()
            elif step == "cancel" and calls.tasks:
                calls.tasks[number % len(calls.tasks)].cancel()
            else:
                await asyncio.sleep(0)
            assert len(calls.inside) <= queue.active <= places
            assert queue.active + queue.queued <= places + waiting
        while await calls.holders():
            calls.inside[0][1].set()
        assert all(task.done() for task in calls.tasks)
        assert (queue.active, queue.queued) == (0, 0)

    asyncio.run(run())
