"""Makes a release into a table in memory. It is built anew, so nothing else of the input comes along."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from das._readers.frames import FrameKind
from das._release_files.parquet import arrow_column
from das._release_files.table import ReleaseTable

Values = Sequence[object]
#: Each column's values, with the type that it had in the input, or None.
Columns = Mapping[str, tuple[Values, Any]]


def to_frame(table: ReleaseTable, kind: FrameKind) -> Any:
    if kind.library == "dicts":
        return [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    columns = {
        name: ([row[index] for row in table.rows], kind.types.get(name))
        for index, name in enumerate(table.columns)
    }
    return _MAKERS[kind.library](columns)


def _to_arrow(columns: Columns) -> Any:
    import pyarrow

    def column(values: Values, kind: Any) -> Any:
        if isinstance(kind, pyarrow.DictionaryType):
            # The type lacks its categories' order, and the new rows' order must not pass for it.
            kind = pyarrow.dictionary(kind.index_type, kind.value_type)
        return arrow_column(values) if kind is None else pyarrow.array(values, kind)

    return pyarrow.table({name: column(*own) for name, own in columns.items()})


def _to_pandas(columns: Columns) -> Any:
    pandas = import_module("pandas")

    def column(values: Values, kind: Any) -> Any:
        if kind is None:
            # With a gap among them, pandas would make floats of whole numbers.
            return pandas.Series(values, dtype="Int64" if _has_gapped_integers(values) else None)
        if not isinstance(kind, pandas.CategoricalDtype):
            return pandas.Series(values, dtype=kind)
        # The old categories have the values of withheld rows, and may be in the rows' old order.
        used = kind.categories[kind.categories.isin(values)]
        categories = used if kind.ordered else sorted(used, key=str)
        return pandas.Series(values, dtype=pandas.CategoricalDtype(categories, kind.ordered))

    return pandas.DataFrame({name: column(*own) for name, own in columns.items()})


def _to_polars(columns: Columns) -> Any:
    polars = import_module("polars")

    def column(values: Values, kind: Any) -> Any:
        # An Enum lists its values, those of withheld rows too.
        if kind is None or (kind.is_nested() and "Enum(" in str(kind)):
            return polars.Series(arrow_column(values))
        if isinstance(kind, polars.Enum):
            used = set(values)
            kind = polars.Enum([name for name in kind.categories if name in used])
        return polars.Series(values=values, dtype=kind)

    return polars.DataFrame({name: column(*own) for name, own in columns.items()})


def _has_gapped_integers(values: Values) -> bool:
    return set(map(type, values)) == {int, type(None)}


_MAKERS: dict[str, Callable[[Columns], Any]] = {
    "arrow": _to_arrow,
    "pandas": _to_pandas,
    "polars": _to_polars,
    "lazy polars": lambda columns: _to_polars(columns).lazy(),
}
