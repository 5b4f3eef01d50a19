"""Holds a build's entries on disk, so that memory does not grow with the corpus's text."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from das.transport.conversion import decode, encode
from das.v1 import retriever_pb2 as pb
from das_serving.messages import Embedding, Entry


@dataclass(frozen=True, slots=True)
class Place:
    offset: int
    size: int


class Spool:
    """The file has no name, so a killed process leaves no text behind."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(buffering=1 << 20, dir=folder)  # noqa: SIM115
        self._size = 0

    def close(self) -> None:
        self._file.close()

    def write(self, entry: Entry) -> Place:
        size = self._file.write(encode(entry, pb.Entry).SerializeToString())
        self._size += size
        return Place(self._size - size, size)

    def entry(self, place: Place) -> Entry:
        return decode(self._read(place), Entry)

    def embedding(self, place: Place) -> Embedding:
        stored = self._read(place).embedding
        return Embedding(stored.features, stored.counts, stored.dense)

    def _read(self, place: Place) -> pb.Entry:
        self._file.flush()
        return pb.Entry.FromString(os.pread(self._file.fileno(), place.size, place.offset))
