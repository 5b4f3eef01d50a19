"""What every format is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    """One record of a file, with its cells by column."""

    #: For messages, such as "reviews.csv, line 7".
    where: str
    cells: Mapping[str, object]


@dataclass(frozen=True)
class Table:
    """The records of one file, or of one sheet of a workbook."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Row]
    #: Whether the columns are the reader's own (id, text, author), and not the user's.
    fixed: bool = False
