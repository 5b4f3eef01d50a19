"""Translates the Orchestrator's calls. It holds no logic."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial

from das import IndexSummary, Progress, SearchResult, ServerInfo, __version__, limits
from das._types import SearchRequest
from das._wire import decode, encode
from das.errors import InvalidInput
from das.v1 import orchestrator_pb2 as pb
from das.v1 import orchestrator_pb2_grpc as rpc
from das_orchestrator.indexing import Changes, Indexer
from das_orchestrator.search import Searcher
from das_serving.events import Emit, stream_of
from das_serving.interceptor import Context
from das_serving.messages import FetchRequest


class Servicer(rpc.OrchestratorServicer):
    def __init__(self, indexer: Indexer, searcher: Searcher) -> None:
        self._indexer = indexer
        self._searcher = searcher
        self._corpora = searcher.corpora

    async def Info(
        self, request: pb.OrchestratorInfoRequest, context: Context
    ) -> pb.OrchestratorInfoResponse:
        info = ServerInfo(
            version=__version__,
            encoder=await self._searcher.embedder.encoder(),
            judges=await self._searcher.judges(),
            limits={name.lower(): getattr(limits, name) for name in limits.__all__},
        )
        return encode(info, pb.OrchestratorInfoResponse)

    async def Index(
        self, request_iterator: AsyncIterator[pb.IndexRequest], context: Context
    ) -> AsyncIterator[pb.IndexResponse]:
        changes = (decode(request, Changes) async for request in request_iterator)
        first = await anext(changes, None)
        if first is None:
            raise InvalidInput("The stream is empty. Its first message names the corpus.")

        async def work(emit: Emit[Progress | IndexSummary]) -> None:
            await emit(await self._indexer.index(first, changes, emit))

        async with aclosing(stream_of(work)) as events:
            async for event in events:
                kind = "progress" if isinstance(event, Progress) else "summary"
                yield encode({kind: event}, pb.IndexResponse)

    async def Search(
        self, request: pb.SearchRequest, context: Context
    ) -> AsyncIterator[pb.SearchResponse]:
        work = partial(self._searcher.search, decode(request, SearchRequest))
        async with aclosing(stream_of(work)) as events:
            async for event in events:
                kind = "result" if isinstance(event, SearchResult) else "progress"
                yield encode({kind: event}, pb.SearchResponse)

    async def Estimate(self, request: pb.EstimateRequest, context: Context) -> pb.EstimateResponse:
        estimate = await self._searcher.estimate(decode(request.search, SearchRequest))
        return encode(estimate, pb.EstimateResponse)

    async def ListCorpora(
        self, request: pb.ListCorporaRequest, context: Context
    ) -> pb.ListCorporaResponse:
        return encode({"corpora": await self._corpora.catalog.lasting()}, pb.ListCorporaResponse)

    async def GetCorpus(
        self, request: pb.GetCorpusRequest, context: Context
    ) -> pb.GetCorpusResponse:
        return encode({"corpus": await self._corpora.get(request.corpus)}, pb.GetCorpusResponse)

    async def DeleteCorpus(
        self, request: pb.DeleteCorpusRequest, context: Context
    ) -> pb.DeleteCorpusResponse:
        await self._corpora.delete(request.corpus)
        return pb.DeleteCorpusResponse()

    async def ListDocuments(
        self, request: pb.ListDocumentsRequest, context: Context
    ) -> AsyncIterator[pb.ListDocumentsResponse]:
        only = list(request.only.ids) if request.HasField("only") else None
        async with self._corpora.pinned(request.corpus) as corpus:
            wanted = FetchRequest(corpus.generation, only, dict(request.metadata))
            async with aclosing(self._searcher.retriever.scan(wanted)) as batches:
                async for batch in batches:
                    documents = [entry.document for entry in batch]
                    yield encode({"documents": documents}, pb.ListDocumentsResponse)
