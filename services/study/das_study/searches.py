"""The study's jobs on the orchestrator."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from das import Client, DasError, Document, JobState, SearchOptions
from das.errors import NotFound
from das_study.totals import CUTOFFS


class Searches:
    """Starts, reads and deletes the search for a volunteer's text."""

    def __init__(
        self, client: Client, corpus: str, options: SearchOptions, keep_seconds: float
    ) -> None:
        self._client = client
        self._corpus = corpus
        self._options = replace(options, top_k=max(CUTOFFS), no_cache=True)
        self._keep_seconds = keep_seconds
        self._to_delete: set[str] = set()

    def start(self, document: str) -> str:
        # The orchestrator deletes the job in time, even if this process dies.
        job = self._client.submit(
            self._corpus, [document], self._options, keep_seconds=self._keep_seconds
        )
        return job.id

    def matches(self, job: str) -> list[str] | None:
        """The ids that it found, or None if it has no result."""
        for result in self._client.watch(job, wait=False):
            return [match.id for match in result.matches]
        return None

    def documents(self, ids: Sequence[str]) -> list[Document]:
        stored = {one.id: one for one in self._client.documents(self._corpus, ids=ids)}
        return [stored.get(name) or Document(name, "This text has been removed.") for name in ids]

    def is_sound(self, job: str) -> bool:
        """Whether it is known to have a result, or to be on its way to one."""
        with suppress(DasError):
            return self._client.job(job).state not in (JobState.FAILED, JobState.CANCELLED)
        return False

    def delete(self, job: str) -> None:
        """Should the orchestrator be away, `retry_deletions` makes up for it."""
        try:
            with suppress(NotFound):
                self._client.delete_job(job)
        except DasError:
            self._to_delete.add(job)
        else:
            self._to_delete.discard(job)

    @property
    def is_behind(self) -> bool:
        """Whether any search that should be gone still waits for the orchestrator."""
        return bool(self._to_delete)

    def retry_deletions(self) -> None:
        for job in list(self._to_delete):
            self.delete(job)
