"""The judge as a gRPC service."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from das import __version__
from das.transport.conversion import decode, encode
from das.v1 import judge_pb2 as pb
from das.v1 import judge_pb2_grpc as rpc
from das_judge.registry import JudgeRegistry
from das_judge.spec import JudgeSpec
from das_serving.server.interceptor import Context
from das_serving.server.service import Service
from das_serving.wire.messages import JudgeRewriteRequest, RankRequest, ScoreRequest


@dataclass(frozen=True)
class JudgeSettings:
    """The settings of the judge service: the judges that it offers."""

    #: The first is the default.
    judges: Sequence[JudgeSpec] = ()


@asynccontextmanager
async def judge_service(settings: JudgeSettings) -> AsyncIterator[Service]:
    registry = JudgeRegistry(settings.judges)
    try:
        yield Service(
            "das.v1.Judge",
            _Servicer(registry),
            rpc.add_JudgeServicer_to_server,
            # Each judge has a cap of its own. This only keeps one from crowding out the others.
            max_active=max(
                256, 4 * sum(judge.info.concurrency for judge in registry.judges.values())
            ),
            max_queued=2048,
            check=registry.check,
            measure=registry.usage,
        )
    finally:
        for judge in registry.judges.values():
            await judge.close()


class _Servicer(rpc.JudgeServicer):
    def __init__(self, registry: JudgeRegistry) -> None:
        self._registry = registry

    async def Info(self, request: pb.JudgeInfoRequest, context: Context) -> pb.JudgeInfoResponse:
        judges = self._registry.describe()
        return encode({"version": __version__, "judges": judges}, pb.JudgeInfoResponse)

    async def Rank(self, request: pb.RankRequest, context: Context) -> pb.RankResponse:
        return encode(await self._registry.rank(decode(request, RankRequest)), pb.RankResponse)

    async def Score(
        self, request: pb.ScoreRequest, context: Context
    ) -> AsyncIterator[pb.ScoreResponse]:
        async for score in self._registry.score(decode(request, ScoreRequest)):
            yield encode(score, pb.ScoreResponse)

    async def Rewrite(
        self, request: pb.JudgeRewriteRequest, context: Context
    ) -> pb.JudgeRewriteResponse:
        answers = await self._registry.rewrite(decode(request, JudgeRewriteRequest))
        return encode({"answers": answers}, pb.JudgeRewriteResponse)
