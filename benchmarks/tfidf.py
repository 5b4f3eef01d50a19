"""The do-it-yourself audit: scikit-learn's character 4-gram TF-IDF, and cosine.

python -m benchmarks.tfidf CORPUS.jsonl.gz TARGETS
"""

import gzip
import json
import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

if __name__ == "__main__":
    with gzip.open(sys.argv[1]) as lines:
        rows = list(map(json.loads, lines))
    authors = np.array([row["authors"][0] for row in rows])
    vectorizer = TfidfVectorizer(
        analyzer="char", ngram_range=(4, 4), lowercase=False, sublinear_tf=True, dtype=np.float32
    )
    vectors = vectorizer.fit_transform(row["text"] for row in rows)
    transposed = vectors.T.tocsr()
    hits = []
    for targets in np.array_split(np.arange(int(sys.argv[2])), 6):
        cosines = (vectors[targets] @ transposed).toarray()
        cosines[np.arange(len(targets)), targets] = -1
        nearest = np.argpartition(-cosines, 20)[:, :20]
        hits += (authors[nearest] == authors[targets, None]).any(axis=1).tolist()
    print(np.mean(hits))
