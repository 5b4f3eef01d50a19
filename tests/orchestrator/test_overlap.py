import asyncio
import random
from contextlib import aclosing

import pytest

from das import Document, Target
from das_orchestrator.overlap import overlapped
from tests.support import speeches


async def numbers(count, error=None):
    for number in range(count):
        yield number
    if error:
        raise error


@pytest.mark.parametrize("count", range(8))
async def test_results_keep_their_order_with_two_in_flight(count):
    delays, running, most = random.Random(count), set(), 0

    async def work(number):
        nonlocal most
        running.add(number)
        most = max(most, len(running))
        await asyncio.sleep(delays.random() / 200)
        running.remove(number)
        return number

    assert [number async for number in overlapped(work, numbers(count))] == list(range(count))
    assert most == min(count, 2)


@pytest.mark.parametrize("culprit", ["work", "items", "reader"])
async def test_a_failure_is_raised_and_leaves_nothing_running(culprit):
    before = asyncio.all_tasks()

    async def work(number):
        if number:
            await asyncio.Event().wait()
        if culprit == "work":
            raise LookupError(culprit)

    async def read():
        async with aclosing(overlapped(work, numbers(2, LookupError("items")))) as results:
            async for _ in results:
                if culprit == "reader":
                    raise LookupError(culprit)

    with pytest.raises(LookupError, match=culprit):
        await read()
    assert asyncio.all_tasks() == before


@pytest.mark.slow
def test_many_batches_are_indexed_and_answered_in_order(client):
    words = " ".join(document.text for document in speeches.documents()).split()
    draw = random.Random(0)
    documents = [Document(str(n), " ".join(draw.sample(words, 30))) for n in range(1100)]
    client.index("batches", documents, temporary=True)
    results = client.search_many("batches", [Target(text=d.text) for d in documents])
    assert [result.matches[0].id for result in results] == [d.id for d in documents]
