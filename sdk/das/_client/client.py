"""The client of an orchestrator."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any, Self

from das import limits
from das._client.connection import Connection
from das._tls import Tls
from das._types import (
    Corpus,
    Document,
    Erasure,
    Estimate,
    Export,
    Finding,
    IndexSummary,
    Job,
    OnProgress,
    Progress,
    Purged,
    Recovered,
    Rewrite,
    RewriteRequest,
    SearchOptions,
    SearchRequest,
    SearchResult,
    ServerInfo,
    Target,
)
from das.errors import Unavailable
from das.transport.batching import timely_batches, with_heartbeats
from das.transport.channels import DEFAULT_ADDRESS, named_error
from das.transport.conversion import decode, encode
from das.v1 import orchestrator_pb2 as pb


class Client:
    """A connection to an orchestrator. It may be shared between threads.

    `address` defaults to `DAS_SERVER`, and then to where `das serve` listens by default.
    `timeout` bounds each call, in seconds. Without it, indexing and searching may take any time.
    `token` defaults to `DAS_TOKEN`, and `tls` to `DAS_TLS_CA`, `DAS_TLS_CERT` and `DAS_TLS_KEY`.
    Every failure is a `das.errors.DasError`.
    """

    #: Whether the services run in this process, as `das_local.start` has them.
    embedded = False

    def __init__(
        self,
        address: str | None = None,
        *,
        timeout: float | None = None,
        token: str | None = None,
        tls: Tls | None = None,
    ) -> None:
        self.address = address or os.environ.get("DAS_SERVER") or DEFAULT_ADDRESS
        if not self.address.startswith("unix:"):
            tls = tls or Tls.from_environment()
        token = os.environ.get("DAS_TOKEN", "") if token is None else token
        self._connection = Connection(self.address, timeout, token, tls)
        self._stub = self._connection.stub
        self._call = self._connection.call
        self._stream = self._connection.stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.channel.close()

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
        keep_alive: bool = False,
        on_progress: OnProgress | None = None,
    ) -> IndexSummary:
        """Add `documents` or replace them by id, and `remove` others: all of it, or nothing.

        With `replace`, the corpus starts from nothing. A `temporary` one is deleted once unused.
        A call without any change rebuilds the corpus from its stored texts.
        A server ends an upload whose `documents` yield nothing for a minute. With `keep_alive` it
        waits for them, and so do other changes to the corpus.
        """
        total = len(documents) if isinstance(documents, Sized) else 0
        # gRPC reads the requests in a thread of its own, and would swallow what they raise.
        failures: list[Exception] = []

        def requests() -> Iterator[pb.IndexRequest]:
            try:
                header = {"corpus": corpus, "replace": replace, "temporary": temporary}
                yield encode(header | {"remove": remove}, pb.IndexRequest)
                batches = timely_batches(documents)
                for batch in with_heartbeats(batches) if keep_alive else batches:
                    for document in batch:
                        limits.check_document(document)
                    yield encode({"documents": batch}, pb.IndexRequest)
                yield pb.IndexRequest(last=True)
            except Exception as error:
                failures.append(error)

        try:
            for response in self._stream(self._stub.Index, requests()):
                if on_progress and response.HasField("progress"):
                    progress = response.progress
                    on_progress(Progress(progress.stage, progress.done, progress.total or total))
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
        """Yield a result for each target, in order, as soon as it is ready.

        If the orchestrator dies meanwhile, the search goes on from its cached verdicts.
        """
        search = _search(corpus, targets, options, extra_candidates)
        received = 0

        def rest() -> Iterator[Any]:
            if received and received == len(search.targets):
                return iter(())
            request = replace(search, targets=search.targets[received:])
            return self._stream(self._stub.Search, encode(request, pb.SearchRequest))

        # Starting again would pay twice without the cache, or overrun a limit on calls.
        once = search.options.no_cache or search.options.max_calls is not None
        responses = rest() if once else self._connection.resuming(rest)
        for response in responses:
            if response.HasField("result"):
                received += 1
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

    def rewrite(self, request: RewriteRequest) -> Iterator[Rewrite]:
        """Yield a judge's answer for each passage as soon as it is ready, in no particular order.

        The passages travel as they are given, and the answers are not checked. `das.protect` and
        `das.suggest` remove identifiers first, and check each answer.
        """
        for response in self._stream(self._stub.Rewrite, encode(request, pb.RewriteRequest)):
            yield decode(response, Rewrite)

    def estimate_rewrite(self, request: RewriteRequest) -> Estimate:
        """Say what `rewrite` would cost, without calling or loading the judge's model."""
        message = encode({"rewrite": request}, pb.EstimateRewriteRequest)
        return decode(self._call(self._stub.EstimateRewrite, message).estimate, Estimate)

    def corpora(self) -> list[Corpus]:
        response = self._call(self._stub.ListCorpora, pb.ListCorporaRequest())
        return [decode(corpus, Corpus) for corpus in response.corpora]

    def corpus(self, name: str) -> Corpus:
        request = encode({"corpus": name}, pb.GetCorpusRequest)
        return decode(self._call(self._stub.GetCorpus, request).corpus, Corpus)

    def delete_corpus(self, name: str) -> None:
        request = encode({"corpus": name}, pb.DeleteCorpusRequest)
        self._call(self._stub.DeleteCorpus, request, quick=False)

    def recover(
        self, *, names: Mapping[str, str] | None = None, discard: Sequence[str] = ()
    ) -> Recovered:
        """Rebuild the catalog of corpora from the store.

        For generations that belong to no corpus, `names` gives each a corpus's name, and `discard`
        deletes them. Nothing else is deleted.
        """
        request = encode({"names": names, "discard": discard}, pb.RecoverRequest)
        return decode(self._call(self._stub.Recover, request, quick=False), Recovered)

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

    def export(self, corpus: str) -> Export:
        """Begin to read one state of a corpus, for a backup."""
        request = encode({"corpus": corpus}, pb.ExportCorpusRequest)
        responses = self._stream(self._stub.ExportCorpus, request)
        first = next(responses)
        documents = (decode(one, Document) for batch in responses for one in batch.documents)
        return Export(decode(first.corpus, Corpus), first.style_model, documents)

    def erasures(self) -> list[Erasure]:
        """List the removals and deletions that the catalog has recorded."""
        response = self._call(self._stub.ListErasures, pb.ListErasuresRequest())
        return [decode(erasure, Erasure) for erasure in response.erasures]

    def submit(
        self,
        corpus: str,
        targets: Iterable[str | Target],
        options: SearchOptions | None = None,
        *,
        extra_candidates: Sequence[Document] = (),
        idempotency_key: str = "",
        keep_seconds: float | None = None,
    ) -> Job:
        """Start a search as a job. Repeating the call with its key returns the same job."""
        search = _search(corpus, targets, options, extra_candidates)
        fields = {
            "search": search,
            "idempotency_key": idempotency_key,
            "keep_seconds": keep_seconds,
        }
        request = encode(fields, pb.SubmitJobRequest)
        return decode(self._call(self._stub.SubmitJob, request).job, Job)

    def job(self, job: str) -> Job:
        request = encode({"job": job}, pb.GetJobRequest)
        return decode(self._call(self._stub.GetJob, request).job, Job)

    def jobs(self, *, all_owners: bool = False) -> list[Job]:
        """Your jobs, newest first. An admin may ask for everyone's, and cancel them."""
        response = self._call(self._stub.ListJobs, pb.ListJobsRequest(all_owners=all_owners))
        return [decode(job, Job) for job in response.jobs]

    def watch(
        self, job: str, *, wait: bool = True, on_progress: OnProgress | None = None
    ) -> Iterator[SearchResult]:
        """Yield a job's results to its end, then raise what it failed with, if it did.

        Without `wait`, yield just those that it has now.
        """
        received = 0

        def rest() -> Iterator[Any]:
            fields = {"job": job, "skip_results": received, "no_wait": not wait}
            return self._stream(self._stub.WatchJob, encode(fields, pb.WatchJobRequest))

        for response in self._connection.resuming(rest, on=Unavailable):
            if response.HasField("result"):
                received += 1
                yield decode(response.result, SearchResult)
            elif on_progress:
                on_progress(decode(response.job.progress, Progress))
        if wait and response.job.error:
            raise named_error(response.job.error_kind, response.job.error)

    def cancel_job(self, job: str) -> Job:
        request = encode({"job": job}, pb.CancelJobRequest)
        return decode(self._call(self._stub.CancelJob, request).job, Job)

    def delete_job(self, job: str) -> None:
        self._call(self._stub.DeleteJob, encode({"job": job}, pb.DeleteJobRequest))

    def purge(self, *, expired_only: bool = False) -> Purged:
        """Delete everyone's ended jobs, and the cached verdicts and rewrites."""
        request = pb.PurgeRequest(expired_only=expired_only)
        return decode(self._call(self._stub.Purge, request, quick=False), Purged)

    def diagnose(self) -> list[Finding]:
        """Try every part of the deployment. It makes one very small call to each judge."""
        response = self._call(self._stub.Diagnose, pb.DiagnoseRequest(), quick=False)
        return [decode(finding, Finding) for finding in response.findings]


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
