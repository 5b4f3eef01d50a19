"""Loads what an option names: an encoder, or a function of the user's own.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from das_embedder.encoder import Encoder


def load_encoder(name: str, purpose: str) -> "Encoder":
    """`purpose` is what the error says needs the `models` extra."""
    from das_serving.extras import require_extra
    from das_serving.models import model_name

    require_extra("models", purpose)
    from das_embedder.encoder import Encoder

    return Encoder(model_name(name))


def allow_modules_from_working_folder() -> None:
    """As `python -m` does, but last, so that a file there cannot stand in for a library."""
    sys.path.append(str(Path.cwd()))
