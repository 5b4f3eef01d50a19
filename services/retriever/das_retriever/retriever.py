"""Keeps generations: builds them, opens them, and drops them."""

import re
import threading
from collections import OrderedDict
from pathlib import Path

from das import GenerationInfo
from das.errors import InvalidInput
from das_linking.style_model import StyleModel
from das_retriever.builder import Builder, Report
from das_retriever.generation import Generation
from das_retriever.marker import Marker
from das_retriever.spool import Spool
from das_retriever.stores.base import Store
from das_serving.messages import BuildBatch, Inventory, Manifest

# Each open generation keeps about 70 MB of statistics in memory.
_OPEN_GENERATIONS = 8
# Of texts and features: some 30,000 blog posts. Building takes about five times that in memory.
_SCRATCH_BYTES = 400 << 20
_NAME = re.compile(r"[0-9a-f]{32}")


class Retriever:
    """The generations of one store."""

    def __init__(
        self,
        store: Store,
        spool_folder: Path | None,
        scratch: Store | None,
        model: StyleModel | None,
    ) -> None:
        """`scratch` is for temporary generations. It must be None where replicas share `store`."""
        self.store = store
        self.marker = Marker(store)
        self._scratch = scratch
        self._model = model
        self._spool_folder = spool_folder
        self._open: OrderedDict[str, Generation] = OrderedDict()
        self._lock = threading.Lock()

    def spool(self) -> Spool:
        return Spool(self._spool_folder)

    def builder(self, first: BuildBatch, spool: Spool) -> Builder:
        """The operator's style model applies, or else that of the generation that this one follows."""
        model = self._model or (
            self.generation(first.follows).style_model if first.follows else None
        )
        return Builder(first.recipe, spool, model, temporary=first.temporary)

    def build(self, name: str, builder: Builder, report: Report) -> GenerationInfo:
        small = builder.temporary and builder.size_bytes <= _SCRATCH_BYTES
        store = self._scratch if self._scratch and small else self.store
        collection = store.create(_checked(name), builder.dense_size)
        try:
            return builder.build(collection, report)
        except BaseException:
            store.drop(name)
            raise

    def generation(self, name: str) -> Generation:
        with self._lock:
            if name not in self._open:
                self._open[name] = Generation(self._holder(name).open(_checked(name)))
                if len(self._open) > _OPEN_GENERATIONS:
                    self._open.popitem(last=False)
            self._open.move_to_end(name)
            return self._open[name]

    def describe(self, name: str) -> Manifest:
        return self.generation(name).manifest

    def inventory(self) -> Inventory:
        names = self.store.names() + (self._scratch.names() if self._scratch else [])
        return Inventory(sorted(filter(_NAME.fullmatch, names)), self.marker.read())

    def drop(self, name: str) -> None:
        with self._lock:
            self._open.pop(name, None)
        self._holder(name).drop(_checked(name))

    def _holder(self, name: str) -> Store:
        return self._scratch if self._scratch and name in self._scratch.names() else self.store


def _checked(name: str) -> str:
    # The name becomes a folder, which `drop` deletes.
    if not _NAME.fullmatch(name):
        raise InvalidInput("A generation's name is 32 hexadecimal digits.")
    return name
