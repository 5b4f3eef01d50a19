"""What every format is read into."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from das.errors import InvalidInput

#: What a format knows of its cells' types. A sheet has one kind of number and no null, and CSV has
#: only strings.
CellTypes = Literal["exact", "sheet", "strings"]


@dataclass(frozen=True, slots=True)
class Row:
    """One record of a file, with its cells by column."""

    #: The file and what it calls a record, such as "reviews.csv, line".
    place: str
    #: Counted from one. It is zero where the record is the whole file.
    number: int
    cells: Mapping[str, object]
    #: Its place in the list that it was taken from, such as "/2". It follows the record's id.
    position: str = ""

    @property
    def where(self) -> str:
        return locate(self.place, self.number)


@dataclass(frozen=True)
class ChatFields:
    """What a chat app calls a message's text and its sender."""

    text: str
    sender: str


@dataclass(frozen=True)
class Table:
    """The records of one file, or of one sheet of a workbook."""

    name: str
    columns: Sequence[str]
    #: They can be gone through once, and only until the next table is asked for.
    rows: Iterable[Row]
    #: The columns of records are the user's. Those of the other kinds are the reader's own.
    kind: Literal["records", "mail", "file"] = "records"
    #: For each column that lies in a list of objects, the lists around it, outermost first.
    lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Where it is set, `rows` is only a sample, and this gives all rows of the columns named.
    select: Callable[[Collection[str]], Iterable[Row]] | None = None
    cell_types: CellTypes = "exact"
    #: Where the records are a chat's messages, the columns to read unless others are named.
    chat: ChatFields | None = None


class NoTextColumn(InvalidInput):
    """A file holds no texts under the name expected. In a folder, it may be a side file."""

    def __init__(self, message: str, *, may_hold_texts: bool = False) -> None:
        super().__init__(message)
        self.may_hold_texts = may_hold_texts


class NotTei(InvalidInput):
    """An XML file of some other kind, whose text cannot be told from its data."""


def locate(place: str, number: int) -> str:
    """Name a place for a message, as in "reviews.csv, line 7"."""
    return f"{place} {number}" if number else place


def read_to_end(records: Iterable[object]) -> None:
    """Raise whatever reading the remaining records raises, and keep none of them."""
    for _ in records:
        pass
