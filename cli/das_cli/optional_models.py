"""Loads the models that improve a protection where the `models` extra is installed.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from das.errors import SetupError
from das_cli.loading import load_encoder
from das_cli.terminal import note

if TYPE_CHECKING:
    from das_embedder.encoder import Encoder
    from das_embedder.names import NameTagger

Model = TypeVar("Model")

_MEANING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def load_meaning_model(name: str) -> "Encoder | None":
    def load() -> "Encoder":
        return load_encoder(name or _MEANING_MODEL, "--meaning-model")

    return _load(name, load, "Meaning is not measured.")


def load_name_model(name: str) -> "NameTagger | None":
    def load() -> "NameTagger":
        from das_serving.extras import require_extra
        from das_serving.models import model_name

        require_extra("models", "--name-model")
        from das_embedder.names import DEFAULT_MODEL, NameTagger

        return NameTagger(model_name(name or DEFAULT_MODEL))

    return _load(name, load, "Names are found by rules alone.")


def _load(name: str, load: Callable[[], Model], without: str) -> Model | None:
    """Load a model. One that was named must load, and the work goes on without a default one."""
    if name == "none":
        return None
    try:
        return load()
    except SetupError as error:
        if name:
            raise
        note(f"{without} {error}")
        return None
