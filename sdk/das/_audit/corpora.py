"""An audit's temporary corpus, and how the services keep one."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from das._types import (
    Document,
    Estimate,
    GenerationInfo,
    OnProgress,
    SearchOptions,
    SearchResult,
    Target,
)
from das.errors import DasError

if TYPE_CHECKING:
    from das._client import Client


class TemporaryCorpus(Protocol):
    """Documents that are indexed for one audit, by the services or in this process."""

    @property
    def contents(self) -> GenerationInfo: ...

    def search(self, targets: Sequence[Target], options: SearchOptions) -> list[SearchResult]: ...

    def estimate(self, targets: Sequence[Target], options: SearchOptions) -> Estimate: ...


@dataclass(frozen=True)
class _ServedCorpus:
    client: "Client"
    name: str
    contents: GenerationInfo
    on_progress: OnProgress | None

    def search(self, targets: Sequence[Target], options: SearchOptions) -> list[SearchResult]:
        return list(
            self.client.search_many(self.name, targets, options, on_progress=self.on_progress)
        )

    def estimate(self, targets: Sequence[Target], options: SearchOptions) -> Estimate:
        return self.client.estimate(self.name, targets, options)


@contextmanager
def served_corpus(
    client: "Client", documents: Sequence[Document], on_progress: OnProgress | None
) -> Iterator[TemporaryCorpus]:
    name = f"audit-{uuid.uuid4().hex}"
    summary = client.index(name, documents, temporary=True, on_progress=on_progress)
    try:
        yield _ServedCorpus(client, name, summary.corpus.contents, on_progress)
    finally:
        # If the service is away, the corpus expires by itself, and the first error matters more.
        with suppress(DasError):
            client.delete_corpus(name)
