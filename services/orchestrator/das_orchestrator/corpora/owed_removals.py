"""Keeps a removal owed while the store takes no write, and makes it once the store does."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from das import IndexSummary, Progress
from das.errors import DasError, DeadlineExceeded, Overloaded, Unavailable
from das_orchestrator.corpora.indexing import Indexer
from das_orchestrator.corpora.upload import Changes, Upload, chained
from das_serving.server.events import Emit


@dataclass(frozen=True)
class OwedRemovals:
    """Passes changes on to the indexer, in their order after any removal that is owed."""

    indexer: Indexer

    async def index(
        self, first: Changes, rest: AsyncIterator[Changes], emit: Emit[Progress]
    ) -> IndexSummary:
        # A client may end a removal with an empty message.
        if first.remove and not first.last and (second := await anext(rest, None)):
            if second.documents or second.remove or not second.last:
                rest = chained(second, rest)
            else:
                first = replace(first, last=True)
        if first.remove and first.last and not (first.documents or first.replace):
            return await self._remove(first, rest, emit)
        # An owed removal that was made later could take a document that this call adds under the same id.
        with suppress(DasError):
            await self._settle(first.corpus, emit)
        return await self.indexer.index(first, rest, emit)

    async def settle_all(self) -> None:
        """Try to make every owed removal. `das doctor` reports those that are left."""
        for corpus in await self.indexer.corpora.catalog.owed_removals():
            with suppress(DasError):
                await self._settle(corpus, _ignore)

    async def _remove(
        self, removal: Changes, rest: AsyncIterator[Changes], emit: Emit[Progress]
    ) -> IndexSummary:
        try:
            return await self.indexer.index(removal, rest, emit)
        except (Unavailable, Overloaded, DeadlineExceeded) as error:
            if not await self._owe(removal.corpus, removal.remove):
                raise
            raise Unavailable(
                f"The documents are still in {removal.corpus}, and searches find them. "
                f"{error} The removal is recorded, and finishes by itself once that is mended."
            ) from None

    async def _owe(self, name: str, ids: Sequence[str]) -> bool:
        """Record a removal as owed if it is still to be made, and is sure to be a valid one."""
        indexer, catalog = self.indexer, self.indexer.corpora.catalog
        with suppress(DasError):
            corpus = await indexer.corpora.get(name)
            stored = set(await Upload(indexer.embedder, indexer.retriever, corpus, "").stored(ids))
            absent = set(ids) - stored
            leaves_some = 0 < len(stored) < corpus.contents.documents
            if leaves_some and absent == await catalog.removed_before(name, absent):
                await catalog.owe_removals(name, stored)
                return True
        return False

    async def _settle(self, corpus: str, emit: Emit[Progress]) -> None:
        catalog = self.indexer.corpora.catalog
        if ids := (await catalog.owed_removals()).get(corpus):
            removal = Changes(corpus, (), ids, replace=False, temporary=False, last=True)
            await self.indexer.index(removal, _nothing(), emit)
            await catalog.clear_owed_removals(corpus, ids)


async def _ignore(progress: Progress) -> None:
    """Take progress that nobody watches."""


async def _nothing() -> AsyncIterator[Changes]:
    none: Sequence[Changes] = ()
    for changes in none:
        yield changes
