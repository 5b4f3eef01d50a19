"""Gives a search its texts: its targets, its extra candidates and one generation's documents."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence

from das import Corpus, Document, SearchRequest
from das.errors import InvalidInput, NotFound
from das.transport.batching import document_size, message_batches
from das_linking.features.counts import Embeddings
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.search.stages.base import Ranking
from das_serving.wire.messages import Entries

# Stored targets are fetched once, up to this much text. Those beyond it are fetched in their turn.
_KEPT_CHARACTERS = 64_000_000


class SearchTexts:
    """Fetches a search's texts in batches, without holding them all."""

    def __init__(self, retriever: RetrieverGateway, corpus: Corpus, request: SearchRequest) -> None:
        self._retriever = retriever
        self._corpus = corpus
        self._targets = request.targets
        self._extras = {extra.id: extra for extra in request.extra_candidates}
        #: By id: the length of every stored target, and as many of them whole as there is room for.
        self._lengths: dict[str, int] = {}
        self._kept: dict[str, Entries] = {}
        self._room = _KEPT_CHARACTERS

    async def check_ids(self) -> None:
        """Refuse a wrong id before any call is paid for."""
        wanted = [target.id for target in self._targets if target.text is None]
        await self._retriever.visit(self._corpus.generation, [*wanted, *self._extras], self._keep)
        for name in wanted:
            if name not in self._lengths:
                raise NotFound(f"The corpus {self._corpus.name} has no document {name!r}.")
        if clashes := self._lengths.keys() & self._extras.keys():
            raise InvalidInput(f"The extra candidate {min(clashes)!r} has a stored document's id.")

    async def targets(self) -> AsyncGenerator[Ranking, None]:
        """Yield a ranking for each target, with its text and no candidates yet."""
        await self.check_ids()
        for some in message_batches(
            self._targets, lambda t: len(t.text or "") or self._lengths[t.id]
        ):
            stored = await self._stored([target.id for target in some if target.text is None])
            for target in some:
                if target.text is None:
                    entry = stored[target.id]
                    yield Ranking(target, entry.texts[0], entry.embeddings)
                else:
                    yield Ranking(target, target.text, Embeddings.blank(1))

    async def visit(
        self, ids: Sequence[str], receive: Callable[[Sequence[Document]], Awaitable[None]]
    ) -> None:
        """Pass `receive` each of these candidates, stored or extra, at least once."""

        async def receive_stored(entries: Entries) -> None:
            await receive(entries.documents)

        extras = [self._extras[name] for name in ids if name in self._extras]
        for documents in message_batches(extras, document_size):
            await receive(documents)
        stored = [name for name in ids if name not in self._extras]
        await self._retriever.visit(self._corpus.generation, stored, receive_stored)

    async def _keep(self, entries: Entries) -> None:
        for row, document in enumerate(entries.documents):
            self._lengths[document.id] = len(document.text)
            self._room -= document_size(document)
            if self._room >= 0:
                self._kept[document.id] = entries.take([row])

    async def _stored(self, ids: Sequence[str]) -> dict[str, Entries]:
        found = {name: self._kept[name] for name in ids if name in self._kept}

        async def add(entries: Entries) -> None:
            for row, document in enumerate(entries.documents):
                found[document.id] = entries.take([row])

        lacking = [name for name in ids if name not in found]
        await self._retriever.visit(self._corpus.generation, lacking, add)
        return found
