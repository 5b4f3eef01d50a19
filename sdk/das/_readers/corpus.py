"""Reads a corpus from files: as a stream of documents, or whole and with its labels."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from das._readers.options import ReadOptions
from das._readers.placeholders import count_authors
from das._readers.reading import Reading
from das._readers.source import ReadSummary, Source
from das._readers.tables.kept_cells import KeptCells
from das._types import Document
from das.wording import count


@dataclass(frozen=True, repr=False)
class Dataset:
    """The documents that were read from files, with their author labels beside them.

    Iterating gives the documents alone, so `Client.index` takes a dataset as it is.
    """

    documents: Sequence[Document]
    #: The labels of the documents that have any, by id. They are never sent to a service.
    authors: Mapping[str, frozenset[str]] = field(default_factory=dict)
    #: What was passed over, by reason.
    skipped: Mapping[str, int] = field(default_factory=dict)
    #: The ids of the rows that were passed over for having no text.
    blank: Sequence[str] = ()
    #: The columns that were chosen, and the files that were skipped.
    source: Source = field(default_factory=Source)
    #: Where several text columns were read, each document's text in each of them, by id. A
    #: document's own text is their join.
    texts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: The metadata fields in their own types, by id. A document's own metadata are strings.
    values: Mapping[str, Mapping[str, object]] = field(default_factory=dict)

    def summary(self) -> ReadSummary:
        """Return the counts and the columns, as a report may show them."""
        authors = count_authors(self.authors) if self.authors else None
        return self.source.summary(len(self), authors)

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents)

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        """Give the counts alone, since a repr ends up in logs and notebooks."""
        authors = count(count_authors(self.authors), "author") if self.authors else "no labels"
        return f"<Dataset: {count(len(self), 'document')}, {authors}>"


class CorpusStream(Iterator[Document]):
    """The documents of some files, read as they are asked for. `stream_corpus` makes one.

    Like any iterator it can be gone through once. Its counts are complete when it has ended.
    """

    def __init__(self, paths: Sequence[str | os.PathLike[str]], options: ReadOptions) -> None:
        self._reading = Reading(paths, options, labelled=False)
        documents = self._reading.documents()
        # Taking the first one now raises the commonest errors before anything is uploaded.
        first = next(documents)
        self._documents = chain([first], documents)
        self._count = 0

    def __next__(self) -> Document:
        document = next(self._documents)
        self._count += 1
        return document

    @property
    def count(self) -> int:
        """Count the documents that it has given."""
        return self._count

    @property
    def skipped(self) -> Mapping[str, int]:
        """Return what was passed over, by reason."""
        return self._reading.skipped

    @property
    def source(self) -> Source:
        """Return the columns that were chosen, and the files that were skipped."""
        return self._reading.tally.source()

    def summary(self) -> ReadSummary:
        """Return the count and the columns, as a report may show them."""
        return self.source.summary(self._count, None)


def stream_corpus(
    *paths: str | os.PathLike[str], options: ReadOptions | None = None
) -> CorpusStream:
    """Read files and folders without keeping their texts. Authors are not read.

    A missing path, or a fault up to the first document, raises here. Others raise on iterating.
    """
    return CorpusStream(paths, options or ReadOptions())


def read_corpus(
    *paths: str | os.PathLike[str], options: ReadOptions | None = None, labelled: bool = True
) -> Dataset:
    """Read files and folders into memory. Without `labelled`, authors are not read at all."""
    kept = KeptCells()
    reading = Reading(paths, options or ReadOptions(), labelled=labelled, kept=kept)
    documents = list(reading.documents())
    return Dataset(
        documents,
        reading.maker.authors,
        reading.skipped,
        tuple(reading.maker.blank),
        reading.tally.source(),
        kept.texts(documents),
        kept.values(),
    )
