"""The design of a measurement: which documents take part, and which the adversary holds."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from das._types import Document
from das.errors import InvalidInput
from das.wording import count


@dataclass(frozen=True, kw_only=True)
class Design:
    """How a labelled corpus is turned into targets and candidates."""

    seed: int = 0
    #: Measure a sample: this many authors, with this many documents each.
    authors: int | None = None
    per_author: int | None = None
    #: Hide each target among the texts of this many authors, and not in the whole corpus.
    among: int | None = None
    #: Metadata fields. A candidate with the target's value in one is left out.
    exclude_same: Sequence[str] = ()
    #: Metadata fields with values. The adversary holds the documents that match any.
    known: Sequence[tuple[str, str]] = ()
    #: Whether a target's near-duplicates are among its candidates.
    copies: bool = False


def sample(
    shuffled: list[Document],
    labels: Mapping[str, list[str]],
    design: Design,
    chance: random.Random,
) -> list[Document]:
    """Draw as many authors, and texts of each, as the design asks for."""
    if design.authors is None and design.per_author is None:
        return shuffled
    works = defaultdict(list)
    for document in shuffled:
        for label in labels[document.id]:
            works[label].append(document.id)
    needed = design.per_author or 2
    able = [own for own in works.values() if len(own) >= needed]
    if len(able) < (design.authors or 1):
        raise InvalidInput(
            f"Only {count(len(able), 'author')} wrote {needed:,} documents or more. Lower --authors "
            "or --per-author."
        )
    chosen = {
        name
        for own in chance.sample(able, design.authors or len(able))
        for name in own[: design.per_author]
    }
    return [document for document in shuffled if document.id in chosen]


def known_ids(documents: Sequence[Document], design: Design) -> set[str]:
    """Find the documents that the adversary holds. Values match in any case, as true and TRUE do."""
    known: set[str] = set()
    for name, value in design.known:
        values = [document.metadata.get(name, "").casefold() for document in documents]
        if value.casefold() not in values:
            raise InvalidInput(f"No document has {value!r} for {name!r}. Correct --known.")
        pairs = zip(documents, values, strict=True)
        known.update(document.id for document, own in pairs if own == value.casefold())
    if known and len(known) == len(documents):
        raise InvalidInput("--known names every document, which leaves no target.")
    return known


def masked_values(
    document: Document, fields: Sequence[str], tokens: dict[tuple[str, str], str]
) -> dict[str, str]:
    """Replace a document's values by random tokens: a thread's name can tell of an author too."""
    values = ((name, document.metadata.get(name)) for name in fields)
    return {
        str(number): tokens[name, value] for number, (name, value) in enumerate(values) if value
    }
