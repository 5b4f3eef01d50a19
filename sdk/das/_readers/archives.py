"""Checks a zipped document or workbook against the limits, before a library unpacks it."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from das._readers.files import expands_too_far, over_expansion, over_limit
from das.errors import InvalidInput
from das.limits import MAX_RECORD_BYTES

ZIP_SIGNATURE = b"PK\x03\x04"

_BLOCK_BYTES = 1 << 20
# A document is parsed into a tree, which takes a few hundred bytes for each of these.
_MAX_TAGS_AND_ATTRIBUTES = 2_500_000
# The library lays a sheet out as a full grid, empty cells too.
_MAX_SPARSE_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]{0,200}>')


def check_document(data: bytes, where: str) -> list[str]:
    """Return the names of its parts."""
    with _opened(data, where) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_RECORD_BYTES:
            raise over_limit(where, MAX_RECORD_BYTES, "a document's markup")
        nodes = sum(
            block.count(b"<") - block.count(b"</") + block.count(b'="')
            for part in parts
            for block in _blocks(archive, part)
        )
        if nodes > _MAX_TAGS_AND_ATTRIBUTES:
            raise InvalidInput(
                f"{where}: over the limit of {_MAX_TAGS_AND_ATTRIBUTES:,} tags and attributes for a "
                "document. Split it."
            )
        return archive.namelist()


def check_workbook(data: bytes, where: str) -> None:
    # The old .xls is no zip file.
    if data.startswith(ZIP_SIGNATURE):
        with _opened(data, where) as archive:
            for part in archive.infolist():
                _check_sheet(_blocks(archive, part), where)


def _check_sheet(blocks: Iterator[bytes], where: str) -> None:
    filled = 0
    last_row = 0
    letters = {b"A"}
    for block in blocks:
        if cells := _FILLED_CELL.findall(block):
            filled += len(cells)
            last_row = max(last_row, int(cells[-1][1]))
            letters.update(column for column, _ in cells)
    last_column = max(letters, key=lambda column: (len(column), column))
    width = 0
    for letter in last_column:
        width = 26 * width + letter - ord("A") + 1
    if width * last_row > max(_MAX_SPARSE_CELLS, 20 * filled):
        raise InvalidInput(
            f"{where}: a sheet reaches to {last_column.decode()}{last_row} and is nearly empty, over "
            f"the limit of {_MAX_SPARSE_CELLS:,} cells for such a sheet. Clear the stray cells, or "
            "save it as CSV."
        )


def _blocks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reading a part to its end also shows that the archive gave its true size."""
    with archive.open(part) as file:
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")


@contextmanager
def _opened(data: bytes, where: str) -> Iterator[zipfile.ZipFile]:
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
