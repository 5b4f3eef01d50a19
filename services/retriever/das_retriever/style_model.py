"""A fitted style model: a projection of common features on which one author's texts lie together."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from das.errors import SetupError
from das_serving.features import FEATURE_VERSION, SLOT_BITS, STYLE_FEATURES
from das_serving.messages import Embedding

FILE_NAME = "style-model.safetensors"
FORMAT_VERSION = 1
DIMENSIONS = 128


def short_digests(digests: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([int(text[:16], 16) for text in digests], np.uint64)


def model_input(embedding: Embedding) -> NDArray[np.float32]:
    """1 + log count, at unit length in each view. It needs to know nothing of any corpus."""
    values, views = (
        1 + np.log(embedding.count_array, dtype=np.float32),
        embedding.feature_array >> SLOT_BITS,
    )
    return np.asarray(values / np.sqrt(np.bincount(views, values * values))[views], np.float32)


@dataclass(frozen=True)
class StyleModel:
    #: The features that it reads, and a line of the projection for each.
    vocabulary: NDArray[np.uint32]
    projection: NDArray[np.float32]
    offset: NDArray[np.float32]
    #: The short digests of the texts that it was fitted on.
    fitted_on: NDArray[np.uint64]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.projection.tobytes()).hexdigest()[:16]

    @cached_property
    def _lines(self) -> NDArray[np.uint16]:
        """By feature: its line, counted from one."""
        lines = np.zeros(STYLE_FEATURES, np.uint16)
        lines[self.vocabulary] = np.arange(1, len(self.vocabulary) + 1)
        return lines

    def project(self, embedding: Embedding) -> NDArray[np.float32]:
        lines = self._lines.take(embedding.feature_array)
        known = np.flatnonzero(lines)
        vector = (
            model_input(embedding)[known] @ self.projection.take(lines[known] - 1, axis=0)
            - self.offset
        )
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)

    def to_bytes(self) -> bytes:
        arrays = {
            name: np.ascontiguousarray(getattr(self, name))
            for name in ("vocabulary", "projection", "offset", "fitted_on")
        }
        return safetensors.numpy.save(
            arrays | {"versions": np.array([FORMAT_VERSION, FEATURE_VERSION])}
        )

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        try:
            arrays = safetensors.numpy.load(data)
            versions = arrays.pop("versions").tolist()
            if versions != [FORMAT_VERSION, FEATURE_VERSION]:
                raise SetupError(
                    f"{name} has format {versions[0]} and features of version {versions[1]}, and "
                    "this release has "
                    f"{FORMAT_VERSION} and {FEATURE_VERSION}. "
                    "Use the release that made it, or run `das fit` again."
                )
            model = cls(**arrays)
            whole = model.projection.shape == (len(model._lines.nonzero()[0]), len(model.offset))
            if whole and np.isfinite(model.projection).all() and np.isfinite(model.offset).all():
                return model
        except (safetensors.SafetensorError, LookupError, TypeError):
            pass
        raise SetupError(f"{name} is damaged, or is no style model. Make one with `das fit`.")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        try:
            return cls.from_bytes(path.read_bytes(), str(path))
        except OSError as error:
            raise SetupError(
                f"{path}: {error.strerror}. Make a style model with `das fit`."
            ) from None
