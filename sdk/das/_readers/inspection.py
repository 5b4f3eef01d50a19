"""Shows what would be read from some files, and keeps none of it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import median_low

from das import labels
from das._readers.options import ReadOptions
from das._readers.placeholders import Labels, count_authors, without_placeholders
from das._readers.reading import Reading
from das._readers.source import ReadSummary, SkippedFile
from das.limits import SHORT_TEXT_BYTES

_OPENINGS = 5
_OPENING_CHARACTERS = 160


@dataclass(frozen=True)
class Opening:
    """How one of the first texts begins."""

    id: str
    text: str


@dataclass(frozen=True)
class Spread:
    """The least, the median and the most of some counts."""

    least: int
    median: int
    most: int


@dataclass(frozen=True, kw_only=True)
class LabelShape:
    """How the documents are spread over their authors. It names none of them."""

    texts_per_author: Spread
    authors_with_one_text: int
    #: Documents with no label, or with a placeholder for one.
    unlabelled: int
    with_several_authors: int


@dataclass(frozen=True, kw_only=True)
class Inspection(ReadSummary):
    """What a command would read from some files, and what an audit would say of their labels."""

    #: The files that gave a document, and all the columns that they have.
    files: int
    columns: Sequence[str]
    #: Other columns that hold prose.
    unread_prose: Sequence[str]
    #: What the encoding "auto" chose, by path.
    encodings: Mapping[str, str]
    skipped: Sequence[SkippedFile]
    #: Rows and files that were passed over, by reason.
    skipped_counts: Mapping[str, int]
    #: The texts' lengths, and how many are too short to link with confidence.
    characters: Spread
    short: int
    openings: Sequence[Opening]
    #: None where no document has an author.
    labels: LabelShape | None
    #: Why an audit would refuse the labels, or None if it would not.
    refusal: str | None
    warnings: Sequence[str]


def inspect_corpus(
    *paths: str | os.PathLike[str], options: ReadOptions | None = None
) -> Inspection:
    """Read files and folders as an audit would, without holding their texts in memory."""
    reading = Reading(paths, options or ReadOptions(), labelled=True)
    openings: list[Opening] = []
    lengths = []
    short = 0
    for document in reading.documents():
        if len(openings) < _OPENINGS:
            openings.append(Opening(document.id, document.text[:_OPENING_CHARACTERS]))
        lengths.append(len(document.text))
        short += len(document.text[:SHORT_TEXT_BYTES].encode()) < SHORT_TEXT_BYTES
    documents = len(lengths)
    source = reading.tally.source()
    authors = reading.maker.authors
    refusal = labels.refusal(authors, documents, source.authors_from)
    return Inspection(
        **asdict(source.summary(documents, count_authors(authors))),
        files=source.files,
        columns=source.columns,
        unread_prose=source.unread_prose,
        encodings=source.encodings,
        skipped=source.skipped_files,
        skipped_counts=reading.skipped,
        characters=_spread(lengths),
        short=short,
        openings=openings,
        labels=_shape(without_placeholders(authors), documents),
        refusal=refusal or None,
        warnings=[] if refusal else labels.doubts(authors, documents),
    )


def _shape(authors: Labels, documents: int) -> LabelShape | None:
    if not authors:
        return None
    texts = list(Counter(label for own in authors.values() for label in own).values())
    return LabelShape(
        texts_per_author=_spread(texts),
        authors_with_one_text=texts.count(1),
        unlabelled=documents - len(authors),
        with_several_authors=sum(len(own) > 1 for own in authors.values()),
    )


def _spread(counts: Sequence[int]) -> Spread:
    return Spread(min(counts), median_low(counts), max(counts))
