"""Parquet."""

from collections import Counter
from pathlib import Path

from das._readers.json_files import to_table
from das._readers.options import ReadOptions
from das._readers.table import Table
from das._readers.text import read_bytes
from das.errors import InvalidInput


def read_parquet(path: Path, options: ReadOptions, skipped: Counter[str]) -> Table:
    # Imported late: it is slow to load, and only this format needs it.
    import pyarrow
    import pyarrow.parquet

    try:
        records = (
            pyarrow.parquet.ParquetFile(pyarrow.BufferReader(read_bytes(path))).read().to_pylist()
        )
    except (pyarrow.ArrowException, OSError, ValueError):
        raise InvalidInput(f"{path}: not a Parquet file, or one that is damaged.") from None
    return to_table(path, "row", enumerate(records, start=1))
