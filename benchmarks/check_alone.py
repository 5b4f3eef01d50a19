"""How often `das check` without a background says "linked", for a writer's draft and a stranger's.

A hash of the label deals the authors into two halves. The first chooses the threshold, and the second
gives the figures. The verdicts here are from shared passages and points. Identifiers are left out,
since they link a draft whoever's texts stand beside it.
"""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import das
from benchmarks.common import data, report
from das._check.alone import LINKING_POINTS, gather_evidence
from das._check.writer import Writer

#: The threshold must lie above the points that this share of strangers reaches in each of these.
CHOOSING = ("blog_dev", "product_reviews", "email")
FALSE_ALARMS = 0.01
#: The number of own drafts in each corpus. Each comes with `STRANGERS` drafts by others.
DRAFTS = {
    "blog_dev": 250,
    "product_reviews": 250,
    "email": 250,
    "paper_abstracts": 150,
    "novels_fr": 75,
}
STRANGERS = 4
#: A writer gives one of these numbers of earlier texts, or all that they have.
EARLIER = (2, 5, 9, 20)


@dataclass(frozen=True)
class Trial:
    author: str
    is_own: bool
    points: float
    has_passage: bool

    @property
    def is_linked(self) -> bool:
        return self.has_passage or self.points >= LINKING_POINTS


def trials(name: str, half: int) -> Iterator[Trial]:
    """Check drafts of one half's authors. A novelist's earlier texts are from other novels."""
    fields = ["topic"] if name == "novels_fr" else []
    corpus = das.read_corpus(data(name), options=das.ReadOptions(metadata_fields=fields))
    works = defaultdict(list)
    for document in corpus:
        if labels := corpus.authors.get(document.id):
            works[min(labels)].append(document)
    authors = [
        author
        for author in sorted(works)
        if len(works[author]) >= 4 and hashlib.sha256(author.encode()).digest()[0] % 2 == half
    ]
    chance = random.Random(half)
    chance.shuffle(authors)
    for number in range(DRAFTS[name]):
        author = authors[number % len(authors)]
        draft, *rest = chance.sample(works[author], len(works[author]))
        apart = [one for one in rest if not fields or one.metadata != draft.metadata]
        mine = apart[: chance.choice(EARLIER)]
        coauthors = set().union(*(corpus.authors[one.id] for one in works[author]))
        others = (chance.choice(works[chance.choice(authors)]) for _ in range(10 * STRANGERS))
        strangers = [one for one in others if coauthors.isdisjoint(corpus.authors[one.id])]
        for one in [draft, *strangers[:STRANGERS]] if mine else []:
            found = gather_evidence(Writer.of(one.text, mine, ignore_versions=False))
            yield Trial(author, one is draft, found.points, bool(found.passages))


def linked(some: Sequence[Trial]) -> str:
    """Give the share that was linked, with a 95% interval from resampling the writers."""
    by_author = defaultdict(list)
    for trial in some:
        by_author[trial.author].append(trial.is_linked)
    counts = np.array([(sum(own), len(own)) for own in by_author.values()])
    totals = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(axis=1)
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    # Resampling cannot widen a count of none, which the rule of three bounds.
    high = max(high, 3 / len(some))
    hits = counts[:, 0].sum()
    return (
        f"{hits} of {len(some)} linked, {hits / len(some):.1%} ({low:.1%} to {high:.1%}); "
        f"{sum(trial.has_passage for trial in some)} by a passage; {len(counts)} writers"
    )


def main() -> None:
    reached = {
        name: np.quantile([t.points for t in trials(name, 0) if not t.is_own], 1 - FALSE_ALARMS)
        for name in CHOOSING
    }
    figures = ", ".join(f"{name} {points:.1f}" for name, points in reached.items())
    title = f"Points that {FALSE_ALARMS:.0%} of the first half's strangers reach"
    report(title, figures, f"under {LINKING_POINTS:.0f}", max(reached.values()) < LINKING_POINTS)
    for name in DRAFTS:
        done = list(trials(name, 1))
        report(f"{name}, own drafts", linked([trial for trial in done if trial.is_own]))
        report(f"{name}, strangers", linked([trial for trial in done if not trial.is_own]))


if __name__ == "__main__":
    main()
