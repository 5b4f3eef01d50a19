"""Which generation a corpus name means, and the deletion of those that are finished with."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from das import Corpus
from das.errors import DasError, NotFound
from das.limits import check_corpus_name
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.pairing import Pairing
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.generations import Generations
from das_orchestrator.sql.job_table import JobTable
from das_serving.logs import log


class Corpora:
    """The corpora, as the catalog names them and the retriever stores them."""

    def __init__(
        self,
        catalog: Catalog,
        records: Generations,
        pairing: Pairing,
        jobs: JobTable,
        retriever: RetrieverGateway,
    ) -> None:
        self.jobs = jobs
        self.catalog = catalog
        self.records = records
        self.pairing = pairing
        self._retriever = retriever
        self._pins: set[str] = set()

    async def get(self, name: str) -> Corpus:
        return _existing(name, await self.find(name))

    async def find(self, name: str) -> Corpus | None:
        check_corpus_name(name)
        await self.pairing.check_once()
        return await self.catalog.find(name)

    async def lasting(self) -> list[Corpus]:
        await self.pairing.check_once()
        return await self.catalog.lasting()

    @asynccontextmanager
    async def pinned(self, name: str) -> AsyncIterator[Corpus]:
        async with self.pinned_if_any(name) as corpus:
            yield _existing(name, corpus)

    @asynccontextmanager
    async def pinned_if_any(self, name: str) -> AsyncIterator[Corpus | None]:
        """The corpus as it is now. That generation stays until the block ends."""
        while corpus := await self.find(name):
            async with self._holding(corpus.generation):
                # Had the name moved on before the pin landed, the generation might be gone.
                if await self.catalog.find(name) == corpus:
                    yield corpus
                    return
        yield None

    @asynccontextmanager
    async def building(self, corpus: str) -> AsyncIterator[str]:
        """A new generation. It is deleted after the block, unless a name means it by then."""
        await self.pairing.check()
        generation = uuid.uuid4().hex
        async with self._holding(generation):
            await self.records.begin(generation, corpus)
            yield generation

    async def delete(self, name: str) -> None:
        await self.get(name)
        await self.catalog.delete(name)
        await self.jobs.delete_of_corpus(name, quoting_only=False)
        await self.sweep()

    async def renew_pins(self) -> None:
        await self.records.renew(list(self._pins))

    async def sweep(self) -> None:
        """Delete the generations that the catalog has recorded as finished with, and no other."""
        await self.renew_pins()
        finished = await self.records.finish_unneeded()
        if not finished:
            return
        stored = await self.pairing.check(patient=False)
        corpora = await self.catalog.lasting()
        lost = {corpus.name for corpus in corpora if corpus.generation not in stored.generations}
        for record in finished:
            # After a store was restored, an earlier generation may be all that is left of a corpus.
            if record.corpus not in lost or record.erase_after:
                await self._retriever.drop(record.id)
                await self.records.forget(record.id)

    @asynccontextmanager
    async def _holding(self, generation: str) -> AsyncIterator[None]:
        pin = uuid.uuid4().hex
        self._pins.add(pin)
        try:
            await self.records.pin(pin, generation)
            yield
        finally:
            self._pins.discard(pin)
            await asyncio.shield(self._release(pin))

    async def _release(self, pin: str) -> None:
        try:
            await self.records.unpin(pin)
            await self.sweep()
        except DasError as error:
            log.info("generation left for the next sweep", status=error.status)


def _existing(name: str, corpus: Corpus | None) -> Corpus:
    if corpus is None:
        raise NotFound(f"There is no corpus named {name}. Make it with `das index`.")
    return corpus
