"""A generation's description, as manifests and the catalog store it in JSON."""

from collections.abc import Mapping
from typing import Any

from das import GenerationInfo, Recipe


def read_contents(stored: Mapping[str, Any]) -> GenerationInfo:
    nested: dict[str, Any] = {
        "recipe": Recipe(**stored["recipe"]),
        "metadata_fields": tuple(stored["metadata_fields"]),
    }
    return GenerationInfo(**{**stored, **nested})
