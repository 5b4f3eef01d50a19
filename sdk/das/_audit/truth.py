"""Who wrote what, and so which targets to test and what counts as a hit.

The services get random ids in shuffled order, since a path or a row's place can name an author.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from das._audit.settings import AuditOptions
from das._readers.corpus import Dataset
from das._types import Document, Target
from das.errors import InvalidInput
from das_linking.near_duplicates import find_near_duplicates


@dataclass(frozen=True)
class Case:
    """A target, with what only the client knows of it."""

    target: Target
    #: The candidates that share an author with it, and the number of all candidates.
    siblings: frozenset[str]
    candidates: int
    author: int
    author_texts: int
    characters: int


class Truth:
    """A labelled corpus as the audit sees it.

    Documents are numbered in their shuffled order, and authors by their first appearance in it.
    """

    def __init__(self, dataset: Dataset, options: AuditOptions) -> None:
        self._seed = options.seed
        chance = random.Random(options.seed)
        labels = {d.id: sorted(dataset.authors.get(d.id, ())) for d in dataset}
        # Sorted first, so that the order of the rows changes nothing.
        shuffled = sorted(dataset, key=lambda d: (d.text, labels[d.id], sorted(d.metadata.items())))
        chance.shuffle(shuffled)
        self.originals = _sample(shuffled, labels, options, chance)

        numbers: dict[str, int] = {}
        self._authors = [
            [numbers.setdefault(label, len(numbers)) for label in labels[d.id]]
            for d in self.originals
        ]
        self._works: dict[int, set[int]] = defaultdict(set)
        for position, authors in enumerate(self._authors):
            for author in authors:
                self._works[author].add(position)

        tokens: dict[tuple[str, str], str] = defaultdict(lambda: f"{chance.getrandbits(64):016x}")
        self.documents = [
            Document(
                f"{chance.getrandbits(64):016x}",
                old.text,
                _masked(old, options.exclude_same, tokens),
            )
            for old in self.originals
        ]
        self._sharing: dict[str, set[int]] = defaultdict(set)
        for position, document in enumerate(self.documents):
            for token in document.metadata.values():
                self._sharing[token].add(position)
        for name in set(options.exclude_same) - {name for name, _ in tokens}:
            raise InvalidInput(f"No document has a value for {name!r}. Correct --exclude-same.")
        self.near_duplicates = find_near_duplicates([document.text for document in self.documents])

    @cached_property
    def eligible(self) -> list[int]:
        """The documents that have a sibling among their candidates."""
        eligible = [p for p in range(len(self.documents)) if self.has_sibling(p, copies=False)]
        if not eligible and max(map(len, self._works.values()), default=0) < 2:
            raise InvalidInput("No two documents share an author, so there is no link to find.")
        if not eligible:
            raise InvalidInput(
                "No two documents share an author once near-duplicates, and those that "
                "--exclude-same names, are left out."
            )
        return eligible

    def has_sibling(self, position: int, *, copies: bool) -> bool:
        return next(self._siblings(position, copies), None) is not None

    def case(self, position: int, among: int | None = None, *, copies: bool = False) -> Case:
        """`among` is the number of authors in a one-to-many test. With `copies`, near-duplicates count."""
        document = self.documents[position]
        authors = self._authors[position]
        left_out = set().union(*self._left_out(position, copies))
        siblings = set(self._siblings(position, copies))
        only = (
            None if among is None else (siblings | self._strangers(position, among - 1)) - left_out
        )
        target = Target(
            id=document.id,
            only=None if only is None else self._ids(only),
            exclude=() if copies else self._ids(self.near_duplicates.get(position, ())),
            exclude_metadata=document.metadata,
        )
        return Case(
            target,
            frozenset(self._ids(siblings)),
            len(self.documents) - len(left_out) if only is None else len(only),
            author=authors[0],
            author_texts=len(set().union(*(self._works[author] for author in authors))),
            characters=len(document.text),
        )

    def authors_of(self, position: int) -> Sequence[int]:
        return self._authors[position]

    def _left_out(self, position: int, copies: bool) -> list[Collection[int]]:
        itself = {position} if copies else self.near_duplicates.get(position, {position})
        return [
            itself,
            *(self._sharing[token] for token in self.documents[position].metadata.values()),
        ]

    def _siblings(self, position: int, copies: bool) -> Iterator[int]:
        left_out = self._left_out(position, copies)
        works = (other for author in self._authors[position] for other in self._works[author])
        return (other for other in works if not any(other in group for group in left_out))

    def _strangers(self, position: int, authors: int) -> set[int]:
        own = self._authors[position]
        if authors + len(own) > len(self._works):
            raise InvalidInput(
                f"The corpus has too few authors, {len(self._works):,}, for a one-to-many test "
                f"among {authors + 1:,}."
            )
        drawn = random.Random(f"{self._seed}/{position}").sample(
            range(len(self._works)), authors + len(own)
        )
        return set().union(
            *[self._works[author] for author in drawn if author not in own][:authors]
        )

    def _ids(self, positions: Collection[int]) -> list[str]:
        return sorted(self.documents[position].id for position in positions)


def _sample(
    shuffled: list[Document],
    labels: Mapping[str, list[str]],
    options: AuditOptions,
    chance: random.Random,
) -> list[Document]:
    if options.authors is None and options.per_author is None:
        return shuffled
    works = defaultdict(list)
    for document in shuffled:
        for label in labels[document.id]:
            works[label].append(document.id)
    needed = options.per_author or 2
    able = [own for own in works.values() if len(own) >= needed]
    if len(able) < (options.authors or 1):
        raise InvalidInput(
            f"Only {len(able):,} authors have {needed:,} documents or more. Lower --authors or --per-author."
        )
    chosen = {
        name
        for own in chance.sample(able, options.authors or len(able))
        for name in own[: options.per_author]
    }
    return [document for document in shuffled if document.id in chosen]


def _masked(
    document: Document, fields: Sequence[str], tokens: dict[tuple[str, str], str]
) -> dict[str, str]:
    """A thread's or a submission's name can tell of an author too, so only a random token is sent."""
    values = ((name, document.metadata.get(name)) for name in fields)
    return {
        str(number): tokens[name, value] for number, (name, value) in enumerate(values) if value
    }
