"""Lets an audit estimate the risk of a corpus in which nobody has two texts, such as a survey."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from das._audit.outcome import Verdict
from das._audit.settings import ReleasedTexts
from das._measure.halves import OVERSTATES, halves, is_long_enough
from das._readers.corpus import Dataset

_LEAST_LONG_SHARE = 2 / 3
# It parts a text's id from the number of its half.
_HALF = "\0"


def has_only_lone_texts(dataset: Dataset) -> bool:
    works = Counter(label for labels in dataset.authors.values() for label in labels)
    return max(works.values(), default=1) < 2


def in_halves(dataset: Dataset) -> Dataset:
    """Make each text two, with an author of their own."""
    documents = []
    authors = {}
    for number, document in enumerate(sorted(dataset, key=lambda one: one.text)):
        for part, text in enumerate(filter(None, halves(document.text)), start=1):
            documents.append(replace(document, id=f"{document.id}{_HALF}{part}", text=text))
            authors[documents[-1].id] = frozenset([str(number)])
    return replace(dataset, documents=documents, authors=authors)


def rewritten_in_halves(rewritten: Mapping[str, str], halved: Dataset) -> Mapping[str, str]:
    """Cut each rewritten text as its original was cut. One without an original keeps its id."""
    cut = ReleasedTexts(rewritten) if isinstance(rewritten, ReleasedTexts) else dict(rewritten)
    for document in halved:
        name, _, part = document.id.rpartition(_HALF)
        if name in rewritten:
            cut.pop(name, None)
            cut[document.id] = halves(rewritten[name])[int(part) - 1]
    return cut


def whole_id(name: str) -> str:
    """Give the id of the text that a half was cut from. Any other id stays as it is."""
    return name.partition(_HALF)[0]


def as_an_estimate(verdict: Verdict, dataset: Dataset) -> Verdict:
    """Say what a verdict on halves is worth. Short ones can show a risk, but not rule one out."""
    long = sum(is_long_enough(document.text) for document in dataset)
    if long >= _LEAST_LONG_SHARE * len(dataset) or verdict.level == "strong":
        return replace(verdict, sentence=f"{verdict.sentence} {OVERSTATES}")
    return Verdict(
        "unmeasured",
        "No author has two texts, and most are too short to be measured by their halves, so the risk "
        "is unknown: do not take this as safe.",
        ["Add other texts by the same people, with the same labels."],
    )
