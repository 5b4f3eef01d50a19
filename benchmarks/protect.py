"""What `das protect` achieves and costs, examined by scikit-learn and by texts that it never saw.

`python -m benchmarks.protect release` or `outside` runs one part, and corpora's names may follow.
"""

import json
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import das
import das_linking
from benchmarks.common import DAS, Run, dataset, report, timed

CORPORA = ("blog_dev", "email", "product_reviews")
AUTHORS = 300
TEXTS = 10
GIVEN = 6

#: Texts, each with its author.
Labelled = Sequence[tuple[str, str]]


def works(name: str) -> list[Labelled]:
    """Up to ten texts each, by authors who have at least five."""
    corpus = dataset(name)
    by_author = defaultdict(list)
    for document in random.Random(0).sample(corpus.documents, len(corpus)):
        author = min(corpus.authors[document.id])
        by_author[author].append((document.text, author))
    able = [by_author[author][:TEXTS] for author in sorted(by_author)]
    able = [own for own in able if len(own) >= TEXTS // 2]
    return list(random.Random(0).sample(able, min(AUTHORS, len(able))))


def write_corpus(texts: Labelled, folder: str) -> Path:
    path = Path(folder, "corpus.jsonl")
    rows = ({"id": n, "text": text, "author": author} for n, (text, author) in enumerate(texts))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def protect(texts: Labelled, folder: str, *options: str) -> tuple[Run, Labelled]:
    """The command's run, and the release as it was written, with its authors."""
    out = Path(folder, "release.jsonl")
    key = Path(folder, "key.csv")
    files = (write_corpus(texts, folder), "--out", out, "--key", key)
    run = timed(*DAS, "protect", *files, "--format", "json", *options)
    originals = dict(line.split(",") for line in key.read_text().splitlines())
    return run, [(one.text, texts[int(originals[one.id])][1]) for one in das.read_corpus(out)]


def tfidf_linked(texts: Labelled) -> float:
    vectorizer = TfidfVectorizer(
        analyzer="char", ngram_range=(4, 4), lowercase=False, sublinear_tf=True, dtype=np.float32
    )
    vectors = vectorizer.fit_transform(text for text, _ in texts)
    authors = np.array([author for _, author in texts])
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, -1)
    nearest = np.argpartition(-cosines, 10)[:, :10]
    return float((authors[nearest] == authors[:, None]).any(axis=1).mean())


def linked_from_outside(released: Labelled, held: Labelled, prepare: Callable[[str], str]) -> float:
    index = das_linking.Index([prepare(text) for text, _ in held])
    found = index.search([prepare(text) for text, _ in released], 10)
    return fmean(
        any(held[position][1] == author for position in nearest.positions.tolist())
        for (_, author), nearest in zip(released, found, strict=True)
    )


def measure_release(name: str) -> None:
    texts = [text for own in works(name) for text in own]
    with tempfile.TemporaryDirectory() as folder:
        audit = timed(*DAS, "audit", write_corpus(texts, folder), "--format", "json")
        run, released = protect(texts, folder)
    found = json.loads(run.output)
    before = found["before"]
    after = found["after"]
    withheld = found["withheld"] / len(texts)
    report(
        f"{name}, {len(texts):,} texts, linked within",
        f"{before['within']:.1%} to {after['within']:.1%}, chance {after['chance']['within']:.1%}",
        "15%",
        after["within"] <= 0.15,
    )
    report("  Words changed", f"{found['changed']:.1%}", "12%", found["changed"] <= 0.12)
    report("  Rows withheld", f"{withheld:.1%}", "5%", withheld <= 0.05)
    ratio = run.seconds / audit.seconds
    report(
        "  Time against an audit",
        f"{run.seconds:.0f} s against {audit.seconds:.1f} s, {ratio:.1f} times, "
        f"in {run.peak_gigabytes:.1f} GB",
        "20",
        ratio <= 20,
    )
    plain = tfidf_linked(texts)
    left = tfidf_linked(released)
    report("  scikit-learn", f"{plain:.1%} to {left:.1%}", "half", left <= plain / 2)
    report("  Outside, as reported", f"{before['outside']:.1%} to {after['outside']:.1%}")
    for kind, one in after["adversaries"].items():
        earlier = before["adversaries"][kind]["first"]
        report(f"  {kind}", f"{earlier:.1%} to {one['first']:.1%}, chance {one['chance']:.1%}")
    report("  Other rankers", str({k: round(v, 3) for k, v in after["other_rankers"].items()}))
    report("  Meaning", str(found["meaning"]))


def measure_outside(name: str) -> None:
    """The command gets six in ten of each author's texts, and the adversary the others."""
    given: list[tuple[str, str]] = []
    held: list[tuple[str, str]] = []
    for own in works(name):
        cut = round(len(own) * GIVEN / TEXTS)
        given += own[:cut]
        held += own[cut:]
    with tempfile.TemporaryDirectory() as folder:
        run, released = protect(given, folder, "--meaning-model", "none")
    found = json.loads(run.output)
    reported = found["after"]["outside"]
    before = linked_from_outside(given, held, str)
    # Evening a released text again turns its masks into full stops, so they are taken out first.
    real = linked_from_outside(
        released, held, lambda text: das.even_out(text.replace("[\u2026]", ""))
    )
    report(
        f"{name}, {len(given):,} given and {len(held):,} never given, linked from outside",
        f"{before:.1%} to {real:.1%}, with {found['changed']:.1%} of words changed and "
        f"{found['withheld']} rows withheld",
        "45%",
        real <= 0.45,
    )
    report(
        "  As reported",
        f"{reported:.1%}, chance {found['after']['chance']['outside']:.1%}",
        "within 5 points",
        abs(reported - real) <= 0.05,
    )


def main() -> None:
    parts = {"release": measure_release, "outside": measure_outside}
    for part in sys.argv[1:2] or parts:
        for name in sys.argv[2:] or CORPORA:
            parts[part](name)


if __name__ == "__main__":
    main()
