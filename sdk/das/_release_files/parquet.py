"""Writes a release as Parquet."""

import io
from collections.abc import Sequence
from typing import Any

from das._release_files.table import ReleaseTable, as_json, as_text


def to_parquet(table: ReleaseTable) -> bytes:
    # Imported late: it is slow to load, and only this format needs it.
    import pyarrow

    columns = {
        name: arrow_column([row[index] for row in table.rows])
        for index, name in enumerate(table.columns)
    }
    return _write(pyarrow.table(columns))


def arrow_column(values: Sequence[object]) -> Any:
    """Make a column of the values' own type, or of strings where no one type holds them all."""
    import pyarrow

    try:
        typed = pyarrow.array(values)
        # Arrow has types that Parquet lacks, such as an object without fields.
        _write(pyarrow.table({"trial": typed.slice(0, 1)}))
        # Arrow converts some mixtures silently: a time beside a date loses its hours.
        if _is_same(as_json(typed.to_pylist()), as_json(values)):
            return typed
    except (pyarrow.ArrowException, OverflowError, TypeError):
        pass
    return pyarrow.array([as_text(value) for value in values], pyarrow.string())


def _is_same(stored: object, given: object) -> bool:
    """Compare two JSON values. Arrow gives an object the fields that it lacked, as nulls."""
    if isinstance(stored, dict) and isinstance(given, dict):
        return all(_is_same(value, given.get(name)) for name, value in stored.items())
    if isinstance(stored, list) and isinstance(given, list):
        return len(stored) == len(given) and all(map(_is_same, stored, given))
    return stored == given and isinstance(stored, bool) == isinstance(given, bool)


def _write(table: Any) -> bytes:
    import pyarrow.parquet

    out = io.BytesIO()
    pyarrow.parquet.write_table(table, out)
    return out.getvalue()
