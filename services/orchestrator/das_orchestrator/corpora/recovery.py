"""Rebuilds the catalog from what the store holds."""

import time
from collections.abc import Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass

from das import Corpus, Recovered, Unclaimed
from das.errors import InvalidInput, NotFound, SetupError
from das.limits import check_corpus_name
from das_orchestrator.corpora.pairing import Pairing, mismatch
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.generations import GenerationRecord, Generations, lineage
from das_orchestrator.sql.tables import BUILT
from das_serving.wire.messages import FetchRequest, Inventory, Manifest, StoreMarker

_SAMPLE_IDS = 3


@dataclass(frozen=True)
class Recovery:
    """Gives each stored corpus its name back, and lists what is left over."""

    catalog: Catalog
    records: Generations
    pairing: Pairing
    retriever: RetrieverGateway

    async def recover(self, given: Mapping[str, str], discard: Sequence[str]) -> Recovered:
        # First, so that the catalog can refuse a recovery that any change has overtaken.
        own = await self.catalog.marker()
        stored = await self.retriever.inventory()
        matched = not mismatch(stored, own)
        latest = own if matched else stored.marker or StoreMarker(deployment="")
        manifests = await self._manifests(stored)
        records = await self.records.all() if matched else {}

        # A catalog that matches its store is right about every corpus that the store holds.
        kept = {name for held, name in own.names.items() if matched and held in stored.generations}
        # Of what else it has recorded, only a lost corpus's earlier generations may come back.
        missing = set(own.names.values()) - kept
        settled = {r.id for r in records.values() if r.erase_after or r.corpus not in missing}
        names = {
            generation: _name(generation, manifest, stored, own)
            for generation, manifest in manifests.items()
            if generation not in settled
            and not manifest.temporary
            and _is_whole(manifests, generation)
        }
        wanted = {
            generation: name
            for generation, name in names.items()
            if name and name not in kept and not _was_deleted(name, manifests[generation], latest)
        }
        chosen = await self._latest_states(wanted, manifests, latest)

        claimed = settled | set(_records_of(chosen, manifests))
        for generation, name in given.items():
            _check_name(generation, name, names.keys() - claimed, kept | chosen.keys())
            chosen[name] = generation
        taken_over = _records_of(chosen, manifests)
        free = set(stored.generations) - settled - taken_over.keys()
        _check_discards(discard, free, manifests)

        lost = sorted(missing - chosen.keys())
        await self.catalog.restore(
            [_corpus(name, held, manifests[held]) for name, held in chosen.items()],
            list(taken_over.values()),
            lost,
            seen=own,
            anew=not matched,
            least_sequence=max([latest.sequence, *(one.sequence for one in manifests.values())]),
        )
        if not matched:
            await self.retriever.mark(await self.catalog.marker(), force=True)
        await self.pairing.check(must_mark=False)
        for generation in discard:
            await self.retriever.drop(generation)
        unclaimed = [
            await self._unclaimed(held, manifests) for held in await self.pairing.unknown()
        ]
        return Recovered(await self.catalog.lasting(), unclaimed, lost)

    async def _latest_states(
        self, names: Mapping[str, str], manifests: Mapping[str, Manifest], latest: StoreMarker
    ) -> dict[str, str]:
        """Find, for each of the names, the last generation whose build ended."""

        def age(generation: str) -> tuple[int, bool]:
            return manifests[generation].sequence, generation in latest.names

        chosen: dict[str, str] = {}
        for generation in sorted(names, key=age, reverse=True):
            if names[generation] in chosen:
                continue
            # One that a name has meant was finished. If it is damaged now, a rebuild mends it.
            if generation in latest.names or not await self._fault(generation):
                chosen[names[generation]] = generation
        return chosen

    async def _manifests(self, stored: Inventory) -> dict[str, Manifest]:
        manifests = {}
        for generation in stored.generations:
            with suppress(SetupError, NotFound):
                manifests[generation] = await self.retriever.describe(generation)
        return manifests

    async def _unclaimed(self, generation: str, manifests: Mapping[str, Manifest]) -> Unclaimed:
        if generation not in manifests:
            return Unclaimed(generation, await self._fault(generation))
        if not _is_whole(manifests, generation):
            return Unclaimed(
                generation, "an addition to a generation that is missing or unreadable"
            )
        manifest = manifests[generation]
        if fault := await self._fault(generation):
            reason = fault
        elif manifest.temporary:
            reason = "an audit's temporary corpus"
        elif manifest.corpus:
            reason = f"another state of {manifest.corpus}"
        else:
            reason = "stored without its name"
        sample = await self._sample_ids(generation)
        return Unclaimed(generation, reason, manifest.contents.documents, sample)

    async def _fault(self, generation: str) -> str:
        """Say what is wrong with a generation, if anything.

        A killed build can leave a manifest, so all is read.
        """
        try:
            await self.retriever.describe(generation, verify=True)
        except (SetupError, NotFound) as error:
            # The rest of the message is advice for a corpus that has a name.
            return f"unfinished or unreadable ({str(error).partition('. ')[0]})"
        return ""

    async def _sample_ids(self, generation: str) -> list[str]:
        with suppress(SetupError):
            async with aclosing(self.retriever.scan(FetchRequest(generation))) as batches:
                async for batch in batches:
                    return [document.id for document in batch.documents[:_SAMPLE_IDS]]
        return []


def _name(generation: str, manifest: Manifest, stored: Inventory, own: StoreMarker) -> str:
    """Return the name of a generation's corpus.

    One that the operator gave is in the markers alone.
    """
    marked = stored.marker.names if stored.marker else {}
    return marked.get(generation) or own.names.get(generation) or manifest.corpus


def _was_deleted(name: str, manifest: Manifest, latest: StoreMarker) -> bool:
    """Say whether a marker that is as late as this generation knows no corpus of its name."""
    is_as_late = bool(latest.deployment) and manifest.sequence <= latest.sequence
    return is_as_late and name not in latest.names.values()


def _is_whole(manifests: Mapping[str, Manifest], generation: str) -> bool:
    """Say whether the store holds this generation, and each one that it extends."""
    while generation in manifests:
        generation = manifests[generation].extends
    return not generation


def _records_of(
    chosen: Mapping[str, str], manifests: Mapping[str, Manifest]
) -> dict[str, GenerationRecord]:
    """Return the records of each chosen generation, and of the ones that it extends."""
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


def _check_discards(
    discard: Sequence[str], free: set[str], manifests: Mapping[str, Manifest]
) -> None:
    if wrong := set(discard) - free:
        raise InvalidInput(
            f"The store has no generation {min(wrong)!r} without a corpus. Nothing was changed."
        )
    for generation, manifest in manifests.items():
        if manifest.extends in discard and generation not in discard:
            raise InvalidInput(
                f"The generation {manifest.extends} holds most of the documents of {generation}. "
                "Discard both, or make a corpus of that one first. Nothing was changed."
            )
