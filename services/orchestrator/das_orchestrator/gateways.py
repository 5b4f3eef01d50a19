"""Calls the other three services for the orchestrator's logic."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing

from das import GenerationInfo, Habit, JudgeInfo, Progress
from das.transport.batching import message_batches
from das.transport.conversion import decode, encode
from das.v1 import embedder_pb2, judge_pb2, retriever_pb2
from das.v1.embedder_pb2_grpc import EmbedderStub
from das.v1.judge_pb2_grpc import JudgeStub
from das.v1.retriever_pb2_grpc import RetrieverStub
from das_linking.ranking.reranking import Reranked
from das_linking.sparse import SparseRows
from das_serving.fairness.processor import give_way
from das_serving.server.events import Emit
from das_serving.wire import arrays, messages
from das_serving.wire.peer import STREAM_SECONDS, Peer

# Every call has a deadline. A small one gets its peer's `call_seconds`, and a batch this on top.
_SECONDS_A_TARGET = 2.0
_SECONDS_A_MILLION_CHARACTERS = 10.0
# For work that no request shows the size of: a model's, which may begin with its download, and
# that of going through a whole corpus.
_LONG_SECONDS = 3600.0


class EmbedderGateway:
    """Makes the calls to the embedder."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._stub = EmbedderStub(peer.channel)

    async def encoder(self) -> str:
        info = await self._peer.call(self._stub.Info, embedder_pb2.EmbedderInfoRequest())
        return str(info.encoder)

    async def feature_version(self) -> int:
        return (await self.embed([])).recipe.feature_version

    async def embed(self, texts: Sequence[str], encoder: str = "") -> messages.Embedded:
        responses = []
        for batch in list(message_batches(texts, len)) or [[]]:
            request = embedder_pb2.EmbedRequest(texts=batch, encoder=encoder)
            seconds = _LONG_SECONDS if encoder else self._seconds_for(batch)
            responses.append(await self._peer.call(self._stub.Embed, request, seconds))
        return arrays.decode_embedded(responses)

    async def locate(self, request: messages.LocateRequest) -> list[list[Habit]]:
        seconds = self._seconds_for([request.target, *request.candidates])
        response = await self._peer.call(self._stub.Locate, arrays.encode_locate(request), seconds)
        return arrays.decode_habits(response)

    def _seconds_for(self, texts: Sequence[str]) -> float:
        millions = sum(map(len, texts)) / 1e6
        return self._peer.call_seconds + _SECONDS_A_MILLION_CHARACTERS * millions


class RetrieverGateway:
    """Makes the calls to the retriever."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._stub = RetrieverStub(peer.channel)

    async def info(self) -> messages.RetrieverInfo:
        info = await self._peer.call(self._stub.Info, retriever_pb2.RetrieverInfoRequest())
        return decode(info, messages.RetrieverInfo)

    async def build(
        self, batches: AsyncIterator[messages.BuildBatch], emit: Emit[Progress]
    ) -> GenerationInfo:
        requests = (arrays.encode_build(batch) async for batch in batches)
        async with aclosing(
            self._peer.exchange(self._stub.Build, requests, STREAM_SECONDS)
        ) as responses:
            async for response in responses:
                if response.HasField("progress"):
                    await emit(decode(response.progress, Progress))
        return decode(response.built, GenerationInfo)

    async def query(self, request: messages.QueryRequest) -> list[list[messages.Hit]]:
        seconds = self._seconds_for(len(request.targets) + len(request.extras.documents))
        found = []
        for response in await self._peer.collect(
            self._stub.Query, arrays.encode_query(request), seconds
        ):
            await give_way()
            found.append([decode(hit, messages.Hit) for hit in response.hits])
        return found

    async def rerank(self, request: messages.RerankRequest) -> list[Reranked]:
        seconds = self._seconds_for(len(request.targets))
        response = await self._peer.call(self._stub.Rerank, arrays.encode_rerank(request), seconds)
        return arrays.decode_reranked(response)

    async def explain(self, request: messages.ExplainRequest) -> SparseRows:
        seconds = self._seconds_for(len(request.texts))
        response = await self._peer.call(
            self._stub.Explain, arrays.encode_explain(request), seconds
        )
        return arrays.decode_explanations(response)

    async def scan(self, request: messages.FetchRequest) -> AsyncGenerator[messages.Entries, None]:
        """Stream entries in batches. Unlike `visit`, it is not repeated if it breaks."""
        message = encode(request, retriever_pb2.FetchRequest)
        seconds = _LONG_SECONDS if request.only is None else self._peer.call_seconds
        async with aclosing(self._peer.stream(self._stub.Fetch, message, seconds)) as responses:
            async for response in responses:
                yield arrays.decode_entries(response.entries)

    async def visit(
        self,
        generation: str,
        ids: Sequence[str],
        receive: Callable[[messages.Entries], Awaitable[None]],
    ) -> None:
        """Pass `receive` each stored document among `ids`, at least once, without holding them all."""

        async def attempt() -> None:
            async with aclosing(self.scan(messages.FetchRequest(generation, ids))) as batches:
                async for batch in batches:
                    await receive(batch)

        if ids:
            await self._peer.retrying(attempt)

    async def inventory(self, *, patient: bool = True) -> messages.Inventory:
        call = self._peer.call if patient else self._peer.call_once
        response = await call(self._stub.ListGenerations, retriever_pb2.ListGenerationsRequest())
        return decode(response, messages.Inventory)

    async def mark(
        self, marker: messages.StoreMarker, *, force: bool = False, patient: bool = True
    ) -> None:
        call = self._peer.call if patient else self._peer.call_once
        request = encode({"marker": marker, "force": force}, retriever_pb2.MarkRequest)
        await call(self._stub.Mark, request)

    async def store_faults(self) -> messages.StoreFaults:
        response = await self._peer.call(self._stub.CheckStore, retriever_pb2.CheckStoreRequest())
        return decode(response, messages.StoreFaults)

    async def describe(self, generation: str, *, verify: bool = False) -> messages.Manifest:
        request = retriever_pb2.DescribeRequest(generation=generation, verify=verify)
        response = await self._peer.call(
            self._stub.Describe, request, _LONG_SECONDS if verify else None
        )
        return decode(response, messages.Manifest)

    async def style_model_file(self, generation: str) -> bytes:
        request = retriever_pb2.GetStyleModelRequest(generation=generation)
        return bytes((await self._peer.call(self._stub.GetStyleModel, request)).file)

    async def drop(self, generation: str) -> None:
        await self._peer.call(self._stub.Drop, retriever_pb2.DropRequest(generation=generation))

    def _seconds_for(self, targets: int) -> float:
        return self._peer.call_seconds + _SECONDS_A_TARGET * targets


class JudgeGateway:
    """Makes the calls to the judge."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._stub = JudgeStub(peer.channel)

    async def judges(self) -> list[JudgeInfo]:
        info = await self._peer.call(self._stub.Info, judge_pb2.JudgeInfoRequest())
        return [decode(judge, JudgeInfo) for judge in info.judges]

    async def rank(self, request: messages.RankRequest) -> messages.Verdict:
        message = encode(request, judge_pb2.RankRequest)
        # The judge itself holds a slow endpoint to its timeout.
        response = await self._peer.call(self._stub.Rank, message, _LONG_SECONDS, is_paid=True)
        return decode(response, messages.Verdict)

    async def rewrite(self, request: messages.JudgeRewriteRequest) -> list[messages.Rewritten]:
        message = encode(request, judge_pb2.JudgeRewriteRequest)
        response = await self._peer.call(self._stub.Rewrite, message, _LONG_SECONDS, is_paid=True)
        return [decode(answer, messages.Rewritten) for answer in response.answers]

    async def score(
        self,
        request: messages.ScoreRequest,
        receive: Callable[[int, messages.PairScore], Awaitable[None]],
    ) -> None:
        """Hand over each candidate's position and score once. A broken stream goes on with the rest."""
        pending = dict(enumerate(request.candidates))

        async def attempt() -> None:
            positions = list(pending)
            rest = messages.ScoreRequest(request.judge, request.target, list(pending.values()))
            message = encode(rest, judge_pb2.ScoreRequest)
            stream = self._peer.stream(self._stub.Score, message, _LONG_SECONDS)
            async with aclosing(stream) as responses:
                async for response in responses:
                    del pending[positions[response.position]]
                    await receive(
                        positions[response.position], decode(response, messages.PairScore)
                    )

        await self._peer.retrying(attempt, is_paid=True)
