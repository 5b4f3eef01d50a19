"""The client of an orchestrator."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from das import limits
from das._batching import batched, document_size
from das._rpc import CHANNEL_OPTIONS, DEFAULT_ADDRESS, REQUEST_ID_KEY, to_das_error
from das._types import (
    Corpus,
    Document,
    Estimate,
    IndexSummary,
    Progress,
    SearchOptions,
    SearchRequest,
    SearchResult,
    ServerInfo,
    Target,
)
from das._wire import decode, encode
from das.v1 import orchestrator_pb2 as pb
from das.v1.orchestrator_pb2_grpc import OrchestratorStub

OnProgress = Callable[[Progress], None]

_QUICK_CALL_SECONDS = 120.0


class Client:
    """A connection to an orchestrator. It may be shared between threads.

    `address` defaults to `DAS_SERVER`, and then to where `das serve` listens by default.
    `timeout` bounds each call, in seconds. Without it, indexing and searching may take any time.
    Every failure is a `das.errors.DasError`.
    """

    def __init__(self, address: str | None = None, *, timeout: float | None = None) -> None:
        self.address = address or os.environ.get("DAS_SERVER") or DEFAULT_ADDRESS
        self._timeout = timeout
        self._channel = grpc.insecure_channel(self.address, CHANNEL_OPTIONS)
        self._stub = OrchestratorStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def info(self) -> ServerInfo:
        return decode(self._call(self._stub.Info, pb.OrchestratorInfoRequest()), ServerInfo)

    def index(
        self,
        corpus: str,
        documents: Iterable[Document],
        *,
        remove: Sequence[str] = (),
        replace: bool = False,
        temporary: bool = False,
        on_progress: OnProgress | None = None,
    ) -> IndexSummary:
        """Add `documents` or replace them by id, and `remove` others: all of it, or nothing.

        With `replace`, the corpus starts from nothing. A `temporary` one is deleted once unused.
        """
        total = len(documents) if isinstance(documents, Sized) else 0
        # gRPC reads the requests in a thread of its own, and would swallow what they raise.
        failures: list[Exception] = []

        def requests() -> Iterator[pb.IndexRequest]:
            try:
                header = {"corpus": corpus, "replace": replace, "temporary": temporary}
                yield encode(header | {"remove": remove}, pb.IndexRequest)
                for batch in batched(documents, document_size):
                    for document in batch:
                        limits.check_document(document)
                    yield encode({"documents": batch}, pb.IndexRequest)
                yield pb.IndexRequest(last=True)
            except Exception as error:
                failures.append(error)

        try:
            for response in self._stream(self._stub.Index, requests()):
                if on_progress and response.HasField("progress"):
                    news = response.progress
                    on_progress(Progress(news.stage, news.done, news.total or total))
        except Exception:
            if failures:
                raise failures[0] from None
            raise
        return decode(response.summary, IndexSummary)

    def search(
        self,
        corpus: str,
        target: str | Target,
        options: SearchOptions | None = None,
        *,
        extra_candidates: Sequence[Document] = (),
        on_progress: OnProgress | None = None,
    ) -> SearchResult:
        """Rank the corpus for one target. A plain string is the id of a stored document."""
        (result,) = self.search_many(
            corpus, [target], options, extra_candidates=extra_candidates, on_progress=on_progress
        )
        return result

    def search_many(
        self,
        corpus: str,
        targets: Iterable[str | Target],
        options: SearchOptions | None = None,
        *,
        extra_candidates: Sequence[Document] = (),
        on_progress: OnProgress | None = None,
    ) -> Iterator[SearchResult]:
        """Yield a result for each target, in order, as soon as it is ready."""
        search = _search(corpus, targets, options, extra_candidates)
        for response in self._stream(self._stub.Search, encode(search, pb.SearchRequest)):
            if response.HasField("result"):
                yield decode(response.result, SearchResult)
            elif on_progress:
                on_progress(decode(response.progress, Progress))

    def estimate(
        self,
        corpus: str,
        targets: Iterable[str | Target],
        options: SearchOptions | None = None,
        *,
        extra_candidates: Sequence[Document] = (),
    ) -> Estimate:
        """Say what `search_many` would cost, without calling or loading the judge's model."""
        search = _search(corpus, targets, options, extra_candidates)
        request = encode({"search": search}, pb.EstimateRequest)
        return decode(self._call(self._stub.Estimate, request, quick=False), Estimate)

    def corpora(self) -> list[Corpus]:
        response = self._call(self._stub.ListCorpora, pb.ListCorporaRequest())
        return [decode(corpus, Corpus) for corpus in response.corpora]

    def corpus(self, name: str) -> Corpus:
        request = encode({"corpus": name}, pb.GetCorpusRequest)
        return decode(self._call(self._stub.GetCorpus, request).corpus, Corpus)

    def delete_corpus(self, name: str) -> None:
        self._call(self._stub.DeleteCorpus, encode({"corpus": name}, pb.DeleteCorpusRequest))

    def documents(
        self,
        corpus: str,
        *,
        ids: Sequence[str] | None = None,
        metadata: Mapping[str, str] | None = None,
    ) -> Iterator[Document]:
        """Yield stored documents: all, or those among `ids` that have all of `metadata`."""
        fields = {"corpus": corpus, "only": ids, "metadata": metadata}
        request = encode(fields, pb.ListDocumentsRequest)
        for response in self._stream(self._stub.ListDocuments, request):
            yield from (decode(document, Document) for document in response.documents)

    def _call(self, method: Any, request: Message, *, quick: bool = True) -> Any:
        timeout = self._timeout or (_QUICK_CALL_SECONDS if quick else None)
        with self._translating():
            return method(request, timeout=timeout, metadata=self._metadata())

    def _stream(self, method: Any, request: Message | Iterator[Message]) -> Iterator[Any]:
        call = method(request, timeout=self._timeout, metadata=self._metadata())
        try:
            with self._translating():
                yield from call
        finally:
            call.cancel()

    def _metadata(self) -> list[tuple[str, str]]:
        return [(REQUEST_ID_KEY, uuid.uuid4().hex)]

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            raise to_das_error(error, f"the orchestrator at {self.address}") from None


def _search(
    corpus: str,
    targets: Iterable[str | Target],
    options: SearchOptions | None,
    extra_candidates: Sequence[Document],
) -> SearchRequest:
    wanted = [Target(id=target) if isinstance(target, str) else target for target in targets]
    for target in wanted:
        limits.check_text(target.text or "", f"Target {target.id!r}")
    return SearchRequest(corpus, wanted, options or SearchOptions(), extra_candidates)
