"""The audit's adversaries and verdicts: on true labels, on shuffled ones, and against outside texts.

`python -m benchmarks.verdicts adversaries`, `shuffled` or `thresholds` runs one part.
"""

import random
import sys
from collections import Counter
from statistics import fmean

import das
import das_linking
from benchmarks.common import data, dataset, report

CORPORA = ("blog_dev", "email", "product_reviews", "paper_abstracts", "novels_fr", "federalist")
SEEDS = 20
OUTSIDE_TEXTS = 1000


def sample(corpus: das.Dataset, authors: int, seed: int) -> das.Dataset:
    chosen = set(random.Random(seed).sample(sorted(set(corpus.authors.values()), key=min), authors))
    documents = [document for document in corpus if corpus.authors[document.id] in chosen]
    return das.Dataset(documents, {one.id: corpus.authors[one.id] for one in documents})


def shuffled(corpus: das.Dataset, seed: int) -> das.Dataset:
    labels = random.Random(seed).sample(list(corpus.authors.values()), len(corpus))
    return das.Dataset(corpus.documents, dict(zip(corpus.authors, labels, strict=True)))


def measure_adversaries() -> None:
    for name in CORPORA:
        same = ["topic"] if name == "novels_fr" else []
        corpus = das.read_corpus(data(name), options=das.ReadOptions(metadata_fields=same))
        options = das.AuditOptions(
            adversaries=("text", "profile", "account"),
            exclude_same=same,
            queries=None if name == "blog_dev" else 2000,
        )
        found = das.audit(das.InProcess(), corpus, options)
        level = found.verdict.level
        report(f"{name}, verdict", level, "not chance", level != "chance")
        for kind, one in found.adversaries.items():
            alarms = one.false_accusations
            cautious = (
                f"; cautious {alarms.recall.value:.1%}, falsely {alarms.rate.value:.1%}"
                if alarms
                else ""
            )
            report(
                f"{name}, {kind}",
                f"{one.first:.1%} of {one.targets:,}, chance {one.chance:.2%}{cautious}",
            )
        if name == "blog_dev":
            lead = found.adversaries["profile"].first - found.adversaries["text"].first
            account = found.adversaries["account"].first
            report("Profile over text", f"{100 * lead:+.1f} points", "10", lead >= 0.1)
            report("Accounts of five texts", f"{account:.1%}", "90%", account >= 0.9)


def measure_shuffled() -> None:
    blogs = dataset("blog_dev")
    for texts in (200, 2000):
        for among in ((), (2,)):
            levels: Counter[str] = Counter()
            for seed in range(SEEDS):
                corpus = shuffled(sample(blogs, texts // 10, seed), seed)
                options = das.AuditOptions(one_to_many=among, seed=seed)
                levels[das.audit(das.InProcess(), corpus, options).verdict.level] += 1
            title = f"Shuffled labels, {texts:,} texts{', among two authors' if among else ''}"
            report(
                title, str(dict(levels)), f"chance in {SEEDS - 1}", levels["chance"] >= SEEDS - 1
            )


def measure_thresholds() -> None:
    """Every match of a text from blog_train is false: its author is not in blog_dev."""
    blogs = dataset("blog_dev")
    others = [document.text for document in dataset("blog_train")]
    for texts, seeds in ((100, 10), (1000, 6), (15_000, 1)):
        claimed = []
        real = []
        for seed in range(seeds):
            corpus = sample(blogs, texts // 10, seed)
            options = das.AuditOptions(adversaries=["text"], seed=seed)
            links = das.audit(das.InProcess(), corpus, options).false_links
            assert links
            index = das_linking.Index([document.text for document in corpus], second_stage=False)
            found = index.search(random.Random(seed).sample(others, OUTSIDE_TEXTS), 1)
            claimed.append(links.rate.value)
            real.append(fmean(nearest.scores[0] >= links.threshold for nearest in found))
        report(
            f"False links of outside texts against {texts:,}",
            f"{fmean(real):.1%} ({min(real):.1%} to {max(real):.1%} over {seeds} corpora), "
            f"where the audit said {fmean(claimed):.1%}",
            "5%, within two points",
            fmean(real) <= 0.07,
        )


def main() -> None:
    parts = {
        "adversaries": measure_adversaries,
        "shuffled": measure_shuffled,
        "thresholds": measure_thresholds,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
