"""Compares the audit's strongest adversary with scikit-learn's classifiers, and measures its cost."""

import random
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import das
from benchmarks.common import data, report
from das_linking import find_near_duplicates
from das_linking.ranking.classifier import Classifier
from das_linking.ranking.layout import Layout
from das_linking.ranking.profiles import Pooler

#: How many texts of each author are known, and at most how many others are targets.
SPLITS = {
    "email": (35, 15),
    "blog_dev": (4, 6),
    "blog_train": (4, 6),
    "product_reviews": (4, 3),
    "paper_abstracts": (3, 3),
    "federalist": (4, 50),
}
AUTHORS = 150
EMAIL_TARGET = 0.81
COST_TARGETS = 1000


@dataclass(frozen=True)
class Row:
    text: str
    author: str
    known: bool


def works(name: str, *fields: str) -> dict[str, list[das.Document]]:
    """Shuffle a corpus, and group it by author. A joint text goes to the first in the alphabet."""
    corpus = das.read_corpus(data(name), options=das.ReadOptions(metadata_fields=fields))
    grouped = defaultdict(list)
    for document in random.Random(0).sample(corpus.documents, len(corpus)):
        if authors := corpus.authors.get(document.id):
            grouped[min(authors)].append(document)
    return grouped


def splits_by_count(name: str, known: int, targets: int) -> Iterator[list[Row]]:
    """Draw a sample of authors, and then deal the others into further samples of its size."""
    able = sorted((author, own) for author, own in works(name).items() if len(own) > known)
    first = dict(random.Random(0).sample(able, min(AUTHORS, len(able))))
    yield _rows(first.items(), known, targets)
    others = [(author, own) for author, own in able if author not in first]
    random.Random(1).shuffle(others)
    for start in range(0, len(others) - AUTHORS + 1, AUTHORS):
        yield _rows(others[start : start + AUTHORS], known, targets)


def _rows(authors: Iterable[tuple[str, list[das.Document]]], known: int, targets: int) -> list[Row]:
    return [
        Row(document.text, author, number < known)
        for author, own in authors
        for number, document in enumerate(own[: known + targets])
    ]


def split_by_topic(name: str) -> list[Row]:
    """Make one topic of each author the targets, so that no subject is on both sides."""
    return [
        Row(document.text, author, document.metadata["topic"] != own[0].metadata["topic"])
        for author, own in works(name, "topic").items()
        for document in own
    ]


def without_leaks(rows: Sequence[Row]) -> list[Row]:
    """Drop what the audit would not use: copies of targets, and targets without a known text."""
    copies = find_near_duplicates([row.text for row in rows])
    known = [
        row
        for place, row in enumerate(rows)
        if row.known and all(rows[other].known for other in copies.get(place, ()))
    ]
    suspects = {row.author for row in known}
    return known + [row for row in rows if not row.known and row.author in suspects]


def by_audit(rows: Sequence[Row]) -> dict[str, float]:
    documents = [
        das.Document(str(n), row.text, {"known": str(row.known)}) for n, row in enumerate(rows)
    ]
    authors = {str(n): frozenset([row.author]) for n, row in enumerate(rows)}
    options = das.AuditOptions(queries=None, known=["known=true"])
    found = das.audit(das.InProcess(), das.Dataset(documents, authors), options)
    return {name: result.first for name, result in found.adversaries.items()}


def by_scikit_learn(rows: Sequence[Row]) -> dict[str, float]:
    known = [row for row in rows if row.known]
    targets = [row for row in rows if not row.known]
    tfidf = make_union(
        TfidfVectorizer(
            analyzer="char", ngram_range=(2, 4), lowercase=False, sublinear_tf=True, min_df=2
        ),
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2),
    )
    seen = tfidf.fit_transform([row.text for row in known])
    unseen = tfidf.transform([row.text for row in targets])
    models = {"ridge": RidgeClassifier(), "linear SVM": LinearSVC(random_state=0)}
    for model in models.values():
        model.fit(seen, [row.author for row in known])
    truth = [row.author for row in targets]
    return {name: float(model.score(unseen, truth)) for name, model in models.items()}


def compare(name: str, split: Sequence[Row]) -> None:
    rows = without_leaks(split)
    ours = by_audit(rows)
    baselines = by_scikit_learn(rows)
    strongest = max(ours.values())
    authors = len({row.author for row in rows})
    known = sum(row.known for row in rows)
    report(
        f"{name}, {authors} authors, {known} known, {len(rows) - known} targets",
        ", ".join(f"{who} {100 * first:.1f}" for who, first in (ours | baselines).items()),
        "no baseline is stronger",
        strongest >= max(baselines.values()),
    )
    if name == "email":
        met = strongest >= EMAIL_TARGET
        report("The strongest on email", f"{strongest:.1%}", f"{EMAIL_TARGET:.0%}", met)


def cost(scores: Callable[[], Iterable[object]]) -> tuple[float, float]:
    """Measure the seconds of CPU, and the peak of gigabytes allocated, to go through all scores."""
    tracemalloc.start()
    started = time.process_time()
    for _ in scores():
        pass
    seconds = time.process_time() - started
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 1e9


def compare_costs() -> None:
    """Give both adversaries two texts by each author of `blog_train` who has a third for a target."""
    authors = [own for own in works("blog_train").values() if len(own) > 2]
    texts = [document.text for own in authors for document in own[:2]]
    suspects = [[place, place + 1] for place in range(0, len(texts), 2)]
    shown = [own[2].text for own in authors[:COST_TARGETS]]
    targets = [[len(texts) + place] for place in range(len(shown))]
    layout = Layout.of([*texts, *shown], texts)
    profile = cost(lambda: Pooler(layout).scores(targets, suspects))
    trained = cost(lambda: Classifier(Pooler(layout)).scores(targets, suspects))
    for what, ours, base in zip(("Seconds of CPU", "Gigabytes"), trained, profile, strict=True):
        figures = f"trained {ours:.1f}, profile {base:.1f}: {ours / base:.1f} times"
        report(f"{what} at {len(suspects):,} authors", figures)


def main() -> None:
    with threadpool_limits(1, "blas"):
        for name, (known, targets) in SPLITS.items():
            splits = splits_by_count(name, known, targets)
            compare(name, next(splits))
            # The baselines come nearest here, so one sample cannot say who is ahead.
            if name == "paper_abstracts":
                for split in splits:
                    compare(f"{name}, other authors", split)
        compare("novels_fr", split_by_topic("novels_fr"))
        compare_costs()


if __name__ == "__main__":
    main()
