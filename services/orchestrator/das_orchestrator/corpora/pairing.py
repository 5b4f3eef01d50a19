"""Checks that catalog and store belong together. A wrong catalog could delete what is in use."""

from collections.abc import Sequence
from contextlib import suppress

from das.errors import DasError, DeadlineExceeded, NotFound, SetupError, Unavailable
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.sql.catalog import Catalog
from das_orchestrator.sql.generations import Generations
from das_serving.server.logs import log
from das_serving.wire.messages import Inventory, StoreMarker

_CURE = (
    "Nothing was deleted. If --database-url, --qdrant-url or --home is wrong or missing, correct it. "
    "Otherwise run `das corpus recover`, which rebuilds the catalog from the store."
)


class Pairing:
    """Compares the catalog with the marker in the store, and keeps that marker current."""

    def __init__(self, catalog: Catalog, records: Generations, retriever: RetrieverGateway) -> None:
        self._catalog = catalog
        self._records = records
        self._retriever = retriever
        self._matched = False
        self._is_behind = False

    async def check(self, *, patient: bool = True, must_mark: bool = True) -> Inventory:
        """Raise unless catalog and store belong together. It comes before every build and deletion.

        Without `must_mark` the marker may stay behind, since a store that takes no write must still
        allow reading and deleting. `catch_up` then writes it later.
        """
        # In this order: a marker is written after the change that it counts.
        stored = await self._retriever.inventory(patient=patient)
        own = await self._catalog.marker()
        cause = mismatch(stored, own)
        self._matched = not cause
        if cause:
            raise SetupError(f"{cause} {_CURE}")
        self._is_behind = stored.marker is None or stored.marker.sequence < own.sequence
        if self._is_behind:
            try:
                await self._retriever.mark(own, patient=must_mark)
                self._is_behind = False
            except DasError:
                if must_mark:
                    raise
        return stored

    async def catch_up(self) -> None:
        """Write the marker, if the last check had to leave it behind."""
        if self._is_behind:
            await self.check(patient=False, must_mark=False)

    async def check_once(self) -> None:
        """Check the pairing for a reader, unless it has passed already.

        An orchestrator may start before its retriever.
        """
        if not self._matched:
            with suppress(Unavailable, DeadlineExceeded):
                await self.check(patient=False, must_mark=False)

    async def check_at_start(self) -> None:
        with suppress(Unavailable, DeadlineExceeded):
            await self.check(patient=False, must_mark=False)
            if unknown := await self.unknown():
                log.warning(describe_unknown(unknown))

    async def unknown(self) -> list[str]:
        """Return the stored generations of which the catalog has no record."""
        # Before and after, since another call may begin or delete one meanwhile.
        recorded = set(await self._records.all())
        stored = await self._retriever.inventory()
        recorded.update(await self._records.all())
        return sorted(set(stored.generations) - recorded)

    async def unknown_states(self, corpus: str) -> list[str]:
        """Return those unknown generations that say they were built for this corpus."""
        found = []
        for generation in await self.unknown():
            with suppress(SetupError, NotFound):
                if (await self._retriever.describe(generation)).corpus == corpus:
                    found.append(generation)
        return found


def mismatch(stored: Inventory, own: StoreMarker) -> str:
    """Say why a catalog with this marker is not the store's, or nothing if it is."""
    if not own.deployment:
        return "Rows are missing from the catalog."
    if stored.marker is None:
        # A new store, or one from a release without markers.
        if own.names.keys() - set(stored.generations):
            return "The catalog names corpora that the retriever's store does not hold."
        if stored.generations and not own.names:
            return "The retriever's store holds data, and the catalog knows none of it."
    elif not stored.marker.deployment:
        return "The store's record of its catalog is damaged."
    elif stored.marker.deployment != own.deployment:
        return "The retriever's store belongs to another catalog: this one is new, or another's."
    elif stored.marker.sequence > own.sequence:
        return "The catalog is older than the retriever's store, as a restored backup would be."
    elif stored.marker.sequence == own.sequence and stored.marker.names != own.names:
        return "The catalog names other corpora than the retriever's store does."
    return ""


def describe_unknown(generations: Sequence[str]) -> str:
    shown = ", ".join(generations[:3]) + (" and more" if generations[3:] else "")
    return (
        f"The store holds data that belong to no corpus ({shown}). They are kept: "
        "`das corpus recover` lists them, to name or to discard."
    )
