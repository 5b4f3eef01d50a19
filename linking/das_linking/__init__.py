"""The method."""

from das_linking.chance import chance_in_top

__all__ = ["chance_in_top"]
