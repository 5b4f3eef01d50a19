"""An outsider built from scikit-learn alone, to check what `das protect` reports of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import FeatureUnion, make_union

#: Texts, each with its author.
Labelled = Sequence[tuple[str, str]]

_BATCH = 2000


@dataclass(frozen=True)
class Named:
    named: float
    exposed: float
    #: `named` where each row's scores are blended with those of its nearest released row.
    rejoined: float


def tfidf() -> FeatureUnion:
    shared = {"sublinear_tf": True, "dtype": np.float32}
    characters = TfidfVectorizer(
        analyzer="char", ngram_range=(3, 4), lowercase=False, min_df=2, **shared
    )
    return make_union(characters, TfidfVectorizer(ngram_range=(1, 2), **shared))


def name_authors(released: Labelled, held: Labelled) -> Named:
    """Train a ridge on the texts that are held, and name the author of each released row."""
    vectorizer = tfidf()
    known = vectorizer.fit_transform([text for text, _ in held])
    asked = vectorizer.transform([text for text, _ in released])
    suspects, labels = np.unique([author for _, author in held], return_inverse=True)
    wanted = np.eye(len(suspects), dtype=np.float32)[labels]
    kernel = _products(known, known) + 1
    kernel[np.diag_indices(len(held))] += 1
    weights = solve(kernel, wanted - wanted.mean(axis=0), assume_a="pos", overwrite_a=True)
    scores = asked @ (known.T @ weights) + weights.sum(axis=0)

    authors = np.array([author for _, author in released])
    right = suspects[scores.argmax(axis=1)] == authors
    surest = np.argsort(-np.ptp(np.sort(scores, axis=1)[:, -2:], axis=1))
    holds = np.flatnonzero(right[surest].cumsum() >= 0.9 * np.arange(1, len(right) + 1))
    surest = surest[: holds[-1] + 1 if len(holds) else 0]
    cosines = _products(asked, asked)
    np.fill_diagonal(cosines, -1)
    blended = scores + 0.3 * scores[cosines.argmax(axis=1)]
    return Named(
        named=float(right.mean()),
        exposed=len(set(authors[surest][right[surest]])) / len(set(authors)),
        rejoined=float((suspects[blended.argmax(axis=1)] == authors).mean()),
    )


def _products(rows: csr_matrix, others: csr_matrix) -> np.ndarray:
    columns = others.T.tocsr()
    starts = range(0, rows.shape[0], _BATCH)
    return np.vstack([(rows[start : start + _BATCH] @ columns).toarray() for start in starts])
