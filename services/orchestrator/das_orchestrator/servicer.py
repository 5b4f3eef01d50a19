"""Translates the Orchestrator's calls. It holds no logic."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial

from das import (
    IndexSummary,
    Progress,
    RewriteRequest,
    SearchRequest,
    SearchResult,
    ServerInfo,
    __version__,
    limits,
)
from das.errors import InvalidInput
from das.transport.conversion import decode, encode
from das.v1 import orchestrator_pb2 as pb
from das.v1 import orchestrator_pb2_grpc as rpc
from das_orchestrator.corpora.owed_removals import OwedRemovals
from das_orchestrator.corpora.recovery import Recovery
from das_orchestrator.corpora.upload import Changes
from das_orchestrator.diagnosis import Diagnosis
from das_orchestrator.jobs.registry import Jobs
from das_orchestrator.permissions import (
    caller,
    require,
    require_ranking,
    require_rewriting,
    require_search,
)
from das_orchestrator.rewriting import Rewriter
from das_orchestrator.search.searcher import Searcher
from das_orchestrator.sql.cache import SqlCache
from das_serving.auth.access import Action
from das_serving.server.events import Emit, stream_of
from das_serving.server.interceptor import Context
from das_serving.wire.messages import FetchRequest


class Servicer(rpc.OrchestratorServicer):
    """Serves the orchestrator over gRPC."""

    def __init__(
        self,
        indexer: OwedRemovals,
        searcher: Searcher,
        jobs: Jobs,
        cache: SqlCache,
        diagnosis: Diagnosis,
        recovery: Recovery,
        rewriter: Rewriter,
    ) -> None:
        self._rewriter = rewriter
        self._recovery = recovery
        self._jobs = jobs
        self._cache = cache
        self._diagnosis = diagnosis
        self._indexer = indexer
        self._searcher = searcher
        self._corpora = searcher.corpora

    async def Info(
        self, request: pb.OrchestratorInfoRequest, context: Context
    ) -> pb.OrchestratorInfoResponse:
        who = caller()
        calls_left = None
        if who.daily_judge_calls is not None:
            calls_left = await self._searcher.spending.left(who.name, who.daily_judge_calls)
        info = ServerInfo(
            version=__version__,
            encoder=await self._searcher.embedder.encoder(),
            judges=await self._searcher.judges(),
            limits={name.lower(): getattr(limits, name) for name in limits.__all__},
            judge_calls_left=calls_left,
            style_model=(await self._searcher.retriever.info()).style_model,
        )
        return encode(info, pb.OrchestratorInfoResponse)

    async def Index(
        self, request_iterator: AsyncIterator[pb.IndexRequest], context: Context
    ) -> AsyncIterator[pb.IndexResponse]:
        changes = _permitted(request_iterator)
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
        work = partial(self._searcher.search, _search(request))
        async with aclosing(stream_of(work)) as events:
            async for event in events:
                kind = "result" if isinstance(event, SearchResult) else "progress"
                yield encode({kind: event}, pb.SearchResponse)

    async def Estimate(self, request: pb.EstimateRequest, context: Context) -> pb.EstimateResponse:
        estimate = await self._searcher.estimate(_search(request.search))
        return encode(estimate, pb.EstimateResponse)

    async def Rewrite(
        self, request: pb.RewriteRequest, context: Context
    ) -> AsyncIterator[pb.RewriteResponse]:
        require_rewriting()
        work = partial(self._rewriter.rewrite, decode(request, RewriteRequest))
        async with aclosing(stream_of(work)) as answers:
            async for answer in answers:
                yield encode(answer, pb.RewriteResponse)

    async def EstimateRewrite(
        self, request: pb.EstimateRewriteRequest, context: Context
    ) -> pb.EstimateRewriteResponse:
        require_rewriting()
        estimate = await self._rewriter.estimate(decode(request.rewrite, RewriteRequest))
        return encode({"estimate": estimate}, pb.EstimateRewriteResponse)

    async def ListCorpora(
        self, request: pb.ListCorporaRequest, context: Context
    ) -> pb.ListCorporaResponse:
        corpora = [corpus for corpus in await self._corpora.lasting() if caller().sees(corpus.name)]
        return encode({"corpora": corpora}, pb.ListCorporaResponse)

    async def GetCorpus(
        self, request: pb.GetCorpusRequest, context: Context
    ) -> pb.GetCorpusResponse:
        require(request.corpus)
        return encode({"corpus": await self._corpora.get(request.corpus)}, pb.GetCorpusResponse)

    async def DeleteCorpus(
        self, request: pb.DeleteCorpusRequest, context: Context
    ) -> pb.DeleteCorpusResponse:
        require(request.corpus, Action.DELETE)
        await self._corpora.delete(request.corpus)
        return pb.DeleteCorpusResponse()

    async def ListDocuments(
        self, request: pb.ListDocumentsRequest, context: Context
    ) -> AsyncIterator[pb.ListDocumentsResponse]:
        require(request.corpus, Action.READ)
        only = list(request.only.ids) if request.HasField("only") else None
        async with self._corpora.pinned(request.corpus) as corpus:
            wanted = FetchRequest(corpus.generation, only, dict(request.metadata))
            if only is None and not request.metadata:
                # Read by its parts, a corpus can be exported though its index be damaged.
                parts = [part.generation for part in await self._corpora.parts(corpus)]
                wanted = FetchRequest(corpus.generation, parts=parts)
            async with aclosing(self._searcher.retriever.scan(wanted)) as batches:
                async for batch in batches:
                    yield encode({"documents": batch.documents}, pb.ListDocumentsResponse)

    async def ExportCorpus(
        self, request: pb.ExportCorpusRequest, context: Context
    ) -> AsyncIterator[pb.ExportCorpusResponse]:
        # A style model is the operator's, and may have been fitted on other corpora.
        require(request.corpus, Action.READ, Action.ADMIN)
        retriever = self._searcher.retriever
        async with self._corpora.pinned(request.corpus) as corpus:
            parts = [part.generation for part in await self._corpora.parts(corpus)]
            model = (
                await retriever.style_model_file(parts[0]) if corpus.contents.style_model else b""
            )
            yield encode({"corpus": corpus, "style_model": model}, pb.ExportCorpusResponse)
            wanted = FetchRequest(corpus.generation, parts=parts)
            async with aclosing(retriever.scan(wanted)) as batches:
                async for batch in batches:
                    yield encode({"documents": batch.documents}, pb.ExportCorpusResponse)

    async def ListErasures(
        self, request: pb.ListErasuresRequest, context: Context
    ) -> pb.ListErasuresResponse:
        require(None, Action.ADMIN)
        erasures = await self._corpora.catalog.erasures()
        seen = [erasure for erasure in erasures if caller().sees(erasure["corpus"])]
        return encode({"erasures": seen}, pb.ListErasuresResponse)

    async def SubmitJob(
        self, request: pb.SubmitJobRequest, context: Context
    ) -> pb.SubmitJobResponse:
        keep = request.keep_seconds if request.HasField("keep_seconds") else None
        job = await self._jobs.submit(
            caller(), _search(request.search), request.idempotency_key, keep
        )
        return encode({"job": job}, pb.SubmitJobResponse)

    async def GetJob(self, request: pb.GetJobRequest, context: Context) -> pb.GetJobResponse:
        return encode(
            {"job": await self._jobs.get_visible(caller(), request.job)}, pb.GetJobResponse
        )

    async def WatchJob(
        self, request: pb.WatchJobRequest, context: Context
    ) -> AsyncIterator[pb.WatchJobResponse]:
        # The token may have been narrowed since the job was submitted.
        job = await self._jobs.get(caller().name, request.job)
        quotes, _ = await self._jobs.table.needs(job.id)
        require_ranking(job.corpus, quotes=quotes)
        skip = max(request.skip_results, 0)
        async for event in self._jobs.watch(
            caller().name, request.job, skip, wait=not request.no_wait
        ):
            kind = "result" if isinstance(event, SearchResult) else "job"
            yield encode({kind: event}, pb.WatchJobResponse)

    async def ListJobs(self, request: pb.ListJobsRequest, context: Context) -> pb.ListJobsResponse:
        if request.all_owners:
            require(None, Action.ADMIN)
        jobs = await self._jobs.table.of_owner(None if request.all_owners else caller().name)
        return encode({"jobs": jobs}, pb.ListJobsResponse)

    async def CancelJob(
        self, request: pb.CancelJobRequest, context: Context
    ) -> pb.CancelJobResponse:
        return encode({"job": await self._jobs.cancel(caller(), request.job)}, pb.CancelJobResponse)

    async def DeleteJob(
        self, request: pb.DeleteJobRequest, context: Context
    ) -> pb.DeleteJobResponse:
        await self._jobs.delete(caller().name, request.job)
        return pb.DeleteJobResponse()

    async def Purge(self, request: pb.PurgeRequest, context: Context) -> pb.PurgeResponse:
        require(None, Action.ADMIN)
        return pb.PurgeResponse(
            jobs=await self._jobs.table.purge(expired_only=request.expired_only),
            verdicts=await self._cache.purge(expired_only=request.expired_only),
        )

    async def Diagnose(self, request: pb.DiagnoseRequest, context: Context) -> pb.DiagnoseResponse:
        require(None, Action.ADMIN)
        return encode({"findings": await self._diagnosis.findings()}, pb.DiagnoseResponse)

    async def Recover(self, request: pb.RecoverRequest, context: Context) -> pb.RecoverResponse:
        require(None, Action.ADMIN)
        recovered = await self._recovery.recover(dict(request.names), list(request.discard))
        return encode(recovered, pb.RecoverResponse)


def _search(message: pb.SearchRequest) -> SearchRequest:
    request = decode(message, SearchRequest)
    require_search(request)
    return request


async def _permitted(requests: AsyncIterator[pb.IndexRequest]) -> AsyncIterator[Changes]:
    corpus = None
    async for request in requests:
        if corpus is None:
            require(corpus := request.corpus, Action.INDEX)
        if request.replace or request.temporary or request.remove:
            require(corpus, Action.DELETE)
        yield decode(request, Changes)
