"""Lets an audit estimate the risk of a corpus in which nobody has two texts, such as a survey."""

from collections import Counter
from dataclasses import replace

from das._audit.outcome import Verdict
from das._measure.halves import OVERSTATES, halves, is_long_enough
from das._readers.corpus import Dataset

_LEAST_LONG_SHARE = 2 / 3


def has_only_lone_texts(dataset: Dataset) -> bool:
    works = Counter(label for labels in dataset.authors.values() for label in labels)
    return max(works.values(), default=1) < 2


def in_halves(dataset: Dataset) -> Dataset:
    """Make each text two, with the ids ID#1 and ID#2, and an author of their own."""
    documents = []
    authors = {}
    for number, document in enumerate(sorted(dataset, key=lambda one: one.text)):
        for part, text in enumerate(filter(None, halves(document.text)), start=1):
            documents.append(replace(document, id=f"{document.id}#{part}", text=text))
            authors[documents[-1].id] = frozenset([str(number)])
    return replace(dataset, documents=documents, authors=authors)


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
