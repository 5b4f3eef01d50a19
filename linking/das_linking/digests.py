"""Texts known by their content."""

import hashlib


def digest(text: str) -> str:
    """Hash a text, to identify it where neither its id nor its place in the input may count."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]
