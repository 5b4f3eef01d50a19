"""The seam for a trained name tagger."""

from collections.abc import Sequence
from typing import Protocol

from das_linking import Span


class NameModel(Protocol):
    """A tagger of people's names, which is asked only where the rules are in doubt."""

    name: str

    def find_names(self, passages: Sequence[str]) -> list[list[Span]]:
        """Give the spans of people's names in each short passage."""
