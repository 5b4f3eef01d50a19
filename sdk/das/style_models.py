"""Style models as files. A file holds numbers alone, and loading it runs no code."""

import os
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors
import safetensors.numpy

from das.errors import SetupError
from das_linking.features.views import FEATURE_VERSION, STYLE_FEATURES
from das_linking.features.weights import Arrays
from das_linking.learning.network import Network
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.reranking import LEARNED_INPUTS
from das_linking.sparse import Row

Part = TypeVar("Part", Network, Row)

FILE_NAME = "style-model.safetensors"
#: Format 2 adds optional parts to format 1, which opens as it is.
FORMAT_VERSION = 2


def load_style_model(folder: str | os.PathLike[str]) -> StyleModel:
    """Load the model that `das fit` saved in a folder."""
    path = Path(folder, FILE_NAME)
    try:
        return model_from_bytes(path.read_bytes(), str(path))
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Make a style model with `das fit`.") from None


def model_to_bytes(model: StyleModel) -> bytes:
    arrays: Arrays = {
        "vocabulary": model.vocabulary,
        "projection": model.projection,
        "offset": model.offset,
        "fitted_on": model.fitted_on,
        "versions": np.array([FORMAT_VERSION, FEATURE_VERSION]),
    }
    if model.weight is not None:
        arrays["weight"] = np.array([model.weight])
    parts = {
        "embedding": model.embedding,
        "faithfulness": model.faithfulness,
        "reranker": model.reranker,
    }
    for name, part in parts.items():
        if part:
            arrays |= {f"{name}.{field}": array for field, array in part._asdict().items()}
    return safetensors.numpy.save({name: np.ascontiguousarray(a) for name, a in arrays.items()})


def model_from_bytes(data: bytes, name: str) -> StyleModel:
    """`name` says in an error where the bytes came from."""
    damaged = SetupError(f"{name} is damaged, or is no style model. Make one with `das fit`.")
    try:
        arrays = safetensors.numpy.load(data)
        format_version, feature_version = arrays["versions"].tolist()
        if format_version > FORMAT_VERSION or feature_version != FEATURE_VERSION:
            raise SetupError(
                f"{name} has format {format_version} and features of version {feature_version}, "
                f"and this release has {FORMAT_VERSION} and {FEATURE_VERSION}. "
                "Use the release that made it, or run `das fit` again."
            )
        model = StyleModel(
            arrays["vocabulary"],
            arrays["projection"],
            arrays["offset"],
            arrays["fitted_on"],
            embedding=_read_part(arrays, "embedding", Network),
            weight=arrays["weight"].item() if "weight" in arrays else None,
            faithfulness=_read_part(arrays, "faithfulness", Row),
            reranker=_read_part(arrays, "reranker", Network),
        )
        if not _is_whole(model):
            raise damaged
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError):
        raise damaged from None
    return model


def _read_part(arrays: Arrays, name: str, kind: type[Part]) -> Part | None:
    if not any(key.startswith(f"{name}.") for key in arrays):
        return None
    return kind(*(arrays[f"{name}.{field}"] for field in kind._fields))


def _is_whole(model: StyleModel) -> bool:
    directions = len(model.offset)
    return bool(
        _are_features(model.vocabulary)
        and model.projection.shape == (len(np.unique(model.vocabulary)), directions)
        and model.projection.size
        and np.isfinite(model.projection).all()
        and np.isfinite(model.offset).all()
        and np.isfinite(model.view_weight)
        and (model.embedding is None or model.embedding.is_whole(directions))
        and (model.reranker is None or model.reranker.is_whole(LEARNED_INPUTS))
        and (model.faithfulness is None or _are_factors(model.faithfulness))
    )


def _are_features(indices: np.ndarray) -> bool:
    return bool(indices.dtype == np.uint32 and (indices < STYLE_FEATURES).all())


def _are_factors(row: Row) -> bool:
    positive = np.isfinite(row.values) & (row.values > 0)
    return (
        _are_features(row.indices)
        and row.indices.shape == row.values.shape
        and positive.all().item()
    )
