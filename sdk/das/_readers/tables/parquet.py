"""Reads Parquet. Only the columns that are used are decoded, so no other can fail the read."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from das._readers.files import (
    expands_too_far,
    is_gzipped,
    open_bytes,
    over_expansion,
    temporary_copy,
)
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table
from das._readers.tables.nesting import find_layout, flatten
from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES

_BATCH_ROWS = 256
_SAMPLE_ROWS = 32
_BUFFER_BYTES = 1 << 16
# The levels that Parquet's writers put between a list and its items.
_LIST_LEVELS = re.compile(r"\.(?:list\.(?:element|item)|bag\.array_element|array)(?=\.|$)")


def read_parquet(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    # Parquet is read out of order, and gzip would unpack from the start for each step back.
    with (
        open_bytes(path) as data,
        temporary_copy(data) if is_gzipped(path) else nullcontext(data) as file,
    ):
        yield _Parquet(path, file).table()


class _Parquet:
    def __init__(self, path: Path, file: IO[bytes]) -> None:
        # Imported late: it is slow to load, and only this format needs it.
        import pyarrow.parquet

        self._path = path
        with _naming_faults(f"{path}: not a Parquet file, or one that is damaged."):
            # Without these settings a row group is loaded whole, and it may be the whole file.
            self._file = pyarrow.parquet.ParquetFile(
                file, buffer_size=_BUFFER_BYTES, pre_buffer=False
            )
            self._leaves = list(self._file.schema)
            self._layout = find_layout([_example_record(self._file.schema_arrow)])

    def table(self) -> Table:
        layout = self._layout
        sample = self._sample()
        return Table(str(self._path), layout.columns, sample, lists=layout.lists, select=self._rows)

    def _sample(self) -> list[Row]:
        """Return the first rows of the columns of strings, less any that cannot be decoded."""
        count = min(_SAMPLE_ROWS, self._file.metadata.num_rows)
        cells: list[dict[str, object]] = [{} for _ in range(count)]
        strings: dict[str, list[int]] = {}
        for number, leaf in enumerate(self._leaves):
            if leaf.logical_type.type == "STRING":
                strings.setdefault(leaf.path.partition(".")[0], []).append(number)
        for leaves in strings.values():
            with suppress(InvalidInput):
                for own, record in zip(cells, self._records(leaves, count), strict=False):
                    own.update(flatten(record))
                    if len(str(record)) > MAX_DOCUMENT_BYTES // 4:
                        break
        return [Row(f"{self._path}, row", number, own) for number, own in enumerate(cells, start=1)]

    def _rows(self, columns: Collection[str]) -> Iterator[Row]:
        starts = tuple(f"{column}." for column in columns)
        leaves = [
            number
            for number, leaf in enumerate(self._leaves)
            if f"{_LIST_LEVELS.sub('', leaf.path)}.".startswith(starts)
        ]
        for number, record in enumerate(self._records(leaves, _BATCH_ROWS), start=1):
            yield Row(f"{self._path}, row", number, flatten(record))

    def _records(self, leaves: list[int], batch_rows: int) -> Iterator[dict[str, Any]]:
        names = [self._leaves[number].path for number in leaves]
        message = (
            f"{self._path}: a damaged file, or a value that cannot be read in {', '.join(names)}."
        )
        with _naming_faults(message):
            if self._may_repeat_long_values(leaves):
                batch_rows = 1
            for batch in self._file.iter_batches(batch_rows, columns=names, use_threads=False):
                yield from batch.to_pylist()

    def _may_repeat_long_values(self, leaves: list[int]) -> bool:
        """Say whether a batch could be huge: a shared value is stored once, but read for each row."""
        metadata = self._file.metadata
        is_dense = False
        for group in range(metadata.num_row_groups):
            for number in leaves:
                chunk = metadata.row_group(group).column(number)
                unpacked = chunk.total_uncompressed_size
                if expands_too_far(unpacked, chunk.total_compressed_size):
                    raise over_expansion(
                        str(self._path), "If it is a corpus, save it as JSON Lines."
                    )
                is_dense |= unpacked > max(
                    MAX_DOCUMENT_BYTES // 4, 15 * chunk.total_compressed_size
                )
        return is_dense


def _example_record(fields: Any) -> dict[str, Any]:
    """Return a record of a schema's shape, so that its columns are named as those of JSON are."""
    return {field.name: _example(field.type) for field in fields}


def _example(kind: Any) -> object:
    from pyarrow import types

    if types.is_struct(kind):
        return _example_record(kind)
    if types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return [_example(kind.value_type)]
    return ""


@contextmanager
def _naming_faults(message: str) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError):
        raise InvalidInput(message) from None
