"""One kept column beside the rows that it belongs to, as each check takes it."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from das._types import Document


@dataclass(frozen=True, repr=False)
class Column:
    """A column's name, and for each row its value as released, its document and its labels."""

    name: str
    values: Sequence[object]
    documents: Sequence[Document]
    labels: Sequence[frozenset[str]]

    @cached_property
    def strings(self) -> list[list[str]]:
        """For each row, all that can be read in its cell, also inside lists and objects."""
        return [list(_strings(value)) for value in self.values]

    @cached_property
    def authors(self) -> list[Hashable]:
        return authors_of(self.labels)


def authors_of(labels: Sequence[frozenset[str]]) -> list[Hashable]:
    """Give each row's author. Co-authors count as one, and a row without a label as its own."""
    return [own or row for row, own in enumerate(labels)]


def identity(value: object) -> str:
    """Give a string that only equal values share. It works for lists, and tells 1 from true."""
    return repr(value)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from _strings(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, float) and value.is_integer():
        yield str(int(value))
    elif value is not None and not isinstance(value, bool) and str(value).strip():
        yield str(value)
