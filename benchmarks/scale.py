"""How indexing and retrieval grow from 15,000 documents to 106,384."""

import random

from benchmarks.common import data, dataset, report
from benchmarks.sizing import Sizing, measure

TARGETS = 300


def measure_corpus(name: str) -> Sizing:
    corpus = dataset(name)
    text_bytes = sum(len(document.text.encode()) for document in corpus)
    targets = random.Random(0).sample(sorted(corpus.authors), TARGETS + 1)
    sizing = measure(name, data(name), text_bytes, targets)
    report(f"Disk for {name}", f"{sizing.disk_ratio:.1f} times", "15", sizing.disk_ratio <= 15)
    return sizing


def main() -> None:
    small = measure_corpus("blog_dev")
    large = measure_corpus("blog_train")
    indexing = large.indexing_seconds / small.indexing_seconds
    retrieving = large.target_seconds / small.target_seconds
    report("Indexing", f"{indexing:.1f} times as long", "9", indexing <= 9)
    report("Memory for blog_train", f"{large.gigabytes:.1f} GB", "6", large.gigabytes <= 6)
    report("Retrieving", f"{retrieving:.1f} times as long", "9", retrieving <= 9)


if __name__ == "__main__":
    main()
