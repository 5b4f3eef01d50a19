"""Learns a style model from labelled texts, in the caller's process: labels reach no service.

It is linear discriminant analysis, as in speaker verification: the directions in which authors
differ most, measured against how much each differs from text to text.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from das import Progress
from das.errors import InvalidInput
from das.labels import check_labels
from das_embedder.embedder import style_embeddings
from das_retriever.scoring import Floats
from das_retriever.style_model import DIMENSIONS, FILE_NAME, StyleModel, model_input, short_digests
from das_serving.features import SLOT_BITS, STYLE_FEATURES, View
from das_serving.messages import digest

if TYPE_CHECKING:
    from das import Dataset

OnProgress = Callable[[Progress], None]

# How many of each view's commonest features the model reads.
_VOCABULARY = {
    View.COMMON_TOKENS: 2500,
    View.TOKEN_PAIRS: 1000,
    View.CHARACTERS: 2500,
    View.SHORT_SHAPES: 700,
    View.LONG_SHAPES: 1500,
    View.EDGES: 300,
}
_MIN_AUTHORS = 5
_BATCH = 2000


@dataclass(frozen=True)
class Fit:
    path: Path
    #: What it learned from: the distinct texts with one author, who has two or more.
    documents: int
    authors: int
    dimensions: int
    warnings: Sequence[str]


def fit(
    dataset: "Dataset", out: str | os.PathLike[str], *, on_progress: OnProgress | None = None
) -> Fit:
    """Learn a style model and save it in the folder `out`, for `start(style_model=out)`."""
    report, path = on_progress or (lambda _: None), Path(out, FILE_NAME)
    warnings = check_labels(dataset)
    texts, authors = _examples(dataset)
    partial_file = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_file.touch(mode=0o600)
        vocabulary = _vocabulary(texts, report)
        projection, offset = _discriminants(
            _inputs(texts, vocabulary, report), np.array(authors), report
        )
        fitted_on = np.sort(short_digests(map(digest, texts)))
        partial_file.write_bytes(StyleModel(vocabulary, projection, offset, fitted_on).to_bytes())
        partial_file.replace(path)
    except OSError as error:
        raise InvalidInput(f"{out}: {error.strerror}.") from None
    return Fit(path, len(texts), max(authors) + 1, len(offset), warnings)


def _examples(dataset: "Dataset") -> tuple[list[str], list[int]]:
    labels: dict[str, set[str]] = defaultdict(set)
    for document in dataset:
        labels[document.text].update(dataset.authors.get(document.id, ()))
    single = {text: min(names) for text, names in sorted(labels.items()) if len(names) == 1}
    counts = Counter(single.values())
    numbers = {
        name: number for number, name in enumerate(name for name in counts if counts[name] > 1)
    }
    if len(numbers) < _MIN_AUTHORS:
        raise InvalidInput(
            f"A fit needs {_MIN_AUTHORS} authors who each wrote two texts alone, and there are "
            f"{len(numbers)}."
        )
    texts = [text for text, name in single.items() if name in numbers]
    return texts, [numbers[single[text]] for text in texts]


def _vocabulary(texts: Sequence[str], report: OnProgress) -> Any:
    frequencies = np.zeros(STYLE_FEATURES, np.int32)
    for start in range(0, len(texts), _BATCH):
        report(Progress("counting", start, len(texts)))
        for embedding in style_embeddings(texts[start : start + _BATCH]):
            frequencies[embedding.feature_array] += 1
    shared = np.flatnonzero(frequencies > 1)
    ranked = shared[np.argsort(-frequencies[shared], kind="stable")]
    kept = np.concatenate(
        [ranked[ranked >> SLOT_BITS == view][:most] for view, most in _VOCABULARY.items()]
    )
    if not len(kept):
        raise InvalidInput("The texts have nothing in common to learn from. Give longer ones.")
    return np.sort(kept).astype(np.uint32)


def _inputs(texts: Sequence[str], vocabulary: Any, report: OnProgress) -> Any:
    from scipy.sparse import vstack

    from das_retriever.scoring import Vector
    from das_retriever.similarity import stack

    blocks = []
    for start in range(0, len(texts), _BATCH):
        report(Progress("reading", start, len(texts)))
        embeddings = style_embeddings(texts[start : start + _BATCH])
        blocks.append(
            stack([Vector(one.feature_array, model_input(one)) for one in embeddings])[
                :, vocabulary
            ]
        )
    return vstack(blocks, format="csr")


def _discriminants(inputs: Any, authors: Any, report: OnProgress) -> tuple[Floats, Floats]:
    from scipy import linalg
    from scipy.sparse import csr_array

    (texts, width), sizes = inputs.shape, np.bincount(authors)
    averaging = csr_array(((1 / sizes[authors]).astype(np.float32), (authors, np.arange(texts))))
    means, mean = (averaging @ inputs).toarray(), inputs.mean(axis=0).astype(np.float32)

    within, freedom = np.zeros((width, width), np.float32, order="F"), texts - len(sizes)
    for start in range(0, texts, _BATCH):
        report(Progress("fitting", start, texts))
        residues = inputs[start : start + _BATCH].toarray() - means[authors[start : start + _BATCH]]
        within = linalg.blas.ssyrk(
            1 / freedom, residues.T, beta=1, c=within, lower=True, overwrite_c=True
        )
    # The fewer texts there are for each feature, the less their covariance is believed.
    within[np.diag_indices(width)] += (0.1 + width / freedom) * within.diagonal().mean() + 1e-9
    root = linalg.cholesky(within, lower=True, overwrite_a=True)
    whiten = partial(linalg.solve_triangular, root, lower=True, check_finite=False)

    # Subspace iteration finds the leading directions far sooner than a full eigendecomposition.
    between = (means - mean) * np.sqrt(sizes / len(sizes)).astype(np.float32)[:, None]
    dimensions = min(DIMENSIONS, len(sizes) - 1, width)
    basis = np.random.default_rng(0).standard_normal(
        (width, min(dimensions + 50, width)), np.float32
    )
    for _ in range(5):
        basis, _ = linalg.qr(
            whiten(between.T @ (between @ whiten(basis, trans="T"))), mode="economic"
        )
    basis = whiten(basis, trans="T")
    _, spreads, rotation = linalg.svd(between @ basis, full_matrices=False)
    # Stronger directions count a little more.
    projection = basis @ rotation[:dimensions].T * spreads[:dimensions] ** 0.3
    return projection, mean @ projection
