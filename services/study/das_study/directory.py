"""Finds a document by the fields that the operator chose, however they are typed."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from das import Client
from das.errors import SetupError
from das_study.spelling import as_typed, letters

_Key = tuple[str, ...]


class Directory:
    """An index from the values of the chosen fields to the ids of a corpus's documents."""

    def __init__(self, client: Client, corpus: str, fields: Sequence[str]) -> None:
        self._client = client
        self._corpus = corpus
        self._fields = fields
        self._lock = threading.Lock()
        self._generation = ""
        # By the values' letters: each document's id, and its values as they would be typed.
        self._entries: dict[_Key, dict[str, _Key]] = {}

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
                entries: dict[_Key, dict[str, _Key]] = defaultdict(dict)
                for document in self._client.documents(self._corpus):
                    key = self._key(document.metadata, letters)
                    entries[key][document.id] = self._key(document.metadata, as_typed)
                self._entries = dict(entries)
                self._generation = corpus.generation

    def find(self, values: Mapping[str, str], allowed: Callable[[str], bool]) -> list[str]:
        """The allowed documents with those values. Punctuation counts only if some have it too."""
        self.refresh()
        entries = self._entries.get(self._key(values, letters), {})
        similar = list(filter(allowed, entries))
        typed = self._key(values, as_typed)
        return [name for name in similar if entries[name] == typed] or similar

    def with_words(self, ids: Sequence[str], words: str) -> list[str]:
        """Those of the documents that hold the words. Of identical texts, only the first."""
        wanted = letters(words)
        ids_by_text: dict[str, str] = {}
        for document in self._client.documents(self._corpus, ids=ids):
            if wanted in letters(document.text):
                ids_by_text.setdefault(document.text, document.id)
        return list(ids_by_text.values())

    def _key(self, values: Mapping[str, str], spelling: Callable[[str], str]) -> _Key:
        return tuple(spelling(values.get(field, "")) for field in self._fields)
