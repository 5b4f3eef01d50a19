"""Serves the embedder over gRPC."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from das import __version__
from das.v1 import embedder_pb2 as pb
from das.v1 import embedder_pb2_grpc as rpc
from das_embedder.embedder import Embedder, EmbedderSettings
from das_linking.explaining.explanation import find_habits
from das_linking.features.views import FEATURE_VERSION
from das_serving.server.interceptor import Context
from das_serving.server.service import Service
from das_serving.wire import arrays


@asynccontextmanager
async def embedder_service(settings: EmbedderSettings) -> AsyncIterator[Service]:
    embedder = Embedder(settings)
    yield Service(
        "das.v1.Embedder",
        _Servicer(embedder),
        rpc.add_EmbedderServicer_to_server,
        max_active=8,
        check=embedder.prepare,
    )


class _Servicer(rpc.EmbedderServicer):
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def Info(
        self, request: pb.EmbedderInfoRequest, context: Context
    ) -> pb.EmbedderInfoResponse:
        return pb.EmbedderInfoResponse(
            version=__version__,
            feature_version=FEATURE_VERSION,
            encoder=self._embedder.settings.encoder,
        )

    async def Embed(self, request: pb.EmbedRequest, context: Context) -> pb.EmbedResponse:
        embedded = await self._embedder.embed(list(request.texts), request.encoder)
        return arrays.encode_embedded(embedded)

    async def Locate(self, request: pb.LocateRequest, context: Context) -> pb.LocateResponse:
        asked = arrays.decode_locate(request)
        habits = await self._embedder.threads.run(
            partial(find_habits, asked.target, asked.candidates, asked.contributions, asked.limit)
        )
        return arrays.encode_habits(habits)
