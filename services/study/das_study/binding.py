"""Checks the texts that a code is about to be bound to. Once hashed, a wrong id cannot be seen."""

from collections.abc import Sequence

from das import Client
from das.errors import NotFound


def unknown_ids(client: Client, corpus: str, ids: Sequence[str]) -> list[str]:
    """The ids that the corpus lacks. Without a corpus's name, those that every corpus lacks."""
    names = [corpus] if corpus else [found.name for found in client.corpora()]
    if not names:
        raise NotFound("No corpus has been indexed yet.")
    known = {document.id for name in names for document in client.documents(name, ids=ids)}
    return [name for name in dict.fromkeys(ids) if name not in known]
