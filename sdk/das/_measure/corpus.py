"""Who wrote what, and so which targets to test and what counts as a hit.

The services get random ids in shuffled order, since a path or a row's place can name an author.
"""

import copy
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from das._measure.design import Design, known_ids, masked_values, sample
from das._measure.shared_rows import shared_rows
from das._readers.corpus import Dataset
from das._types import Document, Target
from das.errors import InvalidInput
from das_linking.evaluation.near_duplicates import find_near_duplicates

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


class LabelledCorpus:
    """Documents with their authors, arranged as targets and candidates.

    Documents are numbered in their shuffled order, and authors by their first appearance in it.
    """

    def __init__(self, dataset: Dataset, design: Design) -> None:
        self.seed = design.seed
        #: The number of authors in the one-to-many test that gives the headline, if any.
        self.among = design.among
        chance = random.Random(design.seed)
        labels = {d.id: sorted(dataset.authors.get(d.id, ())) for d in dataset}
        # Sorted first, so that the order of the rows changes nothing.
        shuffled = sorted(dataset, key=lambda d: (d.text, labels[d.id], sorted(d.metadata.items())))
        chance.shuffle(shuffled)
        sampled = sample(shuffled, labels, design, chance)
        # A row that many authors share stays as one candidate, and is nobody's.
        groups = shared_rows([d.text for d in sampled], [tuple(labels[d.id]) for d in sampled])
        #: The ids of all those rows.
        self.shared = {sampled[place].id for group in groups for place in group}
        labels |= {name: [] for name in self.shared}
        repeats = {place for group in groups for place in group[1:]}
        self.originals = [one for place, one in enumerate(sampled) if place not in repeats]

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
                masked_values(old, design.exclude_same, tokens),
            )
            for old in self.originals
        ]
        self._sharing: dict[str, set[int]] = defaultdict(set)
        for position, document in enumerate(self.documents):
            for token in document.metadata.values():
                self._sharing[token].add(position)
        for name in set(design.exclude_same) - {name for name, _ in tokens}:
            raise InvalidInput(f"No document has a value for {name!r}. Correct --exclude-same.")
        #: Those that are left out of each other's candidates.
        self.near_duplicates: Mapping[int, frozenset[int]] = {}
        if not design.copies:
            self.near_duplicates = find_near_duplicates([one.text for one in self.documents])
        self.positions = {document.id: place for place, document in enumerate(self.documents)}

        #: The documents that the adversary holds, where the test has a direction.
        self.known = None
        if known := known_ids(sampled, design):
            self.known = frozenset(p for p, one in enumerate(self.originals) if one.id in known)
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
        self.eligible = [p for p in self.present if self._can_be_target(p)]

    @property
    def released(self) -> list[Document]:
        return [self.documents[position] for position in self.present]

    def rewritten(self, texts: Mapping[int, str]) -> "LabelledCorpus":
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

    def with_copies(self) -> "LabelledCorpus":
        """The same corpus, with near-duplicates among each other's candidates."""
        changed = copy.copy(self)
        changed.near_duplicates = {}
        changed._withhold(self.withheld)
        return changed

    def with_targets(self, positions: Sequence[int]) -> "LabelledCorpus":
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

    def _can_be_target(self, position: int) -> bool:
        is_known = self.known is not None and position in self.known
        return not is_known and next(self._siblings(position), None) is not None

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

    def case(self, position: int, among: int | None = None) -> Case:
        """Describe one target. `among` is the number of authors in a one-to-many test."""
        document = self.documents[position]
        authors = self._authors[position]
        tied = set().union(*self._tied(position)) - self._never
        siblings = set(self._siblings(position))
        only = None
        if among is not None:
            suspects = self._suspects(position, among)
            only = set().union(*(self._works[author] for author in suspects)) - tied - self._never
        target = Target(
            id=document.id,
            only=None if only is None else self._ids(only),
            exclude=self._ids(self.near_duplicates.get(position, ())),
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

    def outside_case(self, position: int, text: str) -> Case:
        """Describe a target that is given by `text`. It is never matched to its own document."""
        case = self.case(position, self.among)
        target = case.target
        return replace(
            case, target=replace(target, text=text, exclude=[*target.exclude, target.id])
        )

    def admitted(self, case: Case, positions: Iterable[int]) -> list[int]:
        """Those that are the case's candidates, in the same order."""
        left_out = [self._never, *self._tied(case.position)]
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
        tied = self._tied(position)
        works = (other for author in self._authors[position] for other in self._works[author])
        return {other for other in works if any(other in group for group in tied)}

    def _tied(self, position: int) -> list[Collection[int]]:
        itself = self.near_duplicates.get(position, {position})
        metadata = self.documents[position].metadata
        return [itself, *(self._sharing[metadata[name]] for name in metadata if name != _SIDE)]

    def _siblings(self, position: int) -> Iterator[int]:
        left_out = [self._never, *self._tied(position)]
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
