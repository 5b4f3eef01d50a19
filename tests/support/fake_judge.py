"""The real services around a judge that a test scripts."""

import tempfile
from contextlib import asynccontextmanager, contextmanager

from das import Client, JudgeInfo
from das.transport.conversion import encode
from das.v1 import judge_pb2, judge_pb2_grpc
from das_embedder.app import embedder_service
from das_embedder.embedder import EmbedderSettings
from das_local._loop import entered
from das_orchestrator.app import OrchestratorSettings, orchestrator_service
from das_retriever.app import RetrieverSettings, retriever_service
from das_serving.server.lifecycle import serving
from das_serving.server.listening import Listening
from das_serving.server.service import Service


class FakeJudge(judge_pb2_grpc.JudgeServicer):
    """Ranks by `self.score(target, candidate)`, and keeps every request."""

    def __init__(self):
        self.score = lambda target, candidate: 0
        self.requests = []

    async def Info(self, request, context):
        info = JudgeInfo(name="fake", kind="remote", model="fake", concurrency=8)
        return encode({"judges": [info]}, judge_pb2.JudgeInfoResponse)

    async def Rank(self, request, context):
        self.requests.append(request)
        scores = [self.score(request.target, text) for text in request.candidates]
        order = sorted(range(len(scores)), key=lambda position: -scores[position])
        return judge_pb2.RankResponse(order=order, model="fake")


@contextmanager
def services_with(judge, home):
    @asynccontextmanager
    async def stack(sockets):
        fake = Service("das.v1.Judge", judge, judge_pb2_grpc.add_JudgeServicer_to_server)
        inner = f"unix:{sockets}/inner"
        settings = OrchestratorSettings(home=home, embedder=inner, retriever=inner, judge=inner)
        async with (
            embedder_service(EmbedderSettings()) as embedder,
            retriever_service(RetrieverSettings(home)) as retriever,
            serving([embedder, retriever, fake], Listening(inner)),
            orchestrator_service(settings) as orchestrator,
            serving([orchestrator], Listening(f"unix:{sockets}/outer")) as address,
        ):
            yield address

    with (
        tempfile.TemporaryDirectory() as sockets,
        entered(stack(sockets)) as address,
        Client(address) as client,
    ):
        yield client
