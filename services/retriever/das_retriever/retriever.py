"""Keeps generations: builds them, opens them, checks them, and drops them."""

import re
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from das import GenerationInfo, Progress
from das.errors import DasError, InvalidInput, SetupError
from das.transport.batching import message_batches
from das_linking.learning.style_model import StyleModel
from das_retriever import blobs, layout
from das_retriever.builder import Builder, Report
from das_retriever.generation import Generation
from das_retriever.marker import Marker
from das_retriever.parts import JoinedCollection
from das_retriever.spool import Spool
from das_retriever.stores.base import Damaged, Record, Store
from das_serving.wire.messages import BuildBatch, Entries, FetchRequest, Inventory, Manifest

# The statistics of each take about 70 MB of memory, unless it shares them with one that it extends.
_OPEN_GENERATIONS = 8
# Of texts and features: some 30,000 blog posts. Building takes about seven times that in memory.
_SCRATCH_BYTES = 280 << 20
# An addition up to this size is not spread over a cluster: every search would visit each shard.
_ONE_SHARD_DOCUMENTS = 10_000
_NAME = re.compile(r"[0-9a-f]{32}")


class Retriever:
    """Keeps the generations of one store."""

    def __init__(
        self,
        store: Store,
        spool_folder: Path | None,
        scratch: Store | None,
        model: StyleModel | None,
    ) -> None:
        """Serve the generations of `store`.

        `scratch` is for temporary generations. It must be None where replicas share `store`.
        """
        self.store = store
        self.marker = Marker(store)
        self.model = model
        self._scratch = scratch
        self._spool_folder = spool_folder
        self._open: OrderedDict[str, Generation] = OrderedDict()
        self._lock = threading.Lock()

    def spool(self) -> Spool:
        return Spool(self._spool_folder)

    def build(self, last: BuildBatch, builder: Builder, report: Report) -> GenerationInfo:
        """Store what `builder` has gathered, as the stream's `last` batch describes it."""
        if not builder.documents:
            raise InvalidInput("There are no documents to index.")
        name = _checked(last.generation)
        small = last.temporary and not last.extends and builder.size_bytes <= _SCRATCH_BYTES
        store = self._scratch if self._scratch and small else self.store
        if name in store.names():
            raise InvalidInput(f"There is a generation {name} already.")
        one_shard = bool(last.extends) and builder.documents <= _ONE_SHARD_DOCUMENTS
        try:
            with closing(store.create(name, builder.dense_size, one_shard=one_shard)) as writer:
                if last.extends:
                    contents = builder.extend(writer, self.generation(last.extends), report)
                else:
                    contents = builder.fit(writer, self._style_model(last.follows), report)
                manifest = Manifest(
                    contents, last.corpus, last.sequence, time.time(), last.temporary, last.extends
                )
                # It comes last: a generation without one was never finished.
                blobs.write_manifest(writer, manifest)
                report(Progress("finishing", 0, 1))
                writer.seal()
        except BaseException:
            # The first error matters more, and the orchestrator drops it again.
            with suppress(DasError, OSError):
                store.drop(name)
            raise
        return contents

    def generation(self, name: str) -> Generation:
        with self._lock:
            generation = self._open.get(name)
        generation = generation or self._load(name)
        with self._lock:
            self._open[name] = generation
            self._open.move_to_end(name)
            if len(self._open) > _OPEN_GENERATIONS:
                self._open.popitem(last=False)
        generation.collection.check()
        return generation

    def fetch(self, request: FetchRequest) -> Iterator[Entries]:
        records: Iterator[Record]
        if request.parts:
            records = chain.from_iterable(self._store_of(p).documents(p) for p in request.parts)
        else:
            records = self.generation(request.generation).fetch(request)
        return map(layout.to_entries, message_batches(records, layout.record_size))

    def describe(self, name: str, *, verify: bool) -> Manifest:
        store = self._store_of(name)
        manifest = blobs.read_manifest(store, name)
        if verify:
            parts = self._parts(name)
            for part in parts:
                store.verify(part)
            stored = sum(1 for part in parts for _ in store.documents(part))
            if stored != manifest.contents.documents:
                raise Damaged(f"it holds {stored:,} of {manifest.contents.documents:,} documents")
            _ = self.generation(name).statistics.whole
        return manifest

    def style_model_file(self, name: str) -> bytes:
        return blobs.read_style_model_file(self._store_of(name), name)

    def inventory(self) -> Inventory:
        names = self.store.names() + (self._scratch.names() if self._scratch else [])
        return Inventory(sorted(filter(_NAME.fullmatch, names)), self.marker.read())

    def drop(self, name: str) -> None:
        self._store_of(name).drop(name)
        with self._lock:
            self._open.pop(name, None)

    @contextmanager
    def explaining_faults(self, generation: str = "") -> Iterator[None]:
        """Turn damage and a failing disk into errors that name the corpus and the cure."""
        try:
            yield
        except Damaged as damage:
            marker = self.marker.read()
            name = marker.names.get(generation) if marker else None
            raise SetupError(
                f"The stored data of {f'the corpus {name}' if name else 'this corpus'} are damaged: "
                f"{damage}. Run `das corpus rebuild {name or 'NAME'}`, which makes it anew from its "
                "texts. If that fails too, restore a backup."
            ) from None
        except OSError as error:
            raise SetupError(
                f"The retriever cannot use its disk: {error.strerror}. Nothing was changed. "
                "Make room or mend the disk, and try again."
            ) from None

    def _load(self, name: str) -> Generation:
        store = self._store_of(name)
        parts = self._parts(name)
        with self._lock:
            shared = [one.statistics for one in self._open.values() if one.parts[0] == parts[0]]
        return Generation(
            manifest=blobs.read_manifest(store, name),
            parts=parts,
            collection=JoinedCollection([store.open(part) for part in parts]),
            statistics=shared[0] if shared else blobs.StoredStatistics(store, parts[0]),
            copies=blobs.read_copies(store, name) if parts[1:] else {},
        )

    def _parts(self, name: str) -> list[str]:
        """List the generations whose documents make up this one: the one with the statistics first."""
        parts = [name]
        while extends := blobs.read_manifest(self._store_of(name), parts[0]).extends:
            parts.insert(0, _checked(extends))
        return parts

    def _style_model(self, follows: str) -> StyleModel | None:
        """Return the operator's style model, or else that of the generation that the new one follows."""
        if self.model or not follows:
            return self.model
        try:
            return blobs.read_style_model(self._store_of(follows), follows)
        except Damaged:
            raise SetupError(
                "The corpus's copy of its style model is damaged. Give the model again with "
                "--style-model, or export the corpus and index it with --replace."
            ) from None

    def _store_of(self, name: str) -> Store:
        _checked(name)
        return self._scratch if self._scratch and name in self._scratch.names() else self.store


def _checked(name: str) -> str:
    # The name becomes a folder, which `drop` deletes.
    if not _NAME.fullmatch(name):
        raise InvalidInput("A generation's name is 32 hexadecimal digits.")
    return name
