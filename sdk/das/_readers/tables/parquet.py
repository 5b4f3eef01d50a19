"""Reads Parquet. Only the columns that are used are decoded, so no other can fail the read."""

import io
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
from das._readers.ledger import too_many_rows
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table
from das._readers.tables.nesting import find_layout, flatten
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS, MAX_DOCUMENT_BYTES

_BATCH_ROWS = 256
_SAMPLE_ROWS = 32
_COUNTED_ROWS = 1 << 16
_BUFFER_BYTES = 1 << 16
_BATCH_BYTES = 4 * MAX_DOCUMENT_BYTES
_VALUE_BYTES = 32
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
        self._data = file
        self._size = file.seek(0, io.SEEK_END)
        with _naming_faults(f"{path}: not a Parquet file, or one that is damaged."):
            # Without these settings a row group is loaded whole, and it may be the whole file.
            self._file = pyarrow.parquet.ParquetFile(
                file, buffer_size=_BUFFER_BYTES, pre_buffer=False
            )
            self._leaves = list(self._file.schema)
            self._layout = find_layout([_example_record(self._file.schema_arrow)])
        if self._file.metadata.num_rows > MAX_CORPUS_DOCUMENTS:
            raise too_many_rows(str(path))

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
        unpacked = 0
        with _naming_faults(message):
            groups = range(self._file.metadata.num_row_groups)
            least = sum(
                self._chunk(g, n).num_values * self._width(n) for g in groups for n in leaves
            )
            self._check(least, self._size)
            for group in groups:
                longest = 1 + sum(self._longest_value(group, number) for number in leaves)
                rows = max(1, min(batch_rows, _BATCH_BYTES // longest))
                for batch in self._file.iter_batches(rows, [group], names, use_threads=False):
                    unpacked += batch.nbytes
                    self._check(unpacked, self._size)
                    yield from batch.to_pylist()

    def _longest_value(self, group: int, leaf: int) -> int:
        """Bound the size of a value in one column of a row group, and refuse a column that swells.

        A value that repeats is stored once, but takes memory for each row and each item of a list.
        """
        chunk = self._chunk(group, leaf)
        self._check(chunk.total_uncompressed_size, chunk.total_compressed_size)
        if chunk.physical_type != "BYTE_ARRAY":
            return self._width(leaf)
        if "DELTA_BYTE_ARRAY" in chunk.encodings:
            # Each value may repeat the one before it, and only reading them tells.
            return int(chunk.total_uncompressed_size)
        mean = int(chunk.total_uncompressed_size // max(1, chunk.num_values))
        if not chunk.has_dictionary_page:
            return mean
        # The first row brings the whole dictionary.
        longest = next((most for most, _ in self._shared_sizes(group, leaf, 1)), 0)
        # Rows are counted as they are read, but a single row may hold a list of any length.
        is_list = self._leaves[leaf].max_repetition_level > 0
        if is_list and expands_too_far(longest * chunk.num_values, self._size):
            sizes = self._shared_sizes(group, leaf, _COUNTED_ROWS)
            self._check(sum(total for _, total in sizes), self._size)
        return max(mean, longest)

    def _shared_sizes(self, group: int, leaf: int, rows: int) -> Iterator[tuple[int, int]]:
        """Yield each batch's longest value and the sum of its values, without copying a shared one."""
        import pyarrow.parquet
        from pyarrow import compute

        names = [self._leaves[leaf].path]
        file = pyarrow.parquet.ParquetFile(
            self._data,
            metadata=self._file.metadata,
            read_dictionary=names,
            buffer_size=_BUFFER_BYTES,
            pre_buffer=False,
        )
        for batch in file.iter_batches(rows, [group], names, use_threads=False):
            values = _innermost(batch.column(0))
            if isinstance(values, pyarrow.DictionaryArray):
                lengths = compute.binary_length(values.dictionary)
                total = compute.sum(lengths.take(values.indices))
                yield compute.max(lengths).as_py() or 0, total.as_py() or 0

    def _chunk(self, group: int, leaf: int) -> Any:
        return self._file.metadata.row_group(group).column(leaf)

    def _width(self, leaf: int) -> int:
        """Estimate the memory that a column takes for each value, beside the bytes of a string."""
        return _VALUE_BYTES + max(0, int(self._leaves[leaf].length))

    def _check(self, unpacked: int, packed: int) -> None:
        if expands_too_far(unpacked, packed):
            raise over_expansion(str(self._path), "If it is a corpus, save it as JSON Lines.")


def _innermost(array: Any) -> Any:
    """Return the values inside the lists and objects of a column that has one leaf."""
    while array.type.num_fields:
        array = array.values if hasattr(array, "values") else array.field(0)
    return array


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
