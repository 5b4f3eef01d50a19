"""An upload that ends early ends with its true reason, though the sender is in the middle of a write."""

import asyncio
import errno
import os
from contextlib import asynccontextmanager

import pytest

from das.errors import SetupError, Unavailable
from das.v1 import retriever_pb2 as pb
from das.v1 import retriever_pb2_grpc as rpc
from das_retriever.app import RetrieverSettings, retriever_service
from das_serving.server.lifecycle import serving
from das_serving.server.listening import Listening
from das_serving.server.service import Service
from das_serving.wire.peer import Calling, Peer

# The fault is a race, so it gets many chances.
TRIES = 40


@asynccontextmanager
async def peer_of(service):
    async with serving([service], Listening("127.0.0.1:0")) as address:
        peer = Peer("retriever", address, Calling(patience_seconds=0, call_seconds=30))
        yield peer
        await peer.close()


async def upload_without_end(peer):
    async def requests():
        while True:
            yield pb.BuildRequest(corpus="x" * 50_000)

    async for _ in peer.exchange(rpc.RetrieverStub(peer.channel).Build, requests(), 30):
        pass


@pytest.fixture
async def full_retriever(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("das_serving.wire.arrays.decode_build", fail)
    async with retriever_service(RetrieverSettings(tmp_path)) as service, peer_of(service) as peer:
        yield peer


async def test_the_retrievers_reason_is_not_lost_to_a_write(full_retriever):
    for _ in range(TRIES):
        with pytest.raises(SetupError, match="No space left"):
            await upload_without_end(full_retriever)


async def test_a_sender_that_does_not_stop_is_told_the_reason_too(full_retriever, monkeypatch):
    monkeypatch.setattr("das_serving.server.uploads._STOP_SECONDS", 0.1)
    call = rpc.RetrieverStub(full_retriever.channel).Build()
    await call.write(pb.BuildRequest())
    assert await call.read() == pb.BuildResponse()
    assert "No space left" in await asyncio.wait_for(call.details(), 30)


async def test_an_upload_that_is_cut_off_is_an_outage_and_no_internal_error():
    class Leaving(rpc.RetrieverServicer):
        async def Build(self, requests, context):
            await anext(requests)
            raise Unavailable("Shutting down.")
            yield

    service = Service("das.v1.Retriever", Leaving(), rpc.add_RetrieverServicer_to_server)
    async with peer_of(service) as peer:
        for _ in range(TRIES):
            with pytest.raises(Unavailable):
                await upload_without_end(peer)
