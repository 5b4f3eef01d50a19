"""What each stage adds on every corpus, without labels and with a style model from blog_train.

`python -m benchmarks.accuracy FOLDER` takes a model that was fitted on blog_train already.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import das
import das_linking
from benchmarks.common import DAS, WORK, data, dataset, percentages, report, timed
from das_linking.evaluation.intervals import paired_interval
from das_linking.ranking.reranking import DEPTH

CORPORA = ("blog_dev", "email", "product_reviews", "paper_abstracts", "novels_fr")
CUTOFFS = (1, 5, 10, 20)
PLAIN_TARGET = (71, 75.5, 80)
FITTED_TARGET = (76.5, 81, 85)
_BINS = 10


@dataclass
class Rankings:
    """For each target, whether each of its nearest twenty shares an author, after each stage."""

    authors: list[str] = field(default_factory=list)
    first: list[np.ndarray] = field(default_factory=list)
    second: list[np.ndarray] = field(default_factory=list)
    probabilities: list[np.ndarray] = field(default_factory=list)


def rank(name: str, model: das_linking.StyleModel | None) -> Rankings:
    # A novel's characters would give its other passages away.
    same = ["topic"] if name == "novels_fr" else []
    corpus = das.read_corpus(data(name), options=das.ReadOptions(metadata_fields=same))
    texts = [document.text for document in corpus]
    labels = [corpus.authors[document.id] for document in corpus]
    topics = np.array([document.metadata.get("topic", document.id) for document in corpus])
    topics = np.unique(topics, return_inverse=True)[1]
    copies = das_linking.find_near_duplicates(texts)
    works = defaultdict(list)
    for position, authors in enumerate(labels):
        for author in authors:
            works[author].append(position)

    def candidates(target: int) -> np.ndarray:
        allowed: np.ndarray = topics != topics[target]
        allowed[list(copies.get(target, ()))] = False
        return allowed

    siblings = [[other for author in authors for other in works[author]] for authors in labels]
    targets = [target for target in range(len(texts)) if candidates(target)[siblings[target]].any()]
    index = das_linking.Index(texts, style_model=model)
    if model:
        report(f"{name} is unlike the model's texts", str(index.unlike_model))
    found = index.search(
        [texts[t] for t in targets], DEPTH, candidates=lambda n: candidates(targets[n])
    )
    rankings = Rankings()
    for target, neighbours in zip(targets, found, strict=True):
        hits = np.isin(neighbours.positions, siblings[target])
        rankings.authors.append(min(labels[target]))
        rankings.first.append(hits[np.argsort(-neighbours.first_scores, kind="stable")][:20])
        rankings.second.append(hits[:20])
        if neighbours.probabilities is not None:
            rankings.probabilities.append(neighbours.probabilities[:20])
    return rankings


def linked(hits: list[np.ndarray]) -> np.ndarray:
    """A row for each target, and a column for each cutoff."""
    return np.column_stack([np.array(hits)[:, :k].any(axis=1) for k in CUTOFFS]).astype(float)


def calibration_error(probabilities: np.ndarray, truth: np.ndarray) -> float:
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    return float(abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))


def madison(model: das_linking.StyleModel | None) -> int:
    """For how many disputed Federalist essays the nearest one by a single author is Madison's."""
    essays = dataset("federalist")
    labels = [essays.authors.get(essay.id, frozenset()) for essay in essays]
    single = np.array([len(authors) == 1 for authors in labels])
    index = das_linking.Index([essay.text for essay in essays], style_model=model)
    disputed = [essay.text for essay in essays if essay.id not in essays.authors]
    found = index.search(disputed, 1, candidates=lambda _: single)
    return sum(labels[nearest.positions[0]] == {"Madison"} for nearest in found)


def measure(title: str, model: das_linking.StyleModel | None, aims: tuple[float, ...]) -> None:
    for name in CORPORA:
        found = rank(name, model)
        first = linked(found.first)
        second = linked(found.second)
        report(f"{title}, {name}, first stage", percentages(first.mean(axis=0).tolist()))
        low, high = paired_interval((second - first)[:, CUTOFFS.index(10)], found.authors)
        report(
            f"{title}, {name}, both stages",
            f"{percentages(second.mean(axis=0).tolist())}, at 10 {100 * low:+.1f} to {100 * high:+.1f}",
            "/".join(map(str, aims)) if name == "blog_dev" else "",
            bool((100 * second.mean(axis=0)[1:] >= aims).all()),
        )
        if found.probabilities:
            said = np.array(found.probabilities)
            truth = np.array(found.second)
            for what, places in (("first matches", 1), ("the top 20", 20)):
                error = calibration_error(said[:, :places].ravel(), truth[:, :places].ravel())
                figure = f"{100 * error:.1f} points"
                report(f"{title}, {name}, calibration error of {what}", figure, "5", error <= 0.05)
    essays = madison(model)
    report(f"{title}, Federalist", f"Madison for {essays} of 12", "11", essays >= 11)


def main() -> None:
    print(f"Figures are Rank@{'/'.join(map(str, CUTOFFS))}, and targets are from Rank@5 on.")
    with threadpool_limits(1, "blas"):
        measure("No labels", None, PLAIN_TARGET)
    folder = Path(sys.argv[1]) if sys.argv[1:] else WORK / "style-model"
    if not sys.argv[1:]:
        run = timed(*DAS, "fit", data("blog_train"), "--out", folder)
        figures = f"{run.seconds:.0f} s, {run.peak_gigabytes:.1f} GB\n{run.output}"
        report("Fitting blog_train", figures, "1,200 s", run.seconds <= 1200)
    with threadpool_limits(1, "blas"):
        measure("Style model", das.load_style_model(folder), FITTED_TARGET)


if __name__ == "__main__":
    main()
