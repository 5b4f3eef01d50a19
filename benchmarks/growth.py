"""What an addition costs through a running server, and what frozen statistics cost in accuracy."""

import random
import tempfile
import time
from collections.abc import Sequence
from statistics import mean, median

import numpy as np

import das
from benchmarks.common import DAS, dataset, report, server

ADDED = 10
ADDITIONS = 40
TARGETS = 4000
RESAMPLES = 2000


def seconds_to_index(client: das.Client, name: str, documents: Sequence[das.Document]) -> float:
    started = time.perf_counter()
    client.index(name, documents)
    return time.perf_counter() - started


def shuffled(corpus: das.Dataset) -> list[das.Document]:
    return random.Random(0).sample(corpus.documents, len(corpus))


def measure_cost(client: das.Client, name: str) -> None:
    documents = shuffled(dataset(name))
    held_back = ADDED * ADDITIONS
    building = seconds_to_index(client, name, documents[held_back:])
    adding = [
        seconds_to_index(client, name, documents[start : start + ADDED])
        for start in range(0, held_back, ADDED)
    ]
    client.delete_corpus(name)
    report(
        f"Adding {ADDED} texts to {name}, {ADDITIONS} times",
        f"mean {mean(adding):.2f} s against {building:.0f} s to build it, {mean(adding) / building:.2%}; "
        f"median {median(adding):.2f} s, first {adding[0]:.2f} s, slowest {max(adding):.2f} s",
        "2%",
        mean(adding) <= 0.02 * building,
    )


def linked(client: das.Client, corpus: das.Dataset, targets: Sequence[str]) -> list[bool]:
    authors = corpus.authors
    results = client.search_many("grown", targets, das.SearchOptions(top_k=10))
    return [
        any(authors[m.id] & authors[result.target] for m in result.matches) for result in results
    ]


def measure_accuracy(client: das.Client) -> None:
    """The additions are whole new authors, of whom the statistics know nothing."""
    corpus = dataset("blog_dev")
    authors = sorted({min(labels) for labels in corpus.authors.values()})
    random.Random(0).shuffle(authors)
    places = {author: place for place, author in enumerate(authors)}
    documents = sorted(corpus, key=lambda document: places[min(corpus.authors[document.id])])
    fitted = int(len(documents) / 1.1) + 1
    client.index("grown", documents[:fitted])
    for start in range(fitted, len(documents), 100):
        summary = client.index("grown", documents[start : start + 100])
    assert summary.corpus.contents.added_since_fit == len(documents) - fitted

    ids = [document.id for document in documents]
    groups = {"any text": random.Random(0).sample(ids, TARGETS), "added texts": ids[fitted:]}
    frozen = {name: linked(client, corpus, targets) for name, targets in groups.items()}
    client.index("grown", [])
    for name, targets in groups.items():
        fresh = linked(client, corpus, targets)
        gains = 100 * (np.array(frozen[name], float) - fresh)
        resampled = np.random.default_rng(0).choice(gains, (RESAMPLES, len(gains))).mean(axis=1)
        low, high = np.percentile(resampled, [2.5, 97.5])
        report(
            f"Rank@10 just before a refit, for {name}",
            f"{100 * mean(frozen[name]):.1f} against {100 * mean(fresh):.1f} in a fresh index, "
            f"{gains.mean():+.2f} ({low:+.2f} to {high:+.2f})",
            "within 0.5",
            abs(gains.mean()) <= 0.5,
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        command = ("serve", "all", "--home", home, "--listen", "127.0.0.1:0", "--judge", "none")
        with (
            server(*DAS, *command, "--log-level", "error") as address,
            das.Client(address) as client,
        ):
            measure_cost(client, "blog_dev")
            measure_accuracy(client)
            measure_cost(client, "blog_train")


if __name__ == "__main__":
    main()
