"""Holds a build's entries on disk, so that memory does not grow with the corpus's text."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from das.v1 import retriever_pb2 as pb
from das_serving import wire
from das_serving.messages import Entries


@dataclass(frozen=True, slots=True)
class Place:
    """Where in a spool one entry lies."""

    offset: int
    size: int


class Spool:
    """A file of entries. It has no name, so a killed process leaves no text behind."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(buffering=1 << 20, dir=folder)  # noqa: SIM115
        self.size_bytes = 0

    def close(self) -> None:
        self._file.close()

    def write(self, entries: Entries) -> list[Place]:
        places = []
        for entry in wire.encode_entries(entries):
            size = self._file.write(entry.SerializeToString())
            places.append(Place(self.size_bytes, size))
            self.size_bytes += size
        self._file.flush()
        return places

    def read(self, places: Iterable[Place]) -> Entries:
        stored = (os.pread(self._file.fileno(), place.size, place.offset) for place in places)
        return wire.decode_entries([pb.Entry.FromString(data) for data in stored])
