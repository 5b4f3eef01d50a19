"""Reads a table that is in memory, by the rules that read its file."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from das._readers.corpus import Dataset
from das._readers.document_maker import DocumentMaker
from das._readers.frame_columns import FrameColumns, frame_columns
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table
from das._readers.tables.columns import choose_columns
from das._readers.tables.grid import to_table
from das._readers.tables.kept_cells import KeptCells
from das._readers.tables.nesting import find_layout, flatten
from das.errors import InvalidInput

_NAME = "The table"
_SAMPLE_ROWS = 100
_SURVEY_ROWS = 2


@dataclass(frozen=True)
class FrameKind:
    """What it takes to give a release back as the kind of table that came in."""

    #: It is "pandas", "polars", "lazy polars", "arrow" or "dicts".
    library: str = "arrow"
    #: That library's type for each column that was read. A type's categories may be private.
    types: Mapping[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, repr=False)
class FrameDataset(Dataset):
    """A dataset that remembers the kind of table that it was read from."""

    kind: FrameKind = field(default_factory=FrameKind)


def read_frame(
    frame: object, *, options: ReadOptions | None = None, labelled: bool = True
) -> Dataset:
    """Read a pandas, Polars or Arrow table, or a list of dicts, as `read_corpus` reads its file."""
    options = options or ReadOptions()
    cells = frame_columns(frame)
    if not cells.rows:
        raise InvalidInput(f"{_NAME} has no rows.")
    tally = Tally()
    skip = _survey_rows(cells, tally)
    layout = find_layout(_examples(cells))
    wordy = [name for name in cells.names if cells.may_hold_text(name)]
    sample = list(_rows(cells, wordy, skip, _SAMPLE_ROWS))
    table = Table(_NAME, layout.columns, sample, lists=layout.lists)
    columns = choose_columns(table, sample, options, labelled=labelled)

    kept = KeptCells()
    maker = DocumentMaker(options, tally, kept)
    used = [name for name in cells.names if _is_needed(name, columns.used)]
    rows = _rows(cells, used, skip, cells.rows)
    documents = list(maker.make(rows, columns, label="", ids_may_clash=False))
    if not documents:
        raise InvalidInput(f"{_NAME} has no text to read in {', '.join(columns.text)}.")
    tally.chose(
        columns=table.columns,
        text_fields=columns.text,
        id_fields=[columns.id],
        author_fields=[columns.author],
        ids_from=["column" if columns.id else "text"],
        authors_from=["column" if columns.author else None],
        unread_prose=columns.unread_prose,
    )
    types = {name: cells.types.get(column) for name, column in columns.metadata.items()}
    return FrameDataset(
        documents,
        maker.authors,
        {reason: count for reason, count in tally.skipped.items() if count},
        tuple(maker.blank),
        tally.source(),
        kept.texts(documents),
        kept.values(),
        kind=FrameKind(cells.library, types),
    )


def _rows(cells: FrameColumns, names: Sequence[str], skip: int, most: int) -> Iterator[Row]:
    by_column = [cells.values(name, skip + most) for name in names]
    records = enumerate(zip(*by_column, strict=True), start=1)
    for number, values in islice(records, skip, None):
        yield Row(f"{_NAME}, row", number, flatten(dict(zip(names, values, strict=True))))


def _examples(cells: FrameColumns) -> Iterable[dict[str, object]]:
    """Give records that show every column. Objects are read to the last, which may have a new field."""
    for name in cells.names:
        values = cells.values(name, cells.rows) if cells.may_hold_objects(name) else [None]
        yield from ({name: value} for value in values)


def _is_needed(name: str, used: Collection[str]) -> bool:
    """Say whether a column is used, has a field that is, or is a field of an object that is."""
    return any(f"{one}.".startswith(f"{name}.") or name.startswith(f"{one}.") for one in used)


def _survey_rows(cells: FrameColumns, tally: Tally) -> int:
    """Count the first rows that are more of a survey's header. `read_csv` takes them for answers."""
    names = [name for name in cells.names if cells.may_hold_text(name)]
    opening = list(zip(*(cells.values(name, _SURVEY_ROWS) for name in names), strict=True))
    table = to_table(_NAME, "row", enumerate([tuple(names), *opening]), 0, tally.skipped)
    return next((row.number - 1 for row in table.rows), len(opening))
