"""Resolves a corpus's name to its generation, and deletes those that are finished with."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from das import Corpus, Progress
from das.errors import DasError, NotFound, SetupError, Unavailable
from das.limits import check_corpus_name
from das_orchestrator.corpora.pairing import Pairing
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.generations import Generations, Part
from das_orchestrator.sql.job_table import JobTable
from das_orchestrator.sql.leases import Leases
from das_serving.server.events import Emit
from das_serving.server.logs import log

_ERASE_POLL_SECONDS = 0.1


class Corpora:
    """Gives access to the corpora, as the catalog names them and the retriever stores them."""

    def __init__(
        self,
        catalog: Catalog,
        records: Generations,
        writers: Leases,
        pairing: Pairing,
        jobs: JobTable,
        retriever: RetrieverGateway,
    ) -> None:
        self.jobs = jobs
        self.catalog = catalog
        self.pairing = pairing
        self._records = records
        self._writers = writers
        self._retriever = retriever
        self._pins: set[str] = set()

    async def get(self, name: str) -> Corpus:
        corpus = await self.find(name)
        if corpus is None:
            raise NotFound(f"There is no corpus named {name}. Make it with `das index`.")
        return corpus

    async def find(self, name: str) -> Corpus | None:
        check_corpus_name(name)
        await self.pairing.check_once()
        return await self.catalog.find(name)

    async def lasting(self) -> list[Corpus]:
        await self.pairing.check_once()
        return await self.catalog.lasting()

    async def parts(self, corpus: Corpus) -> list[Part]:
        return await self._records.parts(corpus)

    @asynccontextmanager
    async def pinned(self, name: str) -> AsyncIterator[Corpus]:
        """Yield the corpus as it is now.

        That generation stays until the block ends, unless it is erased.
        """
        while True:
            corpus = await self.get(name)
            async with self._pin() as pin:
                # A full disk must not stop a search. Without its pin, it can only be cut short.
                with suppress(Unavailable):
                    await self._records.pin(pin, corpus.generation)
                # Had the name moved on before the pin landed, the generation might be gone.
                if await self.catalog.find(name) == corpus:
                    yield corpus
                    return

    @asynccontextmanager
    async def writing(self, name: str, emit: Emit[Progress]) -> AsyncIterator[str]:
        """Wait for the corpus's turn, and yield a new generation.

        That generation is deleted after the block, unless the name means it by then.
        """
        check_corpus_name(name)
        generation = uuid.uuid4().hex
        on_wait = partial(emit, Progress("waiting for another change to the corpus", 0))
        async with self._pin() as pin, self._writers.turn(name, on_wait):
            await self.pairing.check()
            await self._records.pin(pin, generation)
            await self._records.begin(generation, name)
            yield generation
            # The change has been made. The store learns of it now, or before anything is deleted.
            with suppress(DasError):
                await self.pairing.check(patient=False)

    async def delete(self, name: str) -> None:
        is_repeated = bool(await self._erasure_deadline(name))
        if not is_repeated:
            await self.get(name)
        async with self._writers.turn(name):
            was_lasting = await self.catalog.delete(name)
        if was_lasting or is_repeated:
            await self.erase(name)
        else:
            await self._erase_recorded(name)

    async def erase(self, name: str) -> None:
        """Return once nothing that was removed from this corpus is stored, or say what holds it."""
        await self._erase_recorded(name)
        if kept := await self.pairing.unknown_states(name):
            options = " ".join(f"--discard {generation}" for generation in kept)
            raise SetupError(
                f"No search finds what was deleted from {name} any more, but the store has kept "
                "another state of that corpus, which may hold its text. Delete that with "
                f"`das corpus recover {options}`."
            )

    async def renew_pins(self) -> None:
        await self._records.renew(list(self._pins))

    async def sweep(self, *, patient: bool = False) -> None:
        """Delete the generations that the catalog has recorded as finished with, and no other."""
        await self.renew_pins()
        if not await self._records.finish_unneeded():
            return
        stored = await self.pairing.check(patient=patient, must_mark=False)
        corpora = await self.catalog.lasting()
        lost = {corpus.name for corpus in corpora if corpus.generation not in stored.generations}
        # Read after the check, which a recovery may just have made pass by replacing the records.
        for record in await self._records.finished():
            # After a store was restored, an earlier generation may be all that is left of a corpus.
            if record.corpus not in lost or record.erase_after:
                await self._retriever.drop(record.id)
                await self._records.forget(record.id)

    async def _erase_recorded(self, name: str) -> None:
        still_stored = (
            f"No search finds what was deleted from {name} any more, but its text is still stored"
        )
        while deadline := await self._erasure_deadline(name):
            is_last_try = time.time() > deadline
            try:
                await self.sweep(patient=True)
            except DasError as error:
                kind = SetupError if isinstance(error, SetupError) else Unavailable
                raise kind(
                    f"{still_stored}. {error} The deletion finishes by itself once that is mended."
                ) from None
            if is_last_try or not await self._erasure_deadline(name):
                break
            await asyncio.sleep(_ERASE_POLL_SECONDS)
        # The call that removed it may have been killed before this, or have met a full disk.
        if not await self.catalog.scrub():
            raise SetupError(
                f"No search finds what was deleted from {name} any more, but state.db may still hold "
                "parts of it. Make room on its disk or end the program that reads it, and restart DAS."
            )

    async def _erasure_deadline(self, name: str) -> float:
        """Return when the last pin on removed text stops counting, or zero if no such text is stored."""
        records = (await self._records.all()).values()
        return max((one.erase_after or 0 for one in records if one.corpus == name), default=0)

    @asynccontextmanager
    async def _pin(self) -> AsyncIterator[str]:
        """Yield the id for a pin, which is renewed until the block ends."""
        pin = uuid.uuid4().hex
        self._pins.add(pin)
        try:
            yield pin
        finally:
            self._pins.discard(pin)
            await asyncio.shield(self._release(pin))

    async def _release(self, pin: str) -> None:
        try:
            await self._records.unpin(pin)
            await self.sweep()
        except DasError as error:
            log.info("generation left for the next sweep", status=error.status)
