"""Parquet."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from das._readers.files import is_gzipped, open_bytes, temporary_copy
from das._readers.json_files import to_table
from das._readers.options import ReadOptions
from das._readers.table import Table
from das.errors import InvalidInput

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 16


def read_parquet(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[Table]:
    # Parquet is read out of order, and gzip would unpack from the start for each step back.
    with (
        open_bytes(path) as data,
        temporary_copy(data) if is_gzipped(path) else nullcontext(data) as file,
    ):
        yield to_table(path, "row", lambda: enumerate(_records(path, file), start=1))


def _records(path: Path, file: IO[bytes]) -> Iterator[object]:
    # Imported late: it is slow to load, and only this format needs it.
    import pyarrow
    import pyarrow.parquet

    try:
        # Without these settings a row group is loaded whole, and it may be the whole file.
        parquet = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError):
        raise InvalidInput(f"{path}: not a Parquet file, or one that is damaged.") from None
