"""Gives the columns of any table in memory as plain Python values, one column at a time."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from das._readers.ledger import too_many_rows
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS

_KINDS = "Give a pandas, Polars or Arrow table, a list of dicts, a path or a das.Dataset."


class FrameColumns(Protocol):
    """A table's columns by name. Only those that are asked for are converted."""

    library: str
    names: Sequence[str]
    rows: int
    #: The library's own type of each column, where it has types.
    types: Mapping[str, Any]

    def values(self, name: str, most: int) -> list[object]:
        """Return a column's first values. Every kind of missing value is None."""

    def may_hold_text(self, name: str) -> bool: ...

    def may_hold_objects(self, name: str) -> bool: ...


def frame_columns(frame: object) -> FrameColumns:
    # Imported late, so that a command that reads files does not wait for it.
    import narwhals
    from narwhals import dependencies

    if dependencies.is_pandas_dataframe(frame):
        frame = _with_plain_axes(frame)
    elif dependencies.is_pyarrow_table(frame):
        _check_names(frame.column_names)
    wrapped = narwhals.from_native(frame, pass_through=True, allow_series=True)
    columns: FrameColumns
    if isinstance(wrapped, narwhals.LazyFrame):
        columns = _Frame(wrapped.collect(), is_lazy=True)
    elif isinstance(wrapped, narwhals.DataFrame):
        columns = _Frame(wrapped, is_lazy=False)
    elif isinstance(wrapped, narwhals.Series | Mapping | str | bytes):
        raise _no_table(frame)
    elif hasattr(frame, "__arrow_c_stream__"):
        import pyarrow

        return frame_columns(pyarrow.table(frame))
    elif isinstance(frame, Iterable):
        columns = _Dicts(frame)
    else:
        raise _no_table(frame)
    if columns.rows > MAX_CORPUS_DOCUMENTS:
        raise too_many_rows("The table")
    return columns


def column_name(name: object) -> str:
    """Name a column as its file would. The levels of a tuple are joined like nested fields."""
    parts = name if isinstance(name, tuple) else (name,)
    return ".".join(filter(None, map(str, parts)))


class _Frame:
    """A frame of any library that narwhals knows."""

    def __init__(self, frame: Any, *, is_lazy: bool) -> None:
        self._frame = frame
        self._schema = frame.schema
        self.names: Sequence[str] = frame.columns
        self.rows: int = len(frame)
        native = frame.to_native()
        types: Iterable[Any] = ()
        self.library = "arrow"
        if frame.implementation.is_pandas():
            self.library, types = "pandas", native.dtypes
        elif frame.implementation.is_polars():
            self.library, types = "lazy polars" if is_lazy else "polars", native.dtypes
        elif frame.implementation.is_pyarrow():
            types = native.schema.types
        self.types: Mapping[str, Any] = dict(zip(self.names, types, strict=False))

    def values(self, name: str, most: int) -> list[object]:
        try:
            return list(map(_plain, self._frame.get_column(name).head(most).to_list()))
        except (ValueError, OverflowError):
            raise InvalidInput(f"The table: a value that cannot be read in {name}.") from None

    def may_hold_text(self, name: str) -> bool:
        kind = self._schema[name]
        return not (kind.is_numeric() or kind.is_temporal() or kind.is_boolean())

    def may_hold_objects(self, name: str) -> bool:
        return self.may_hold_text(name) and _has_object(
            self._frame.get_column(name).drop_nulls().head(100).to_list()
        )


class _Dicts:
    """Records. One that lacks a key has an empty cell there."""

    def __init__(self, records: Iterable[object]) -> None:
        self._records: list[dict[str, object]] = []
        for number, record in enumerate(records, start=1):
            if not isinstance(record, Mapping):
                raise InvalidInput(
                    f"The table, row {number}: expected a dict, such as "
                    f"{{'text': '...', 'author': 'a'}}, not {type(record).__name__}. {_KINDS}"
                )
            if number > MAX_CORPUS_DOCUMENTS:
                raise too_many_rows("The table")
            names = list(map(column_name, record))
            self._records.append(dict(zip(names, record.values(), strict=True)))
            if len(self._records[-1]) < len(names):
                _check_names(names)
        self.library = "dicts"
        self.names: Sequence[str] = list({name: None for one in self._records for name in one})
        self.rows = len(self._records)
        self.types: Mapping[str, Any] = {}

    def values(self, name: str, most: int) -> list[object]:
        return [_plain(record.get(name)) for record in self._records[:most]]

    def may_hold_text(self, name: str) -> bool:
        return True

    def may_hold_objects(self, name: str) -> bool:
        return _has_object(record.get(name) for record in self._records)


def _with_plain_axes(frame: Any) -> Any:
    """Name a pandas frame's columns by strings, and make a column of each named level of its index."""
    names = list(map(column_name, frame.columns))
    _check_names(names)
    index = {
        column_name(name): frame.index.get_level_values(level)
        for level, name in enumerate(frame.index.names)
        if name is not None and column_name(name) not in names
    }
    plain = frame.set_axis(names, axis="columns").reset_index(drop=True)
    for name, values in index.items():
        plain[name] = values
    return plain


def _check_names(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidInput(
                f"The table: several columns are named {name[:40]!r}. Rename all but one."
            )


def _no_table(given: object) -> InvalidInput:
    return InvalidInput(f"A value of the type {type(given).__name__} is no table. {_KINDS}")


def _has_object(values: Iterable[object]) -> bool:
    """Say whether any of the values is an object, or a list that starts with one."""
    firsts = (
        next(iter(value), None) if isinstance(value, list | tuple | np.ndarray) else value
        for value in values
    )
    return any(isinstance(value, Mapping) for value in firsts)


def _plain(value: object) -> object:
    """Give a value in the types that a file's reader gives."""
    if type(value) is str:
        return value
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.ndarray) and value.ndim:
        return list(map(_plain, value))
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    if isinstance(value, Mapping):
        return {column_name(name): _plain(item) for name, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    # Its missing values can exist only where the caller has imported it.
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    return None if isinstance(value, float) and math.isnan(value) else value
