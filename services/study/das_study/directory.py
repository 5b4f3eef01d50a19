"""Finds a document by the fields that the operator chose, however their case and spacing are typed."""

import threading
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

from das import Client
from das.errors import SetupError


class Directory:
    """An index from the values of the chosen fields to the ids of a corpus's documents."""

    def __init__(self, client: Client, corpus: str, fields: Sequence[str]) -> None:
        self._client = client
        self._corpus = corpus
        self._fields = fields
        self._lock = threading.Lock()
        self._generation = ""
        self._ids: dict[tuple[str, ...], list[str]] = {}

    def refresh(self) -> None:
        with self._lock:
            corpus = self._client.corpus(self._corpus)
            for field in self._fields:
                if field not in corpus.contents.metadata_fields:
                    raise SetupError(
                        f"The corpus {corpus.name} has no field {field!r}. "
                        f"Index it with --keep-field {field}."
                    )
            if corpus.generation != self._generation:
                ids = defaultdict(list)
                for document in self._client.documents(self._corpus):
                    ids[self._key(document.metadata)].append(document.id)
                self._ids = dict(ids)
                self._generation = corpus.generation

    def find(self, values: Mapping[str, str]) -> Sequence[str]:
        self.refresh()
        return self._ids.get(self._key(values), ())

    def _key(self, values: Mapping[str, str]) -> tuple[str, ...]:
        typed = (unicodedata.normalize("NFKC", values.get(field, "")) for field in self._fields)
        return tuple(" ".join(value.casefold().split()) for value in typed)
