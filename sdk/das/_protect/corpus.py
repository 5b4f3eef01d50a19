"""A labelled corpus as the protector sees it: shuffled, with authors as numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from das._audit.folds import deal, tied_groups
from das._audit.settings import AuditOptions
from das._audit.truth import Truth
from das._editing.evening import even_out
from das._protect.links import Authors, Siblings
from das._readers.corpus import Dataset
from das._types import Document
from das.errors import InvalidInput
from das.labels import without_placeholders
from das.limits import check_document


@dataclass(frozen=True)
class Public:
    """Texts that anyone can read already."""

    texts: Sequence[str] = ()
    evened: Sequence[str] = ()
    authors: Authors = ()


class Corpus:
    """The documents to protect. Their positions do not depend on the order of the rows."""

    def __init__(self, dataset: Dataset, outside: Dataset | None, seed: int) -> None:
        for document in (*dataset, *(outside or ())):
            check_document(document)
        truth = Truth(dataset, AuditOptions(seed=seed))
        self.documents: Sequence[Document] = truth.originals
        self._numbers: dict[str, int] = {}
        self.authors = [self._numbered(dataset, document) for document in self.documents]
        self.public = self._public(outside) if outside else Public()
        siblings = Siblings([*self.authors, *self.public.authors])
        #: The documents that have another by their author, here or among the public texts.
        self.measurable = {p for p, own in enumerate(self.authors) if len(siblings.of(own)) > 1}
        if not self.measurable:
            raise InvalidInput(
                "No two documents share an author, so there is no link to break. Give the authors' "
                "public texts with --outside."
            )
        #: Each has about half of every author's texts. Near-duplicates stay together.
        self.halves = deal(truth, tied_groups(truth, truth.present), 2, f"{seed}/outside")

    def usual_texts(self, positions: Sequence[int]) -> list[int]:
        """How many of these each author with several texts wrote."""
        works = Counter(a for p in positions if p in self.measurable for a in self.authors[p])
        return list(works.values())

    def _numbered(self, dataset: Dataset, document: Document) -> frozenset[int]:
        labels = sorted(dataset.authors.get(document.id, ()))
        return frozenset(self._numbers.setdefault(one, len(self._numbers)) for one in labels)

    def _public(self, outside: Dataset) -> Public:
        outside = replace(outside, authors=without_placeholders(outside.authors))
        known = set(range(len(self._numbers)))
        documents = sorted(outside, key=lambda document: document.text)
        authors = [self._numbered(outside, document) for document in documents]
        if not any(own & known for own in authors):
            raise InvalidInput(
                "No text of --outside has an author of the corpus. Both need the same labels."
            )
        texts = [document.text for document in documents]
        return Public(texts, [even_out(text) or "." for text in texts], authors)
