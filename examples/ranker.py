"""Another ranker, to be scored beside DAS's on the same targets:

    python examples/ranker.py CORPUS > words.run
    das audit CORPUS --run words.run

It ranks by the cosine of the counts of the commonest words, after Burrows's Delta.
"""

import re
import sys
from collections import Counter

import numpy as np

import das
from das.trec import run_lines

WORDS = 300
# More than the audit's 20, since it passes over near-duplicates and what --exclude-same names.
DEPTH = 100


def vectors_of(texts: list[str]) -> np.ndarray:
    counts = [Counter(re.findall(r"\w+", text.lower())) for text in texts]
    spread = Counter(word for own in counts for word in own)
    common = [word for word, _ in spread.most_common(WORDS)]
    shares = np.array([[own[word] / max(own.total(), 1) for word in common] for own in counts])
    standard = (shares - shares.mean(axis=0)) / (shares.std(axis=0) + 1e-9)
    return np.asarray(standard / (np.linalg.norm(standard, axis=1, keepdims=True) + 1e-9))


def main() -> None:
    documents = das.read_corpus(*sys.argv[1:], labelled=False).documents
    vectors = vectors_of([document.text for document in documents])
    for target, vector in zip(documents, vectors, strict=True):
        scores = vectors @ vector
        nearest = [(documents[n].id, float(scores[n])) for n in np.argsort(-scores)[:DEPTH]]
        others = [(name, score) for name, score in nearest if name != target.id]
        print(*run_lines(target.id, others, "words"), sep="\n")


if __name__ == "__main__":
    main()
