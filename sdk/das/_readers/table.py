"""What every format is read into."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    """One record of a file, with its cells by column."""

    #: The file and what it calls a record, such as "reviews.csv, line".
    place: str
    #: Counted from one. It is zero where the record is the whole file.
    number: int
    cells: Mapping[str, object]

    @property
    def where(self) -> str:
        return locate(self.place, self.number)


@dataclass(frozen=True)
class Table:
    """The records of one file, or of one sheet of a workbook."""

    name: str
    columns: Sequence[str]
    #: They can be gone through once, and only until the next table is asked for.
    rows: Iterable[Row]
    #: Whether the columns are the reader's own (id, text, author), and not the user's.
    fixed: bool = False


def locate(place: str, number: int) -> str:
    """For messages, such as "reviews.csv, line 7"."""
    return f"{place} {number}" if number else place


def read_to_end(records: Iterable[object]) -> None:
    """Raise whatever reading the remaining records raises, and keep none of them."""
    for _ in records:
        pass
