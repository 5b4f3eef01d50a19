"""Reads groups of texts as pooled vectors, for the rankers that learn from labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from das_linking.batching import batched, map_in_threads
from das_linking.compiling import kernel
from das_linking.features.counts import Count, Embeddings, RememberedCounts
from das_linking.features.views import MODEL_VIEW, SLOTS, STYLE_VIEWS, VIEW_COUNT
from das_linking.features.weights import UnitVectors, Weights
from das_linking.learning.style_model import StyleModel
from das_linking.ranking.statistics import BATCH_CHARACTERS
from das_linking.sparse import Floats, Indices, Mask, Positions, SparseRows

#: Texts that belong together, by their places in a layout.
Group = Sequence[int]

_BATCH_TEXTS = 4096
# A model's or an encoder's values have signs, which squaring would lose.
_UNSIGNED = np.arange(VIEW_COUNT) < MODEL_VIEW


@dataclass(frozen=True)
class Layout:
    """A list of texts, and the means to read them. It holds no vector, though `count` may."""

    texts: Sequence[str]
    weights: Weights
    #: An encoder's vector for each text. Without an encoder there are no columns.
    dense: Floats
    count: Count

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        corpus: Sequence[str] | Weights | None = None,
        *,
        style_model: StyleModel | None = None,
        dense: Floats | None = None,
        count: Count | None = None,
    ) -> "Layout":
        """`corpus` says how rare each feature is, and is `texts` by default."""
        count = count or RememberedCounts()
        if not isinstance(corpus, Weights):
            batches = batched(dict.fromkeys(corpus or texts), len, BATCH_CHARACTERS, _BATCH_TEXTS)
            corpus = Weights.of(map_in_threads(count, batches), style_model)
        vectors = np.zeros((len(texts), 0), np.float32) if dense is None else dense
        return cls(texts, corpus, vectors, count)

    @property
    def view_weights(self) -> dict[int, float]:
        """Give each view that the texts can have its part in a score."""
        style = [view.profile_weight or view.weight for view in STYLE_VIEWS.values()]
        model, dense = self.weights.view_weights[MODEL_VIEW:].tolist()
        weights = [*style, model, dense if self.dense.size else 0]
        return {view: weight for view, weight in enumerate(weights) if weight}

    def characters(self, group: Group) -> int:
        return sum(len(self.texts[place]) for place in group)

    def profiles(self, groups: Sequence[Group]) -> UnitVectors:
        """Pool each group into a unit vector for each view.

        In a style view that is the root of the sum of its texts' squared values, so that a feature
        counts for being there and only a little more for returning.
        """
        batches = []
        for units, bounds in self._in_batches(groups):
            # A longer text says more about its author, though not in proportion.
            weights = np.sqrt(np.maximum(units.rows.sizes, 1), dtype=np.float32)
            parts = SparseRows(*pool(*units.parts.arrays, bounds, weights, _UNSIGNED, SLOTS))
            batches.append(parts.with_values(parts.normalised()))
        return UnitVectors(SparseRows.concatenate(batches))

    def means(self, groups: Sequence[Group]) -> UnitVectors:
        """Make each group's mean vector, which is shorter than a unit vector."""
        batches = []
        squared = np.zeros(VIEW_COUNT, bool)
        for units, bounds in self._in_batches(groups):
            weights = (1 / np.diff(bounds)).repeat(np.diff(bounds)).astype(np.float32)
            batches.append(SparseRows(*pool(*units.parts.arrays, bounds, weights, squared, SLOTS)))
        return UnitVectors(SparseRows.concatenate(batches))

    def _in_batches(self, groups: Sequence[Group]) -> Iterator[tuple[UnitVectors, Positions]]:
        """Yield the texts of some groups at a time, and where each group starts among them."""
        for some in batched(groups, self.characters, BATCH_CHARACTERS, _BATCH_TEXTS):
            places = list(chain(*some))
            counts = self.count([self.texts[place] for place in places])
            units = self.weights.unit_vectors(Embeddings(counts, self.dense[places]))
            yield units, np.cumsum([0, *map(len, some)])


@kernel
def pool(
    parts: Positions,
    features: Indices,
    values: Floats,
    groups: Positions,
    weights: Floats,
    squared: Mask,
    slots: int,
) -> tuple[Positions, Indices, Floats]:
    """Sum the weighted texts of each group, view by view. A part's features come in no order.

    In a view that is `squared`, it is the root of the weighted sum of squares.
    """
    views = len(squared)
    bounds = np.zeros((len(groups) - 1) * views + 1, np.intp)
    pooled = np.empty(len(features) + 1, np.uint32)
    sums = np.empty(len(features), np.float32)
    totals = np.zeros(slots, np.float32)
    seen = np.zeros(slots, np.bool_)
    last_bits = np.uint32(slots - 1)
    end = 0
    for part in range(len(bounds) - 1):
        group, view = divmod(part, views)
        for text in range(groups[group], groups[group + 1]):
            start, stop = parts[text * views + view], parts[text * views + view + 1]
            own = values[start:stop]
            for at, feature in enumerate(features[start:stop]):
                slot = feature & last_bits
                pooled[end] = feature
                end += not seen[slot]
                seen[slot] = True
                totals[slot] += weights[text] * own[at] * (own[at] if squared[view] else 1)
        for at in range(bounds[part], end):
            slot = pooled[at] & last_bits
            sums[at] = np.sqrt(totals[slot]) if squared[view] else totals[slot]
            totals[slot] = 0
            seen[slot] = False
        bounds[part + 1] = end
    return bounds, pooled[:end], sums[:end]
