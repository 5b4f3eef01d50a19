"""Checks a zipped document or workbook against the limits, before a library unpacks it."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

from das._readers.files import expands_too_far, over_expansion, over_limit
from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES

_BLOCK_BYTES = 1 << 20
# A document is parsed into a tree, which takes a few hundred bytes for each of these.
_MAX_TAGS_AND_ATTRIBUTES = 2_000_000
_BODIES = ("word/document.xml", "content.xml")


def check_document(data: bytes, where: str) -> list[str]:
    """Return the names of its parts."""
    with open_archive(data, where) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_RECORD_BYTES:
            raise over_limit(where, MAX_RECORD_BYTES, "a document's markup")
        nodes = 0
        text_bytes = 0
        for part in parts:
            for block in blocks_of(archive, part):
                nodes += block.count(b"<") - block.count(b"</") + block.count(b'="')
                if part.filename in _BODIES:
                    text_bytes += len(re.sub(rb"<[^<>]*>", b"", block))
                _check_size(nodes, text_bytes, where)
        return archive.namelist()


@contextmanager
def open_archive(data: bytes, where: str) -> Iterator[zipfile.ZipFile]:
    faults = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            sizes = [(part.file_size, part.compress_size) for part in parts]
            sizes.append((sum(part.file_size for part in parts), len(data)))
            if any(expands_too_far(unpacked, packed) for unpacked, packed in sizes):
                raise over_expansion(where, "Save its texts as .txt or .csv.")
            yield archive
    except faults:
        raise InvalidInput(f"{where}: the file is damaged or has a password.") from None


def blocks_of(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reading a part to its end also shows that the archive gave its true size."""
    with archive.open(part) as file:
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


def related_parts(archive: zipfile.ZipFile, part: str, kind: str) -> dict[str, str]:
    """Find the parts of one kind that a part of an Office file points to, by their ids.

    The file itself is the part "".
    """
    folder, name = posixpath.split(part)
    names = {name.lower(): name for name in archive.namelist()}
    links = names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    paths = {
        link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
        for link in (ElementTree.fromstring(archive.read(links)) if links else ())
        if link.get("Type", "").endswith(kind)
    }
    found = {key: names.get(path.lstrip("/").lower(), "") for key, path in paths.items()}
    return {key: name for key, name in found.items() if name}


def _check_size(nodes: int, text_bytes: int, where: str) -> None:
    # Escapes and deleted words count here too, so only a text far past the limit is refused.
    if text_bytes > 2 * MAX_DOCUMENT_BYTES:
        raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
    if nodes > _MAX_TAGS_AND_ATTRIBUTES:
        raise InvalidInput(
            f"{where}: over the limit of {_MAX_TAGS_AND_ATTRIBUTES:,} tags and attributes for a "
            "document. Split it."
        )
