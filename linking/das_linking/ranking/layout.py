"""Lays texts out as one matrix for each view, for the rankers that learn from labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from das_linking.batching import batched, map_in_threads
from das_linking.features.counts import Embeddings, count_features
from das_linking.features.views import MODEL_VIEW, SLOTS, STYLE_FEATURES, STYLE_VIEWS
from das_linking.features.weights import UnitVectors, Weights, rarities, with_faithfulness
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.statistics import BATCH_CHARACTERS, BATCH_TEXTS
from das_linking.sparse import Floats, SparseRows

#: Texts that belong together, by their places in a layout.
Group = Sequence[int]


@dataclass(frozen=True)
class ViewMatrix:
    """Every text's unit vector in one view, with only the features that two texts share."""

    matrix: csr_array
    #: 1 for each text that has any feature in the view, shared or not.
    present: Floats
    weight: float
    #: A model's or an encoder's values have signs.
    signed: bool

    @classmethod
    def of(cls, rows: SparseRows, weight: float, *, signed: bool) -> "ViewMatrix":
        slots = rows.indices.view(np.int32)
        shared = np.bincount(slots, minlength=SLOTS) > 1
        columns = (np.cumsum(shared) - 1).astype(np.uint32)
        kept = SparseRows(rows.bounds, columns.take(slots), rows.values).where(shared.take(slots))
        arrays = (kept.values, kept.indices.view(np.int32), kept.bounds.astype(np.int32))
        matrix = csr_array(arrays, (len(rows), max(int(shared.sum()), 1)))
        return cls(matrix, (rows.sizes > 0).astype(np.float32), weight, signed)


@dataclass(frozen=True)
class Layout:
    """A list of texts in every view that they have."""

    views: Sequence[ViewMatrix]
    #: Each text's number of features.
    sizes: Floats

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        corpus: Sequence[str] | None = None,
        *,
        style_model: StyleModel | None = None,
        dense: Floats | None = None,
        count: Callable[[Sequence[str]], SparseRows] = count_features,
    ) -> "Layout":
        """`corpus` says how rare each feature is, and is `texts` by default."""
        weights = _weights(list(dict.fromkeys(corpus or texts)), style_model, count)
        vectors = np.zeros((len(texts), 0), np.float32) if dense is None else dense

        def embed(places: list[int]) -> UnitVectors:
            counts = count([texts[place] for place in places])
            return weights.unit_vectors(Embeddings(counts, vectors[places]))

        numbers = batched(range(len(texts)), lambda n: len(texts[n]), BATCH_CHARACTERS, BATCH_TEXTS)
        batches = list(map_in_threads(embed, numbers))
        style_weights = [view.profile_weight or view.weight for view in STYLE_VIEWS.values()]
        view_weights = [*style_weights, *weights.view_weights[MODEL_VIEW:].tolist()]
        used = np.any([units.present.any(axis=0) for units in batches], axis=0)

        def lay_out(view: int) -> ViewMatrix:
            rows = SparseRows.concatenate([units.in_view(view) for units in batches])
            return ViewMatrix.of(rows, view_weights[view], signed=view >= MODEL_VIEW)

        views = map_in_threads(lay_out, np.flatnonzero(used * view_weights).tolist())
        sizes = np.concatenate([units.rows.sizes for units in batches]).astype(np.float32)
        return cls(list(views), sizes)


def to_rows(matrix: csr_array) -> SparseRows:
    indices = matrix.indices.astype(np.uint32)
    return SparseRows(matrix.indptr.astype(np.intp), indices, matrix.data.astype(np.float32))


def _weights(
    texts: Sequence[str], model: StyleModel | None, count: Callable[[Sequence[str]], SparseRows]
) -> Weights:
    frequencies = np.zeros(STYLE_FEATURES, np.uint32)
    for counts in map_in_threads(count, batched(texts, len, BATCH_CHARACTERS, BATCH_TEXTS)):
        np.add.at(frequencies, counts.indices, np.uint32(1))
    rarity = with_faithfulness(rarities(frequencies, len(texts)), model)
    return Weights(rarity, np.zeros(0, np.float32), model, len(texts))
