"""Builds a corpus's next generation, then points its name at it."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial

from das import Corpus, IndexSummary, Progress, Recipe
from das.errors import InvalidInput, NotFound, SetupError
from das_orchestrator.corpora.growth import parts_to_keep
from das_orchestrator.corpora.names import Corpora
from das_orchestrator.corpora.upload import Changes, Upload, chained, check_corpus_size
from das_orchestrator.gateways import EmbedderGateway, RetrieverGateway
from das_orchestrator.sql.generations import Part
from das_serving.server.events import Emit
from das_serving.wire.messages import BuildBatch, Entries, FetchRequest


@dataclass(frozen=True)
class Indexer:
    """Applies changes to corpora."""

    corpora: Corpora
    embedder: EmbedderGateway
    retriever: RetrieverGateway

    async def index(
        self, first: Changes, rest: AsyncIterator[Changes], emit: Emit[Progress]
    ) -> IndexSummary:
        async with self.corpora.writing(first.corpus, emit) as generation:
            before = await self.corpora.find(first.corpus)
            base = None if first.replace else before
            encoder = _encoder_for(base, await self.embedder.encoder())
            upload = Upload(self.embedder, self.retriever, base, encoder)
            build = _Build(self, generation, base, upload, emit)
            corpus = before
            async with aclosing(build.batches(first, rest)) as batches:
                if opening := await anext(batches, None):
                    contents = await self.retriever.build(chained(opening, batches), emit)
                    corpus = Corpus(first.corpus, generation, contents, time.time())
                    await self.corpora.catalog.switch(
                        before,
                        corpus,
                        extends=build.extends,
                        removed=build.removed,
                        temporary=first.temporary,
                    )
            if first.replace or upload.changed:
                # Their excerpts could hold the text that has just been replaced.
                await self.corpora.jobs.delete_quoting(first.corpus)
        if upload.to_remove:
            await self.corpora.erase(first.corpus)
        assert corpus
        return IndexSummary(
            corpus=corpus,
            added=upload.added,
            replaced=upload.unchanged + len(upload.changed),
            removed=len(build.removed),
            skipped=upload.skipped,
        )


class _Build:
    """Gathers the next generation's entries: the new documents, then those of the rewritten parts."""

    def __init__(
        self,
        indexer: Indexer,
        generation: str,
        base: Corpus | None,
        upload: Upload,
        emit: Emit[Progress],
    ) -> None:
        self._corpora = indexer.corpora
        self._embedder = indexer.embedder
        self._retriever = indexer.retriever
        self._generation = generation
        self._base = base
        self._upload = upload
        self._emit = emit
        #: Known once the upload has ended: the generation that stays as it is, and the ids that go.
        self.extends = ""
        self.removed: set[str] = set()

    async def batches(
        self, first: Changes, rest: AsyncIterator[Changes]
    ) -> AsyncGenerator[BuildBatch, None]:
        """Yield the batches to build the generation from, or none where the corpus stays as it is."""
        batch = partial(BuildBatch, self._generation, temporary=first.temporary)
        recipe = None
        async with aclosing(self._upload.entries(first, rest, self._emit)) as uploaded:
            async for recipe, entries in uploaded:
                yield batch(recipe, entries)
        await self._find_removed(first.corpus)

        follows = ""
        if base := self._base:
            parts = await self._corpora.parts(base)
            kept = await self._parts_to_keep(base, parts, temporary=first.temporary)
            if kept and not self._upload.added:
                return
            self.extends = parts[kept - 1].generation if kept else ""
            follows = parts[0].generation if base.contents.style_model else ""
            async with aclosing(self._carried_over(base, parts[kept:])) as carried:
                async for recipe, entries in carried:
                    yield batch(recipe, entries)
        if recipe is None:
            raise InvalidInput("There is no text to index.")
        yield batch(
            recipe,
            last=True,
            follows=follows,
            extends=self.extends,
            corpus=first.corpus,
            sequence=(await self._corpora.catalog.marker()).sequence + 1,
        )

    async def _find_removed(self, corpus: str) -> None:
        wanted = self._upload.to_remove
        self.removed = set(await self._upload.stored(sorted(wanted)))
        absent = wanted - self.removed
        if unknown := absent - await self._corpora.catalog.removed_before(corpus, absent):
            raise NotFound(f"The corpus has no document {min(unknown)!r}. Nothing was removed.")
        if self._base:
            documents = self._base.contents.documents + self._upload.added - len(self.removed)
            check_corpus_size(documents)
            if not documents:
                raise InvalidInput("That would leave no document. Delete the corpus instead.")

    async def _parts_to_keep(self, base: Corpus, parts: Sequence[Part], *, temporary: bool) -> int:
        upload = self._upload
        # A call without any change asks for a rebuild. A text that goes must leave no trace.
        if upload.is_empty or upload.changed or self.removed or temporary:
            return 0
        contents = base.contents
        retriever = await self._retriever.info()
        if (
            contents.format_version != retriever.format_version
            or retriever.style_model not in ("", contents.style_model)
            or contents.recipe.feature_version != await self._embedder.feature_version()
            or (await self._retriever.describe(base.generation)).temporary
        ):
            return 0
        return parts_to_keep([part.documents for part in parts], upload.added)

    async def _carried_over(
        self, base: Corpus, parts: Sequence[Part]
    ) -> AsyncGenerator[tuple[Recipe, Entries], None]:
        """Yield the stored documents that remain in these parts.

        Their style features are made anew, which is cheap and upgrades them. Dense vectors are
        reused.
        """
        if not parts:
            return
        gone = self.removed | self._upload.changed
        expected = sum(part.documents for part in parts)
        seen = 0
        wanted = FetchRequest(base.generation, parts=[part.generation for part in parts])
        async with aclosing(self._retriever.scan(wanted)) as batches:
            async for batch in batches:
                seen += len(batch.documents)
                ids = [document.id for document in batch.documents]
                kept = batch.take([row for row, name in enumerate(ids) if name not in gone])
                if kept.documents:
                    style = await self._embedder.embed(kept.texts)
                    embeddings = replace(style.embeddings, dense=kept.embeddings.dense)
                    version = style.recipe.feature_version
                    recipe = replace(base.contents.recipe, feature_version=version)
                    yield recipe, Entries(kept.documents, embeddings)
                await self._emit(Progress("carrying over", seen, expected))
        if seen != expected:
            raise SetupError(
                f"The store gave back {seen:,} of {expected:,} documents of {base.name}, so nothing "
                "was changed. Restore a backup, or export what is left and index it with --replace."
            )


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
