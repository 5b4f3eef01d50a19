"""The records that the parts of an .xlsb file consist of."""

from collections.abc import Iterator

# The records' numbers, with the names that the format gives them.
ROW = 0  # BrtRowHdr
FILLED_CELLS = range(2, 12)  # BrtCellRk to BrtFmlaError
SHARED_CELL = 7  # BrtCellIsst
SHARED_STRING = 19  # BrtSSTItem
COLUMNS = 60  # BrtColInfo
SHEET = 156  # BrtBundleSh
MERGE = 176  # BrtMergeCell


def records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """Split a part. A record has its number and its size, and then its bytes."""
    position = 0
    while position < len(part):
        kind, position = _short_number(part, position)
        size, position = _short_number(part, position)
        yield kind, part[position : position + size]
        position += size


def _short_number(part: bytes, position: int) -> tuple[int, int]:
    """Read a number of seven bits a byte, in which the eighth says that more follow."""
    number = 0
    for count in range(4):
        number |= (part[position + count] & 0x7F) << (7 * count)
        if part[position + count] < 0x80:
            break
    return number, position + count + 1
