"""A part that stops answering, and closes no connection."""

import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import psycopg
import pytest

from benchmarks.common import server
from das import Client, SearchOptions, Tournament
from das.errors import DeadlineExceeded, Unavailable
from das.v1 import retriever_pb2 as pb
from das.v1 import retriever_pb2_grpc as rpc
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.sql.database import Database
from das_serving.server.lifecycle import serving
from das_serving.server.listening import Listening
from das_serving.server.service import Service
from das_serving.wire.peer import Calling, Peer
from tests.support import speeches
from tests.support.commands import eventually
from tests.support.qdrant import stand_in
from tests.support.speeches import ranking

DOCUMENTS = speeches.documents()[:21]
OPTIONS = SearchOptions(tournament=Tournament.PAPER, trials=1, no_cache=True)
# Only a ping can pass a replica over within a test's time.
NO_DEADLINE = {"DAS_CALL_SECONDS": 3000}


@contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def calls_served(replica):
    return sum(line["event"] == "call" for line in replica.log())


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["retriever", "embedder", "judge"])
def test_searches_finish_on_the_other_replica_and_a_thawed_one_is_used_again(
    das_command, remote, victim
):
    with stand_in() as qdrant:
        serve = partial(das_command.serve, DAS_QDRANT_URL=qdrant.url, DAS_JUDGE_URL=remote.url)
        servers = {name: serve(name) for name in ("retriever", "embedder", "judge")}
        second = serve(victim)
        addresses = {f"DAS_{name.upper()}_ADDRESS": one.address for name, one in servers.items()}
        addresses[f"DAS_{victim.upper()}_ADDRESS"] += f",{second.address}"
        front = serve("orchestrator", **addresses, **NO_DEADLINE)
        with Client(front.address, timeout=60) as client, ThreadPoolExecutor() as threads:

            def search(document):
                return ranking(client.search("c", document.id, OPTIONS))

            client.index("c", DOCUMENTS)
            expected = list(map(search, DOCUMENTS[:4]))
            assert calls_served(second)
            with frozen(second.process.pid):
                assert list(threads.map(search, DOCUMENTS[:4])) == expected
                assert list(map(search, DOCUMENTS[:4])) == expected
            before = calls_served(second)
            eventually(lambda: search(DOCUMENTS[0]) and calls_served(second) > before + 10)


@pytest.mark.slow
def test_a_search_fails_with_the_cause_when_the_only_retriever_is_frozen(das_command):
    retriever = das_command.serve("retriever")
    front = das_command.serve(
        "orchestrator",
        DAS_RETRIEVER_ADDRESS=retriever.address,
        DAS_EMBEDDER_ADDRESS=das_command.serve("embedder").address,
        DAS_JUDGE_ADDRESS="none",
        DAS_PATIENCE_SECONDS=1,
        **NO_DEADLINE,
    )
    with Client(front.address, timeout=60) as client:
        client.index("c", DOCUMENTS)
        with frozen(retriever.process.pid), pytest.raises(Unavailable, match="the retriever at"):
            client.search("c", DOCUMENTS[0].id)


@pytest.mark.slow
def test_a_call_fails_with_the_cause_when_postgresql_is_frozen(postgres_server):
    url = postgres_server.database()
    database = Database.at_url(url, call_seconds=1)
    asyncio.run(database.ping())
    with psycopg.connect(url) as connection:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        rows = connection.execute(f"SELECT pid FROM pg_stat_activity WHERE {others}").fetchall()
    with frozen(*(pid for (pid,) in rows)), pytest.raises(Unavailable, match="its database"):
        asyncio.run(database.ping())
    asyncio.run(database.ping())
    database.close()


class Retriever(rpc.RetrieverServicer):
    """One that answers pings. If it `hangs`, it answers nothing else."""

    def __init__(self, hangs):
        self.hangs = hangs
        self.calls = 0

    async def Info(self, request, context):
        self.calls += 1
        if self.hangs:
            await asyncio.Event().wait()
        return pb.RetrieverInfoResponse(style_model="well")

    async def Fetch(self, request, context):
        await self.Info(request, context)
        for response in ():
            yield response

    def serving(self):
        service = Service("das.v1.Retriever", self, rpc.add_RetrieverServicer_to_server)
        return serving([service], Listening("127.0.0.1:0"))


async def test_a_replica_that_hangs_misses_its_deadline_and_the_call_goes_to_the_next():
    hung = Retriever(hangs=True)
    well = Retriever(hangs=False)
    async with hung.serving() as first, well.serving() as second:
        peer = Peer("retriever", f"{first},{second}", Calling(patience_seconds=9, call_seconds=0.3))
        gateway = RetrieverGateway(peer)
        while hung.calls < 2:
            assert (await gateway.info()).style_model == "well"
        while hung.calls < 3:
            await gateway.visit("generation", ["id"], receive=None)

        well.hangs = True
        with pytest.raises(DeadlineExceeded, match="the retriever at"):
            await gateway.info()
        await peer.close()


BUSY = """
import asyncio, ctypes
from tests.system.test_frozen_replicas import Retriever

class Busy(Retriever):
    async def Info(self, request, context):
        ctypes.PyDLL(None).sleep(12)  # It keeps Python's lock, as Qdrant Edge does.
        return await super().Info(request, context)

async def main():
    async with Busy(hangs=False).serving() as address:
        print(address, flush=True)
        await asyncio.Event().wait()

asyncio.run(main())
"""


@pytest.mark.slow
async def test_a_replica_that_is_only_busy_is_not_taken_for_frozen():
    with server(sys.executable, "-c", BUSY) as address:
        peer = Peer("retriever", address, Calling(patience_seconds=0, call_seconds=60))
        assert (await RetrieverGateway(peer).info()).style_model == "well"
        await peer.close()
