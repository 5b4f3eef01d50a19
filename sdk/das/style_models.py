"""Style models as files. A file holds numbers alone, and loading it runs no code."""

import os
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from das.errors import SetupError
from das_linking.style_model import StyleModel
from das_linking.views import FEATURE_VERSION, STYLE_FEATURES

FILE_NAME = "style-model.safetensors"
FORMAT_VERSION = 1


def load_style_model(folder: str | os.PathLike[str]) -> StyleModel:
    """Load the model that `das fit` saved in a folder."""
    path = Path(folder, FILE_NAME)
    try:
        return model_from_bytes(path.read_bytes(), str(path))
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}. Make a style model with `das fit`.") from None


def model_to_bytes(model: StyleModel) -> bytes:
    return safetensors.numpy.save(
        {
            "vocabulary": np.ascontiguousarray(model.vocabulary),
            "projection": np.ascontiguousarray(model.projection),
            "offset": np.ascontiguousarray(model.offset),
            "fitted_on": np.ascontiguousarray(model.fitted_on),
            "versions": np.array([FORMAT_VERSION, FEATURE_VERSION]),
        }
    )


def model_from_bytes(data: bytes, name: str) -> StyleModel:
    """`name` says in an error where the bytes came from."""
    damaged = SetupError(f"{name} is damaged, or is no style model. Make one with `das fit`.")
    try:
        arrays = safetensors.numpy.load(data)
        format_version, feature_version = arrays["versions"].tolist()
        if (format_version, feature_version) != (FORMAT_VERSION, FEATURE_VERSION):
            raise SetupError(
                f"{name} has format {format_version} and features of version {feature_version}, "
                f"and this release has {FORMAT_VERSION} and {FEATURE_VERSION}. "
                "Use the release that made it, or run `das fit` again."
            )
        model = StyleModel(
            arrays["vocabulary"], arrays["projection"], arrays["offset"], arrays["fitted_on"]
        )
        if not _is_whole(model):
            raise damaged
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError):
        raise damaged from None
    return model


def _is_whole(model: StyleModel) -> bool:
    return bool(
        model.vocabulary.dtype == np.uint32
        and model.vocabulary.max() < STYLE_FEATURES
        and model.projection.shape == (len(np.unique(model.vocabulary)), model.dimensions)
        and np.isfinite(model.projection).all()
        and np.isfinite(model.offset).all()
    )
