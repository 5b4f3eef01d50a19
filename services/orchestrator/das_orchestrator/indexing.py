"""Indexing: builds a corpus's next generation, then points its name at it."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial

from das import Corpus, Document, IndexSummary, Progress, Recipe
from das.errors import InvalidInput, NotFound, SetupError
from das.limits import MAX_CORPUS_DOCUMENTS, check_document
from das.transport.batching import document_size, message_batches
from das_linking.digests import digest
from das_orchestrator.corpora import Corpora
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.overlap import overlapped
from das_orchestrator.recipes import check_encoder
from das_serving.events import Emit
from das_serving.messages import BuildBatch, Entries, FetchRequest


@dataclass(frozen=True)
class Changes:
    """A batch of changes to a corpus. It mirrors IndexRequest."""

    corpus: str
    documents: Sequence[Document]
    remove: Sequence[str]
    replace: bool
    temporary: bool
    last: bool


@dataclass(frozen=True)
class Indexer:
    """Applies changes to corpora."""

    corpora: Corpora
    embedder: EmbedderGateway
    retriever: RetrieverGateway

    async def index(
        self, first: Changes, rest: AsyncIterator[Changes], emit: Emit[Progress]
    ) -> IndexSummary:
        async with (
            self.corpora.pinned_if_any(first.corpus) as before,
            self.corpora.building(first.corpus) as generation,
        ):
            base = None if first.replace else before
            encoder = _encoder_for(base, await self.embedder.encoder())
            upload = _Upload(self, base, encoder, emit)
            async with aclosing(upload.batches(generation, first, rest)) as batches:
                contents = await self.retriever.build(batches, emit)
            corpus = Corpus(first.corpus, generation, contents, time.time())
            await self.corpora.catalog.switch(before, corpus, temporary=first.temporary)
        if first.replace or upload.replaced or upload.removed:
            # Their excerpts could hold the text that has just been taken out.
            await self.corpora.jobs.delete_of_corpus(first.corpus, quoting_only=True)
        await self.corpora.pairing.check()
        await self.corpora.sweep()
        return IndexSummary(
            corpus=corpus,
            added=len(upload.digests) - upload.replaced,
            replaced=upload.replaced,
            removed=upload.removed,
            skipped=upload.skipped,
        )


class _Upload:
    """The entries of the next generation: the new documents, then the stored ones that stay."""

    def __init__(
        self, indexer: Indexer, base: Corpus | None, encoder: str, emit: Emit[Progress]
    ) -> None:
        self._indexer = indexer
        self._base = base
        self._encoder = encoder
        self._emit = emit
        self._to_remove: set[str] = set()
        self._total = 0
        self.digests: dict[str, str] = {}
        self.replaced = 0
        self.removed = 0
        self.skipped = 0

    async def batches(
        self, generation: str, first: Changes, rest: AsyncIterator[Changes]
    ) -> AsyncGenerator[BuildBatch, None]:
        batch = partial(
            BuildBatch,
            generation,
            temporary=first.temporary,
            follows=self._base.generation if self._base else "",
        )
        recipe = None
        async with aclosing(overlapped(self._embed, self._new(first, rest))) as embedded:
            async for recipe, entries in embedded:
                yield batch(recipe, entries)
                await self._emit(Progress("embedding", len(self.digests) + self.skipped))
        async for recipe, entries in self._kept():
            yield batch(recipe, entries)
        if self._to_remove:
            raise NotFound(
                f"The corpus has no document {min(self._to_remove)!r}. Nothing was removed."
            )
        if recipe is None:
            cause = (
                "That would leave no document. Delete the corpus instead."
                if self._base
                else "There is no text to index."
            )
            raise InvalidInput(cause)
        yield batch(recipe, last=True)

    async def _new(
        self, changes: Changes, rest: AsyncIterator[Changes]
    ) -> AsyncIterator[list[Document]]:
        while True:
            self._to_remove.update(changes.remove)
            for documents in message_batches(
                filter(self._is_new, changes.documents), document_size
            ):
                self._count(len(documents))
                yield documents
            if changes.last:
                return
            changes = await _next(rest)

    async def _embed(self, documents: Sequence[Document]) -> tuple[Recipe, Entries]:
        embedded = await self._indexer.embedder.embed([d.text for d in documents], self._encoder)
        if self._base:
            check_encoder(self._base, embedded.recipe)
        return embedded.recipe, Entries(documents, embedded.embeddings)

    async def _kept(self) -> AsyncIterator[tuple[Recipe, Entries]]:
        """Style features are cheap to make anew, which also upgrades them. Dense vectors are reused."""
        if self._base is None:
            return
        if both := self._to_remove & self.digests.keys():
            raise InvalidInput(f"The document {min(both)!r} is both added and removed.")
        seen = 0
        contents = self._base.contents
        async with aclosing(
            self._indexer.retriever.scan(FetchRequest(self._base.generation))
        ) as batches:
            async for batch in batches:
                seen += len(batch.documents)
                ids = [document.id for document in batch.documents]
                kept = batch.take([row for row, name in enumerate(ids) if self._stays(name)])
                if kept.documents:
                    self._count(len(kept.documents))
                    style = await self._indexer.embedder.embed(kept.texts)
                    embeddings = replace(style.embeddings, dense=kept.embeddings.dense)
                    recipe = replace(contents.recipe, feature_version=style.recipe.feature_version)
                    yield recipe, Entries(kept.documents, embeddings)
                await self._emit(Progress("carrying over", seen, contents.documents))

    def _is_new(self, document: Document) -> bool:
        check_document(document)
        if not document.text.strip():
            self.skipped += 1
            return False
        content = digest(repr((document.text, sorted(document.metadata.items()))))
        if document.id not in self.digests:
            self.digests[document.id] = content
            return True
        if self.digests[document.id] != content:
            raise InvalidInput(f"The id {document.id!r} is given to two different documents.")
        return False

    def _stays(self, name: str) -> bool:
        if name in self._to_remove:
            self._to_remove.remove(name)
            self.removed += 1
            return False
        self.replaced += name in self.digests
        return name not in self.digests

    def _count(self, documents: int) -> None:
        self._total += documents
        if self._total > MAX_CORPUS_DOCUMENTS:
            raise InvalidInput(f"A corpus holds at most {MAX_CORPUS_DOCUMENTS:,} documents.")


async def _next(rest: AsyncIterator[Changes]) -> Changes:
    changes = await anext(rest, None)
    if changes is None:
        raise InvalidInput("The stream ended without a message marked `last`. Nothing was changed.")
    return changes


def _encoder_for(base: Corpus | None, configured: str) -> str:
    if base is None:
        return configured
    stored = base.contents.recipe.encoder
    if configured and configured != stored:
        raise SetupError(
            f"The corpus {base.name} was indexed with {f'the encoder {stored}' if stored else 'no encoder'}, "
            f"and new documents would get {configured}. Index all of it again with --replace, "
            "or leave out --encoder."
        )
    return stored
