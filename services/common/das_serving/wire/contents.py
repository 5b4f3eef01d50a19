"""Converts a generation's description to and from the JSON in manifests and the catalog."""

from collections.abc import Mapping
from typing import Any

from das import GenerationInfo, Recipe


def read_contents(stored: Mapping[str, Any]) -> GenerationInfo:
    nested: dict[str, Any] = {
        "recipe": Recipe(**stored["recipe"]),
        "metadata_fields": tuple(stored["metadata_fields"]),
    }
    return GenerationInfo(**{**stored, **nested})
