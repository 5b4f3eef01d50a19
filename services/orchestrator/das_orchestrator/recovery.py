"""Rebuilds the catalog from what the store holds."""

import time
from collections.abc import Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass

from das import Corpus, Recovered, Unclaimed
from das.errors import InvalidInput, NotFound, SetupError
from das.limits import check_corpus_name
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.pairing import Pairing, mismatch
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.generations import GenerationRecord, Generations, lineage
from das_orchestrator.sql.tables import BUILT
from das_serving.messages import FetchRequest, Inventory, Manifest

_SAMPLE_IDS = 3


@dataclass(frozen=True)
class Recovery:
    """Gives each stored corpus its name back, and lists what is left over."""

    catalog: Catalog
    records: Generations
    pairing: Pairing
    retriever: RetrieverGateway

    async def recover(self, given: Mapping[str, str], discard: Sequence[str]) -> Recovered:
        stored = await self.retriever.inventory()
        own = await self.catalog.marker()
        matched = not mismatch(stored, own)
        manifests = await self._manifests(stored)
        records = await self.records.all() if matched else {}

        # A catalog that matches its store is right about every corpus that the store holds.
        kept = {name for held, name in own.names.items() if matched and held in stored.generations}
        # Of what else it has recorded, only a lost corpus's earlier generations may come back.
        missing = set(own.names.values()) - kept
        settled = {r.id for r in records.values() if r.erase_after or r.corpus not in missing}
        marked = stored.marker.names if stored.marker else {}
        names = {
            generation: marked.get(generation) or own.names.get(generation) or manifest.corpus
            for generation, manifest in manifests.items()
            if generation not in settled
            and not manifest.temporary
            and _is_whole(manifests, generation)
        }
        by_age = sorted(names, key=lambda held: (manifests[held].sequence, held in marked))
        chosen = {names[held]: held for held in by_age if names[held] and names[held] not in kept}

        claimed = settled | set(_records_of(chosen, manifests))
        _check_discards(discard, set(stored.generations) - claimed)
        for generation, name in given.items():
            _check_name(generation, name, names.keys() - claimed, kept | chosen.keys())
            chosen[name] = generation
        taken_over = _records_of(chosen, manifests)
        _check_discards(discard, set(stored.generations) - taken_over.keys())

        lost = sorted(missing - chosen.keys())
        await self.catalog.restore(
            [_corpus(name, held, manifests[held]) for name, held in chosen.items()],
            list(taken_over.values()),
            lost,
            anew=not matched,
            least_sequence=max((manifest.sequence for manifest in manifests.values()), default=0),
        )
        await self.retriever.mark(await self.catalog.marker(), force=True)
        await self.pairing.check()
        for generation in discard:
            await self.retriever.drop(generation)
        unclaimed = [
            await self._unclaimed(held, manifests) for held in await self.pairing.unknown()
        ]
        return Recovered(await self.catalog.lasting(), unclaimed, lost)

    async def _manifests(self, stored: Inventory) -> dict[str, Manifest]:
        manifests = {}
        for generation in stored.generations:
            with suppress(SetupError, NotFound):
                manifests[generation] = await self.retriever.describe(generation)
        return manifests

    async def _unclaimed(self, generation: str, manifests: Mapping[str, Manifest]) -> Unclaimed:
        if not _is_whole(manifests, generation):
            return Unclaimed(generation, await self._fault(generation))
        manifest = manifests[generation]
        if manifest.temporary:
            reason = "an audit's temporary corpus"
        elif manifest.corpus:
            reason = f"an earlier state of {manifest.corpus}"
        else:
            reason = "stored without its name"
        sample = await self._sample_ids(generation)
        return Unclaimed(generation, reason, manifest.contents.documents, sample)

    async def _fault(self, generation: str) -> str:
        try:
            await self.retriever.describe(generation)
        except (SetupError, NotFound) as error:
            # The rest of the message is advice for a corpus that has a name.
            return f"unfinished or unreadable ({str(error).partition('. ')[0]})"
        return "an addition to a generation that is missing or unreadable"

    async def _sample_ids(self, generation: str) -> list[str]:
        with suppress(SetupError):
            async with aclosing(self.retriever.scan(FetchRequest(generation))) as batches:
                async for batch in batches:
                    return [document.id for document in batch.documents[:_SAMPLE_IDS]]
        return []


def _is_whole(manifests: Mapping[str, Manifest], generation: str) -> bool:
    """Whether the store holds this generation, and each one that it extends."""
    while generation in manifests:
        generation = manifests[generation].extends
    return not generation


def _records_of(
    chosen: Mapping[str, str], manifests: Mapping[str, Manifest]
) -> dict[str, GenerationRecord]:
    """For the generation that each name is to mean, its record and those of the ones that it extends."""
    records = {}
    for name, generation in chosen.items():
        all_records = {
            held: GenerationRecord(held, name, BUILT, manifest.extends, manifest.contents.documents)
            for held, manifest in manifests.items()
        }
        records.update({record.id: record for record in lineage(all_records, generation)})
    return records


def _corpus(name: str, generation: str, manifest: Manifest) -> Corpus:
    return Corpus(name, generation, manifest.contents, manifest.created_unix_seconds or time.time())


def _check_name(generation: str, name: str, free: set[str], taken: set[str]) -> None:
    check_corpus_name(name)
    if generation not in free:
        raise InvalidInput(
            f"The store has no whole generation {generation!r} without a corpus. Nothing was changed."
        )
    if name in taken:
        raise InvalidInput(f"There is a corpus named {name} already. Nothing was changed.")


def _check_discards(discard: Sequence[str], free: set[str]) -> None:
    if wrong := set(discard) - free:
        raise InvalidInput(
            f"The store has no generation {min(wrong)!r} without a corpus. Nothing was changed."
        )
