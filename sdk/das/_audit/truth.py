"""Who wrote what, and so which targets to test and what counts as a hit.

The services get random ids in shuffled order, since a path or a row's place can name an author.
"""

import copy
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from das._audit.settings import AuditOptions
from das._readers.corpus import Dataset
from das._types import Document, Target
from das.errors import InvalidInput
from das.wording import count
from das_linking.near_duplicates import find_near_duplicates

# The metadata field that every target has with --known, and so keeps from the other targets.
_SIDE = "side"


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
    position: int


class Truth:
    """A labelled corpus as the audit sees it.

    Documents are numbered in their shuffled order, and authors by their first appearance in it.
    """

    def __init__(self, dataset: Dataset, options: AuditOptions) -> None:
        self.seed = options.seed
        #: The number of authors in the one-to-many test that gives the headline, if any.
        self.among = next(iter(options.one_to_many), None)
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

        #: The documents that the adversary holds, where the test has a direction.
        self.known = _known(self.originals, options)
        if self.known is not None:
            for position in set(range(len(self.documents))) - self.known:
                old = self.documents[position]
                self.documents[position] = replace(old, metadata={**old.metadata, _SIDE: "target"})
        self._withhold(frozenset())

    def _withhold(self, withheld: frozenset[int]) -> None:
        self.withheld = withheld
        self.present = [p for p in range(len(self.documents)) if p not in withheld]
        #: The documents that an adversary can hold.
        self.candidates = [p for p in self.present if self.known is None or p in self.known]
        self._never = set(range(len(self.documents))).difference(self.candidates)
        #: The documents that can be targets, and have a sibling among their candidates.
        self.eligible = [p for p in self.present if self.has_sibling(p, copies=False)]

    @property
    def released(self) -> list[Document]:
        return [self.documents[position] for position in self.present]

    def rewritten(self, texts: Mapping[int, str]) -> "Truth":
        """The corpus with these texts in place of its own, by position. An empty one is withheld."""
        changed = copy.copy(self)
        changed.documents = [
            replace(old, text=texts.get(p) or old.text) for p, old in enumerate(self.documents)
        ]
        changed._withhold(frozenset(position for position, text in texts.items() if not text))
        if not changed.eligible:
            raise InvalidInput(
                "The defence withholds so much that no two released texts share an author. There "
                "is no link left to measure."
            )
        return changed

    def with_targets(self, positions: Sequence[int]) -> "Truth":
        narrowed = copy.copy(self)
        narrowed.eligible = list(positions)
        return narrowed

    def check_eligible(self) -> None:
        if self.eligible:
            return
        if max(map(len, self._works.values()), default=0) < 2:
            raise InvalidInput("No two documents share an author, so there is no link to find.")
        if self.known is not None:
            raise InvalidInput(
                "No target has a text by its author among those that --known names, apart from "
                "near-duplicates and those that --exclude-same leaves out."
            )
        raise InvalidInput(
            "No two documents share an author once near-duplicates, and those that "
            "--exclude-same names, are left out."
        )

    def has_sibling(self, position: int, *, copies: bool) -> bool:
        is_known = self.known is not None and position in self.known
        return not is_known and next(self._siblings(position, copies), None) is not None

    def is_pasted(self, position: int) -> bool:
        """Whether it could be a target, and a candidate by its author is its near-duplicate."""
        if position in self.withheld or (self.known is not None and position in self.known):
            return False
        others = self.near_duplicates.get(position, ())
        return any(
            other != position and other not in self._never
            for author in self._authors[position]
            for other in self._works[author].intersection(others)
        )

    def case(self, position: int, among: int | None = None, *, copies: bool = False) -> Case:
        """`among` is the number of authors in a one-to-many test. With `copies`, near-duplicates count."""
        document = self.documents[position]
        authors = self._authors[position]
        tied = set().union(*self._tied(position, copies)) - self._never
        siblings = set(self._siblings(position, copies))
        only = None
        if among is not None:
            suspects = self._suspects(position, among)
            only = set().union(*(self._works[author] for author in suspects)) - tied - self._never
        target = Target(
            id=document.id,
            only=None if only is None else self._ids(only),
            exclude=() if copies else self._ids(self.near_duplicates.get(position, ())),
            exclude_metadata=document.metadata,
        )
        return Case(
            target,
            frozenset(self._ids(siblings)),
            len(self.candidates) - len(tied) if only is None else len(only),
            author=authors[0],
            author_texts=len(set().union(*(self._works[author] for author in authors))),
            characters=len(document.text),
            position=position,
        )

    def outside_case(self, position: int) -> Case:
        """The same target as a text from outside, for a corpus that does not hold it."""
        case = self.case(position, self.among)
        return replace(case, target=replace(case.target, text=self.documents[position].text))

    def admitted(self, case: Case, positions: Iterable[int]) -> list[int]:
        """Those that are the case's candidates, in the same order."""
        left_out = [self._never, *self._tied(case.position, copies=False)]
        only = None if case.target.only is None else set(case.target.only)
        return [
            position
            for position in positions
            if not any(position in group for group in left_out)
            and (only is None or self.documents[position].id in only)
        ]

    def authors_of(self, position: int) -> Sequence[int]:
        return self._authors[position]

    def by_author(self, positions: Iterable[int]) -> dict[int, list[int]]:
        works = defaultdict(list)
        for position in positions:
            for author in self._authors[position]:
                works[author].append(position)
        return dict(works)

    def suspects(self, position: int) -> list[int] | None:
        """The authors who come into question for a target, or None where all do."""
        return None if self.among is None else self._suspects(position, self.among)

    def sharing_a_value(self) -> Collection[Collection[int]]:
        """The groups of documents that have one value in a field of --exclude-same."""
        return self._sharing.values()

    def first_value(self, position: int) -> str:
        """What stands for its value in the first field of --exclude-same, if it has one."""
        return self.documents[position].metadata.get("0", "")

    def tied_to(self, targets: Sequence[int]) -> set[int]:
        """What no profile may hold while these are the targets.

        That is they and their near-duplicates, all that shares a first value with one, and their own
        authors' texts that share any other.
        """
        values = {self.first_value(position) for position in targets} - {""}
        tied = set(targets).union(*(self._sharing[value] for value in values))
        for position in targets:
            tied.update(self.near_duplicates.get(position, ()))
            if self.documents[position].metadata.keys() - {"0", _SIDE}:
                tied.update(self.tied_siblings(position))
        return tied

    def tied_siblings(self, position: int) -> set[int]:
        """Its authors' texts that are its near-duplicates, or that --exclude-same leaves out."""
        tied = self._tied(position, copies=False)
        works = (other for author in self._authors[position] for other in self._works[author])
        return {other for other in works if any(other in group for group in tied)}

    def _tied(self, position: int, copies: bool) -> list[Collection[int]]:
        itself = {position} if copies else self.near_duplicates.get(position, {position})
        metadata = self.documents[position].metadata
        return [itself, *(self._sharing[metadata[name]] for name in metadata if name != _SIDE)]

    def _siblings(self, position: int, copies: bool) -> Iterator[int]:
        left_out = [self._never, *self._tied(position, copies)]
        works = (other for author in self._authors[position] for other in self._works[author])
        return (other for other in works if not any(other in group for group in left_out))

    def _suspects(self, position: int, among: int) -> list[int]:
        own = self._authors[position]
        authors = among - 1
        if authors + len(own) > len(self._works):
            raise InvalidInput(
                f"The corpus has too few authors, {len(self._works):,}, for a one-to-many test "
                f"among {among:,}."
            )
        drawn = random.Random(f"{self.seed}/{position}").sample(
            range(len(self._works)), authors + len(own)
        )
        return [*own, *[author for author in drawn if author not in own][:authors]]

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
            f"Only {count(len(able), 'author')} wrote {needed:,} documents or more. Lower --authors "
            "or --per-author."
        )
    chosen = {
        name
        for own in chance.sample(able, options.authors or len(able))
        for name in own[: options.per_author]
    }
    return [document for document in shuffled if document.id in chosen]


def _known(documents: Sequence[Document], options: AuditOptions) -> frozenset[int] | None:
    """Values are matched in any letter case, as true and TRUE are one value in two formats."""
    if not options.known:
        return None
    known: set[int] = set()
    for name, value in options.known_values:
        values = [document.metadata.get(name, "").casefold() for document in documents]
        if value.casefold() not in values:
            raise InvalidInput(f"No document has {value!r} for {name!r}. Correct --known.")
        known.update(position for position, own in enumerate(values) if own == value.casefold())
    if len(known) == len(documents):
        raise InvalidInput("--known names every document, which leaves no target.")
    return frozenset(known)


def _masked(
    document: Document, fields: Sequence[str], tokens: dict[tuple[str, str], str]
) -> dict[str, str]:
    """A thread's or a submission's name can tell of an author too, so only a random token is sent."""
    values = ((name, document.metadata.get(name)) for name in fields)
    return {
        str(number): tokens[name, value] for number, (name, value) in enumerate(values) if value
    }
