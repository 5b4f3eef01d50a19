"""Reads and writes a generation's manifest, statistics and counts of copies."""

import json
from collections.abc import Mapping
from dataclasses import asdict, astuple
from functools import cached_property

import numpy as np
import safetensors.numpy

from das.errors import SetupError
from das.style_models import model_from_bytes, model_to_bytes
from das_linking.features.weights import Weights
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.calibration import Sample
from das_linking.ranking.crowding import CrowdingLine
from das_linking.ranking.statistics import Statistics
from das_retriever import layout
from das_retriever.stores.base import Damaged, Store, Writer
from das_serving.wire.contents import read_contents
from das_serving.wire.messages import Manifest


def write_manifest(writer: Writer, manifest: Manifest) -> None:
    fields = asdict(manifest)
    contents = fields.pop("contents")
    writer.put("manifest", json.dumps({**contents, "origin": fields}).encode())


def read_manifest(store: Store, name: str) -> Manifest:
    stored = json.loads(_required(store, name, "manifest"))
    if stored["format_version"] > layout.FORMAT_VERSION:
        raise SetupError(
            f"The corpus has format {stored['format_version']}, and this release reads "
            f"up to {layout.FORMAT_VERSION}. Upgrade DAS."
        )
    origin = stored.pop("origin", {})
    return Manifest(read_contents(stored), **origin)


def write_copies(writer: Writer, copies: Mapping[str, int]) -> None:
    """Store, by digest, how many documents have each text that lies in several of a generation's parts."""
    writer.put("copies", json.dumps(copies).encode())


def read_copies(store: Store, name: str) -> dict[str, int]:
    return dict(json.loads(_required(store, name, "copies")))


def write_statistics(writer: Writer, statistics: Statistics) -> None:
    writer.put("weights", safetensors.numpy.save(statistics.weights.to_arrays()))
    line = {"crowding_line": np.array(astuple(statistics.crowding_line))}
    writer.put("sample", safetensors.numpy.save(statistics.sample.to_arrays() | line))
    if statistics.weights.model:
        writer.put("style-model", model_to_bytes(statistics.weights.model))


def read_style_model(store: Store, name: str) -> StyleModel | None:
    """Return a generation's style model, if it has one.

    The manifest is read only where there is no model, so that a rebuild outlives its damage.
    """
    data = store.blob(name, "style-model")
    if data is None and read_manifest(store, name).contents.style_model:
        raise Damaged("its style model is missing")
    return model_from_bytes(data, "The corpus's style model") if data else None


def read_style_model_file(store: Store, name: str) -> bytes:
    return _required(store, name, "style-model")


class StoredStatistics:
    """Loads each of a corpus's frozen statistics on first use. A plain search needs only the weights."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name

    @cached_property
    def weights(self) -> Weights:
        arrays = safetensors.numpy.load(_required(self._store, self._name, "weights"))
        return Weights.from_arrays(arrays, read_style_model(self._store, self._name))

    @cached_property
    def whole(self) -> Statistics:
        arrays = safetensors.numpy.load(_required(self._store, self._name, "sample"))
        # Format 1 has none.
        line = CrowdingLine(*map(float, arrays.get("crowding_line", ())))
        return Statistics(self.weights, Sample.from_arrays(arrays), line)


def _required(store: Store, name: str, blob: str) -> bytes:
    data = store.blob(name, blob)
    if data is None:
        raise Damaged(f"its {blob} is missing")
    return data
