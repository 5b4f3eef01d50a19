"""Which generation a corpus name means, and the deletion of those that nothing needs."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from das import Corpus
from das.errors import DasError, NotFound
from das.limits import check_corpus_name
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.job_table import JobTable
from das_serving.logs import log


class Corpora:
    """The corpora, as the catalog names them and the retriever stores them."""

    def __init__(self, catalog: Catalog, jobs: JobTable, retriever: RetrieverGateway) -> None:
        self.jobs = jobs
        self.catalog = catalog
        self._retriever = retriever
        self._pins: set[str] = set()

    async def get(self, name: str) -> Corpus:
        check_corpus_name(name)
        return _existing(name, await self.catalog.find(name))

    @asynccontextmanager
    async def pinned(self, name: str) -> AsyncIterator[Corpus]:
        async with self.pinned_if_any(name) as corpus:
            yield _existing(name, corpus)

    @asynccontextmanager
    async def pinned_if_any(self, name: str) -> AsyncIterator[Corpus | None]:
        """The corpus as it is now. That generation stays until the block ends."""
        check_corpus_name(name)
        while corpus := await self.catalog.find(name):
            async with self.holding(corpus.generation):
                # Had the name moved on before the pin landed, the generation might be gone.
                if await self.catalog.find(name) == corpus:
                    yield corpus
                    return
        yield None

    @asynccontextmanager
    async def holding(self, generation: str) -> AsyncIterator[None]:
        pin = uuid.uuid4().hex
        self._pins.add(pin)
        try:
            await self.catalog.pin(pin, generation)
            yield
        finally:
            self._pins.discard(pin)
            await asyncio.shield(self._release(pin, generation))

    async def delete(self, name: str) -> None:
        await self.get(name)
        await self.catalog.delete(name)
        await self.jobs.delete_of_corpus(name, quoting_only=False)
        await self.sweep()

    async def renew_pins(self) -> None:
        await self.catalog.renew(list(self._pins))

    async def sweep(self) -> None:
        """Delete every generation that no name and no pin refers to."""
        await self.renew_pins()
        # In this order: a build is pinned before the retriever knows of it.
        stored = await self._retriever.generations()
        for generation in set(stored) - await self.catalog.needed_generations():
            await self._retriever.drop(generation)

    async def _release(self, pin: str, generation: str) -> None:
        await self.catalog.unpin(pin)
        if generation not in await self.catalog.needed_generations():
            try:
                await self._retriever.drop(generation)
            except DasError as error:
                log.warning("generation left for the next sweep", status=error.status)


def _existing(name: str, corpus: Corpus | None) -> Corpus:
    if corpus is None:
        raise NotFound(f"There is no corpus named {name}. Make it with `das index`.")
    return corpus
