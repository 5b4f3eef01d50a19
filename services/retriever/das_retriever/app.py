"""Serves the retriever over gRPC."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import ExitStack, aclosing, asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from das import GenerationInfo, Progress, __version__
from das.errors import Cancelled, InvalidInput, Unavailable
from das.limits import MAX_POOL, check_range
from das.style_models import load_style_model
from das.transport.conversion import decode, encode
from das.v1 import retriever_pb2 as pb
from das.v1 import retriever_pb2_grpc as rpc
from das_retriever.builder import Builder
from das_retriever.layout import FORMAT_VERSION
from das_retriever.retriever import Retriever
from das_retriever.second_stage import rerank
from das_retriever.stores.base import Store
from das_retriever.stores.edge.store import EdgeStore
from das_retriever.stores.memory import MemoryStore
from das_serving.extras import require_extra
from das_serving.fairness.processor import FairThreads, checkpoint, paced
from das_serving.folders import claimed
from das_serving.server.interceptor import Context
from das_serving.server.service import Service
from das_serving.server.uploads import wait_for_sender
from das_serving.wire import arrays
from das_serving.wire.messages import BuildBatch, FetchRequest, StoreMarker

T = TypeVar("T")

# Of those that receive documents, and of those that then fit and store them.
_MAX_BUILDS = 64
_BUILD_THREADS = 6
_CHECK_SECONDS = 15.0


@dataclass(frozen=True)
class RetrieverSettings:
    """Holds the operator's settings for a retriever."""

    home: Path
    #: A Qdrant server. Without one, Qdrant Edge keeps generations under `home`.
    qdrant_url: str = ""
    qdrant_api_key: str = field(default="", repr=False)
    #: A folder from `das fit`, for new generations.
    style_model: Path | None = None
    #: How a Qdrant server spreads and copies new generations. None leaves it to the server.
    qdrant_shards: int | None = None
    qdrant_replicas: int | None = None
    #: Whether it reads their vectors and indexes from disk, and does not hold them in memory.
    qdrant_on_disk: bool = False


@asynccontextmanager
async def retriever_service(settings: RetrieverSettings) -> AsyncIterator[Service]:
    model = load_style_model(settings.style_model) if settings.style_model else None
    with ExitStack() as stack:
        store: Store
        folder = None
        if settings.qdrant_url:
            store = _server_store(settings)
        else:
            folder = stack.enter_context(claimed(settings.home, "retriever"))
            store = EdgeStore(folder)
        stack.callback(store.close)
        servicer = _Servicer(
            Retriever(store, folder, None if settings.qdrant_url else MemoryStore(), model)
        )
        yield Service(
            "das.v1.Retriever",
            servicer,
            rpc.add_RetrieverServicer_to_server,
            light=("Info", "ListGenerations", "Drop", "Mark"),
            uploads=("Build",),
            max_uploads=_MAX_BUILDS,
            check=partial(_check_store, store),
        )


async def _check_store(store: Store) -> None:
    try:
        async with asyncio.timeout(_CHECK_SECONDS):
            await asyncio.to_thread(store.names)
    except TimeoutError:
        raise Unavailable("The retriever's store does not answer.") from None


def _server_store(settings: RetrieverSettings) -> Store:
    require_extra("cluster", "A Qdrant server")
    # These need the extra.
    from das_retriever.stores.server.connection import connect
    from das_retriever.stores.server.placement import Placement
    from das_retriever.stores.server.store import ServerStore

    placement = Placement(settings.qdrant_shards, settings.qdrant_replicas, settings.qdrant_on_disk)
    return ServerStore(connect(settings.qdrant_url, settings.qdrant_api_key), placement)


class _Servicer(rpc.RetrieverServicer):
    def __init__(self, retriever: Retriever) -> None:
        self._retriever = retriever
        self._threads = FairThreads()
        # A build keeps its thread for minutes, and must leave the searches theirs.
        self._build_threads = FairThreads(_BUILD_THREADS)

    async def Info(
        self, request: pb.RetrieverInfoRequest, context: Context
    ) -> pb.RetrieverInfoResponse:
        model = self._retriever.model
        return pb.RetrieverInfoResponse(
            version=__version__,
            store=self._retriever.store.kind,
            format_version=FORMAT_VERSION,
            style_model=model.fingerprint if model else "",
        )

    async def Build(
        self, request_iterator: AsyncIterator[pb.BuildRequest], context: Context
    ) -> AsyncIterator[pb.BuildResponse]:
        try:
            async with aclosing(self._build(request_iterator)) as responses:
                async for response in responses:
                    yield response
        except Exception:
            # An empty response asks the sender to stop.
            yield pb.BuildResponse()
            await wait_for_sender(request_iterator)
            raise

    async def _build(
        self, request_iterator: AsyncIterator[pb.BuildRequest]
    ) -> AsyncGenerator[pb.BuildResponse, None]:
        with self._retriever.explaining_faults(), closing(self._retriever.spool()) as spool:
            first: BuildBatch | None = None
            async for request in request_iterator:
                batch = arrays.decode_build(request)
                if first is None:
                    first = batch
                    builder = Builder(first.recipe, spool)
                await self._threads.run(partial(builder.add, batch.recipe, batch.entries))
                if batch.last:
                    break
            else:
                raise InvalidInput("The stream ended without a batch marked as the last.")
            last = replace(batch, temporary=first.temporary, follows=batch.follows or first.follows)
            async with _Building(self._retriever, self._build_threads, last, builder) as building:
                while progress := await building.progress.get():
                    yield encode({"progress": progress}, pb.BuildResponse)
        yield encode({"built": building.result.result()}, pb.BuildResponse)

    async def Query(
        self, request: pb.QueryRequest, context: Context
    ) -> AsyncIterator[pb.QueryResponse]:
        check_range("limit", request.limit, 1, MAX_POOL)

        def answer() -> list[pb.QueryResponse]:
            asked = arrays.decode_query(request)
            found = self._retriever.generation(asked.generation).query(asked)
            return [encode({"hits": hits}, pb.QueryResponse) for hits in paced(found)]

        for response in await self._in_turn(answer, request.generation):
            yield response

    async def Rerank(self, request: pb.RerankRequest, context: Context) -> pb.RerankResponse:
        def answer() -> pb.RerankResponse:
            asked = arrays.decode_rerank(request)
            generation = self._retriever.generation(asked.generation)
            return arrays.encode_reranked(rerank(generation, asked))

        return await self._in_turn(answer, request.generation)

    async def Explain(self, request: pb.ExplainRequest, context: Context) -> pb.ExplainResponse:
        def answer() -> pb.ExplainResponse:
            asked = arrays.decode_explain(request)
            generation = self._retriever.generation(asked.generation)
            return arrays.encode_explanations(generation.explain(asked))

        return await self._in_turn(answer, request.generation)

    async def Fetch(
        self, request: pb.FetchRequest, context: Context
    ) -> AsyncIterator[pb.FetchResponse]:
        def answer() -> Iterator[pb.FetchResponse]:
            for entries in self._retriever.fetch(decode(request, FetchRequest)):
                yield pb.FetchResponse(entries=arrays.encode_entries(entries))

        responses = answer()
        while response := await self._in_turn(lambda: next(responses, None), request.generation):
            yield response

    async def ListGenerations(
        self, request: pb.ListGenerationsRequest, context: Context
    ) -> pb.ListGenerationsResponse:
        return encode(await self._in_thread(self._retriever.inventory), pb.ListGenerationsResponse)

    async def Mark(self, request: pb.MarkRequest, context: Context) -> pb.MarkResponse:
        marker = decode(request.marker, StoreMarker)
        await self._in_thread(lambda: self._retriever.marker.write(marker, force=request.force))
        return pb.MarkResponse()

    async def Describe(self, request: pb.DescribeRequest, context: Context) -> pb.DescribeResponse:
        describe = partial(self._retriever.describe, request.generation, verify=request.verify)
        return encode(await self._in_thread(describe, request.generation), pb.DescribeResponse)

    async def GetStyleModel(
        self, request: pb.GetStyleModelRequest, context: Context
    ) -> pb.GetStyleModelResponse:
        read = partial(self._retriever.style_model_file, request.generation)
        return pb.GetStyleModelResponse(file=await self._in_thread(read, request.generation))

    async def CheckStore(
        self, request: pb.CheckStoreRequest, context: Context
    ) -> pb.CheckStoreResponse:
        return encode(await self._in_thread(self._retriever.store.faults), pb.CheckStoreResponse)

    async def Drop(self, request: pb.DropRequest, context: Context) -> pb.DropResponse:
        await self._in_thread(lambda: self._retriever.drop(request.generation))
        return pb.DropResponse()

    async def _in_thread(self, work: Callable[[], T], generation: str = "") -> T:
        """Run upkeep in a thread, without waiting for any party's turn."""
        return await asyncio.to_thread(self._explained, work, generation)

    async def _in_turn(self, work: Callable[[], T], generation: str) -> T:
        return await self._threads.run(partial(self._explained, work, generation))

    def _explained(self, work: Callable[[], T], generation: str) -> T:
        with self._retriever.explaining_faults(generation):
            return work()


class _Building:
    """Runs a build in a thread. Leaving the block early undoes it, since a thread would outlive its call."""

    def __init__(
        self, retriever: Retriever, threads: FairThreads, last: BuildBatch, builder: Builder
    ) -> None:
        self.progress: asyncio.Queue[Progress | None] = asyncio.Queue()
        self._drop = partial(retriever.drop, last.generation)
        self._loop = asyncio.get_running_loop()
        self._abandoned = threading.Event()
        self.result: asyncio.Future[GenerationInfo] = asyncio.ensure_future(
            threads.run(partial(retriever.build, last, builder, self._report))
        )
        self.result.add_done_callback(lambda _: self.progress.put_nowait(None))

    async def __aenter__(self) -> "_Building":
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            await self.result
            return
        self._abandoned.set()
        await asyncio.wait([self.result])
        # It was past its last report. Its caller may have dropped the name already.
        if not self.result.exception():
            await asyncio.to_thread(self._drop)

    def _report(self, progress: Progress) -> None:
        checkpoint()
        if self._abandoned.is_set():
            raise Cancelled("The build was called off.")
        self._loop.call_soon_threadsafe(self.progress.put_nowait, progress)
