"""A corpus made ready to protect: shuffled, without direct identifiers, and evened out."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, count

from das._editing.conventions import Conventions
from das._editing.drafts import Draft, Evened
from das._identifiers import NameModel, find_identifiers, replace_identifiers
from das._measure.halves import halves, is_long_enough
from das._measure.shared_rows import shared_rows
from das._measure.texts import Labelled
from das._readers.corpus import Dataset
from das._readers.placeholders import without_placeholders
from das.errors import InvalidInput
from das.limits import check_document
from das.processes import BATCH_TEXTS, in_batches, map_in_processes
from das_linking.batching import OnProgress, ignore_progress


@dataclass(frozen=True)
class Row:
    """One text with its authors, as numbers, in each of its forms before a cure."""

    id: str = field(repr=False)
    authors: frozenset[int]
    #: As it was given, with its columns joined.
    original: str = field(repr=False)
    #: Each text column, with its direct identifiers replaced.
    scrubbed: Sequence[str] = field(repr=False)
    #: Evened out. A cure edits a fresh copy.
    draft: Draft = field(repr=False)


@dataclass(frozen=True)
class Corpus:
    """The rows to protect, in an order that does not depend on the input's."""

    rows: Sequence[Row]
    #: Texts that anyone can read already, with their authors' names or in an earlier release.
    public: Sequence[Row] = ()
    previous: Sequence[Row] = ()
    #: How many direct identifiers were replaced, by kind.
    identifiers: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def shared(self) -> set[int]:
        """The rows that many authors have word for word. They name no one, and need no cure."""
        texts = [row.draft.evened for row in self.rows]
        groups = shared_rows(texts, [row.authors for row in self.rows])
        return {position for group in groups for position in group}

    @cached_property
    def own(self) -> dict[int, Row]:
        """The rows that say something of their own, by position."""
        rows = enumerate(self.rows)
        return {p: row for p, row in rows if row.draft.pieces and p not in self.shared}

    @cached_property
    def lone(self) -> set[int]:
        """Those of `own` whose author has no other."""
        works = Counter(author for row in self.own.values() for author in row.authors)
        return {p for p, row in self.own.items() if all(works[one] < 2 for one in row.authors)}

    @cached_property
    def halved(self) -> set[int]:
        """Those of `lone` whose risk can be estimated from their halves."""
        return {p for p in self.lone if is_long_enough(self.rows[p].draft.evened)}

    @cached_property
    def measurable(self) -> set[int]:
        """Those of `own` that some adversary can be tried on."""
        known = {author for row in self.known for author in row.authors}
        unmeasured = {p for p in self.lone - self.halved if not self.rows[p].authors & known}
        return self.own.keys() - unmeasured

    @property
    def known(self) -> list[Row]:
        return [*self.public, *self.previous]

    def trial_rows(self) -> list[tuple[int, Row]]:
        """List the texts that an outsider can be tried on, each with the position of its row.

        A lone author's text stands as its two halves.
        """
        texts = [(p, row) for p, row in self.own.items() if p not in self.lone]
        unused = count(-1, -1)
        for position in sorted(self.halved):
            row = self.rows[position]
            authors = row.authors or frozenset([next(unused)])
            scrubbed = halves("\n\n".join(row.scrubbed))
            for original, half in zip(halves(row.original), scrubbed, strict=True):
                draft = Draft.of(row.id, [half], row.draft.conventions)
                texts.append((position, Row(row.id, authors, original, [half], draft)))
        return texts

    def sample(self, size: int, seed: int) -> "Corpus":
        """Draw whole authors until there are about `size` rows."""
        if len(self.rows) <= size:
            return self
        works: dict[object, list[int]] = {}
        for position, row in enumerate(self.rows):
            works.setdefault(min(row.authors, default=(position,)), []).append(position)
        chosen: list[int] = []
        # However prolific they are, a sample needs many authors.
        most_each = max(size // len(works), size // 40)
        for own in random.Random(seed).sample(list(works.values()), len(works)):
            if len(chosen) < size:
                chosen += own[:most_each]
        return replace(self, rows=[self.rows[position] for position in sorted(chosen)])


def prepare(
    dataset: Dataset,
    public: Dataset | None,
    previous: Sequence[Dataset],
    *,
    allow: Collection[str],
    name_model: NameModel | None,
    seed: int,
    on_progress: OnProgress = ignore_progress,
) -> Corpus:
    """Scrub and even out a dataset. An adversary does the same to the texts that it holds."""
    datasets = [_shuffled(one or Dataset([]), seed) for one in (dataset, public, *previous)]
    numbers: dict[str, int] = {}
    for document in datasets[0]:
        for label in sorted(dataset.authors.get(document.id, ())):
            numbers.setdefault(label, len(numbers))
    if public and not any(numbers.keys() & labels for labels in public.authors.values()):
        raise InvalidInput(
            "No text of --outside has an author of the corpus. Both need the same labels."
        )

    scrubbed, found = _scrub(datasets[0], allow, name_model, on_progress)
    if not any(text.strip() for columns in scrubbed for text in columns):
        raise InvalidInput("No text has a word in it.")
    on_progress("reading capitals", 0, 0)
    conventions = Conventions.of([text for columns in scrubbed for text in columns])

    def rows(some: Dataset, texts: Sequence[Sequence[str]]) -> list[Row]:
        made: list[Row] = []
        evened = chain.from_iterable(
            map_in_processes(partial(_even, conventions), in_batches(texts))
        )
        for document, columns, first in zip(some, texts, evened, strict=True):
            labels = sorted(some.authors.get(document.id, ()))
            authors = frozenset(numbers.setdefault(label, len(numbers)) for label in labels)
            draft = Draft(document.id, first, first.pieces, conventions)
            made.append(Row(document.id, authors, document.text, columns, draft))
            if len(made) % BATCH_TEXTS == 0:
                on_progress("evening out", len(made), len(texts))
        return made

    own = rows(datasets[0], scrubbed)
    held = [rows(some, _scrub(some, allow, None, on_progress)[0]) for some in datasets[1:]]
    public_rows, *earlier = ([row for row in some if row.draft.pieces] for some in held)
    return Corpus(own, public_rows, [row for some in earlier for row in some], found)


def as_evened(rows: Sequence[Row]) -> list[Labelled]:
    return [Labelled(row.draft.evened, row.authors) for row in rows]


def _even(conventions: Conventions, rows: Sequence[Sequence[str]]) -> list[Evened]:
    return [Evened.of(columns, conventions) for columns in rows]


def _shuffled(dataset: Dataset, seed: int) -> Dataset:
    """Sort the documents and then shuffle them, so that the order of the rows changes nothing."""
    labels = without_placeholders(dataset.authors)
    documents = sorted(dataset, key=lambda one: (one.text, sorted(labels.get(one.id, ())), one.id))
    for document in documents:
        check_document(document)
    random.Random(seed).shuffle(documents)
    return replace(dataset, documents=documents, authors=labels)


def _scrub(
    dataset: Dataset, allow: Collection[str], name_model: NameModel | None, on_progress: OnProgress
) -> tuple[list[list[str]], dict[str, int]]:
    """Replace the direct identifiers in each document's columns, and count them by kind."""
    columns = [list(dataset.texts.get(one.id, {"": one.text}).values()) for one in dataset]
    texts = [text for own in columns for text in own]
    labels = [
        dataset.authors.get(d.id, ()) for d, own in zip(dataset, columns, strict=True) for _ in own
    ]
    if not texts:
        return [], {}
    found = find_identifiers(
        texts, labels, allow=allow, name_model=name_model, on_progress=on_progress
    )
    scrubbed = map(replace_identifiers, texts, found)
    kinds = Counter(identifier.kind for own in found for identifier in own)
    return [[next(scrubbed) for _ in own] for own in columns], dict(kinds.most_common())
