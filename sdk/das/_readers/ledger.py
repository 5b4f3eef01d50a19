"""Remembers which documents were read, without their texts."""

import hashlib
import struct

from das._readers.table import Row, locate
from das._types import Document
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS

_DIGEST_BYTES = 8
# The digests of the text and of the metadata, the index of the row's place, and the row's number.
# Packed, they take a quarter of the memory that they would as separate objects.
_ENTRY = struct.Struct(f"={_DIGEST_BYTES}s{_DIGEST_BYTES}sIQ")


class Ledger:
    """For each id, digests of its document and the row that it first came from."""

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}
        self._places: list[str] = []

    def __len__(self) -> int:
        return len(self._entries)

    def clashes(self, document: Document) -> bool:
        """Say whether its id belongs to a different document."""
        entry = self._entries.get(document.id)
        return entry is not None and _ENTRY.unpack(entry)[:2] != _digests(document)

    def add(self, document: Document, row: Row) -> bool:
        """Say whether the document is new. A different one under the same id is an error."""
        if document.id in self._entries:
            if self.clashes(document):
                raise self._clash(document, row)
            return False
        if len(self._entries) >= MAX_CORPUS_DOCUMENTS:
            raise too_many_rows(row.where)
        if not self._places or self._places[-1] != row.place:
            self._places.append(row.place)
        place = len(self._places) - 1
        self._entries[document.id] = _ENTRY.pack(*_digests(document), place, row.number)
        return True

    def _clash(self, document: Document, row: Row) -> InvalidInput:
        text_digest, _, place, number = _ENTRY.unpack(self._entries[document.id])
        what = "texts" if text_digest != _digest(document.text) else "sets of metadata"
        earlier = locate(self._places[place], number)
        return InvalidInput(
            f"The id {document.id!r} has two {what}: {earlier} and {row.where}. "
            "Make ids unique, or name another column with --id-field. If the id is the author's, "
            "name its column with --author-field."
        )


def too_many_rows(where: str) -> InvalidInput:
    return InvalidInput(f"{where}: a corpus holds at most {MAX_CORPUS_DOCUMENTS:,} documents.")


def _digests(document: Document) -> tuple[bytes, bytes]:
    return _digest(document.text), _digest(repr(sorted(document.metadata.items())))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:_DIGEST_BYTES]
