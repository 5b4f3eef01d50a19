"""Texts known by their content."""

import hashlib


def digest(text: str) -> str:
    """A text's identity, wherever neither its id nor its place in the input may count."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]
