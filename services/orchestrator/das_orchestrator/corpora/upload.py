"""Sorts one Index call's changes into those that are new, those that replace, and those that remove."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import TypeVar

from das import Corpus, Document, Progress, Recipe
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS, check_document
from das.transport.batching import document_size, message_batches
from das_linking.digests import digest
from das_orchestrator.corpora.recipes import check_encoder
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.overlap import overlapped
from das_serving.server.events import Emit
from das_serving.wire.messages import Entries

T = TypeVar("T")


@dataclass(frozen=True)
class Changes:
    """Holds a batch of changes to a corpus. It mirrors IndexRequest."""

    corpus: str
    documents: Sequence[Document]
    remove: Sequence[str]
    replace: bool
    temporary: bool
    last: bool


class Upload:
    """Reads the changes as they arrive, and keeps only their ids and counts."""

    def __init__(
        self,
        embedder: EmbedderGateway,
        retriever: RetrieverGateway,
        base: Corpus | None,
        encoder: str,
    ) -> None:
        self._embedder = embedder
        self._retriever = retriever
        self._base = base
        self._encoder = encoder
        #: By id, a hash of each uploaded document.
        self._uploaded: dict[str, str] = {}
        #: How many of them are stored already, just as they are.
        self.unchanged = 0
        #: The ids of those that take the place of another document.
        self.changed: set[str] = set()
        self.to_remove: set[str] = set()
        self.skipped = 0

    @property
    def added(self) -> int:
        return len(self._uploaded) - self.unchanged - len(self.changed)

    @property
    def is_empty(self) -> bool:
        return not (self._uploaded or self.skipped or self.to_remove)

    async def entries(
        self, first: Changes, rest: AsyncIterator[Changes], emit: Emit[Progress]
    ) -> AsyncGenerator[tuple[Recipe, Entries], None]:
        """Embed and yield the documents that are not stored yet."""
        async with aclosing(overlapped(self._embed, self._batches(first, rest))) as embedded:
            async for batch in embedded:
                if batch:
                    yield batch
                await emit(Progress("embedding", len(self._uploaded) + self.skipped))
        if both := self.to_remove & self._uploaded.keys():
            raise InvalidInput(f"The document {min(both)!r} is both added and removed.")

    async def stored(self, ids: Sequence[str]) -> dict[str, str]:
        """Return a hash of the document for each of `ids` that the corpus holds."""
        found = {}

        async def receive(entries: Entries) -> None:
            found.update({document.id: _content(document) for document in entries.documents})

        if self._base:
            await self._retriever.visit(self._base.generation, ids, receive)
        return found

    async def _batches(
        self, changes: Changes, rest: AsyncIterator[Changes]
    ) -> AsyncIterator[list[Document]]:
        while True:
            self.to_remove.update(changes.remove)
            for documents in message_batches(
                filter(self._is_new, changes.documents), document_size
            ):
                check_corpus_size(len(self._uploaded))
                yield documents
            if changes.last:
                return
            changes = await _next(rest)

    def _is_new(self, document: Document) -> bool:
        """Say whether a document has a text, and this call has not sent it before."""
        check_document(document)
        if not document.text.strip():
            self.skipped += 1
            return False
        content = _content(document)
        if document.id not in self._uploaded:
            self._uploaded[document.id] = content
            return True
        if self._uploaded[document.id] != content:
            raise InvalidInput(f"The id {document.id!r} is given to two different documents.")
        return False

    async def _embed(self, documents: Sequence[Document]) -> tuple[Recipe, Entries] | None:
        stored = await self.stored([document.id for document in documents])
        unstored = [one for one in documents if stored.get(one.id) != self._uploaded[one.id]]
        self.unchanged += len(documents) - len(unstored)
        self.changed.update(document.id for document in unstored if document.id in stored)
        if not unstored:
            return None
        embedded = await self._embedder.embed([one.text for one in unstored], self._encoder)
        if self._base:
            check_encoder(self._base, embedded.recipe)
        return embedded.recipe, Entries(unstored, embedded.embeddings)


async def chained(first: T, rest: AsyncIterator[T]) -> AsyncIterator[T]:
    yield first
    async for item in rest:
        yield item


def check_corpus_size(documents: int) -> None:
    if documents > MAX_CORPUS_DOCUMENTS:
        raise InvalidInput(f"A corpus holds at most {MAX_CORPUS_DOCUMENTS:,} documents.")


def _content(document: Document) -> str:
    return digest(repr((document.text, sorted(document.metadata.items()))))


async def _next(rest: AsyncIterator[Changes]) -> Changes:
    changes = await anext(rest, None)
    if changes is None:
        raise InvalidInput("The stream ended without a message marked `last`. Nothing was changed.")
    return changes
