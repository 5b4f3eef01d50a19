"""Counts the features of texts, and finds where in a text they stand."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from das_linking.batching import batched
from das_linking.features.segments import Segmented, Segments, mixed, segment
from das_linking.features.views import SLOT_BITS, STYLE_FEATURES, STYLE_VIEWS, VIEW_STARTS
from das_linking.sparse import Floats, Indices, Positions, Row, SparseRows

# Texts are read many at a time, as one string: enough to repay NumPy's overhead, and few enough
# to stay in the processor's cache and for a text's number to share 32 bits with a feature.
_PASS_CHARACTERS = 100_000
_PASS_TEXTS = (2**32 // STYLE_FEATURES - 1) // 2
_SCAN_OCCURRENCES = 1 << 16

#: Counts the features of texts, as `count_features` does.
Count = Callable[[Sequence[str]], SparseRows]


@dataclass(frozen=True)
class Embeddings:
    """A batch of texts as arrays, with a row for each text. It knows nothing of any corpus."""

    #: Each text's distinct features in ascending order, and how often it has each.
    counts: SparseRows
    #: An encoder's unit vectors. Without an encoder there are no columns.
    dense: Floats

    @classmethod
    def of(cls, texts: Sequence[str], dense: Floats | None = None) -> "Embeddings":
        if dense is None:
            dense = np.zeros((len(texts), 0), np.float32)
        return cls(count_features(texts), dense)

    @classmethod
    def blank(cls, texts: int) -> "Embeddings":
        """Make empty embeddings, for texts that have not been embedded yet."""
        return cls(SparseRows.empty(texts), np.zeros((texts, 0), np.float32))

    @classmethod
    def concatenate(cls, batches: Sequence["Embeddings"]) -> "Embeddings":
        """Join batches. Where only some have dense vectors, the others get zeros, which count as none."""
        width = max(batch.dense.shape[1] for batch in batches)
        dense = [np.pad(one.dense, [(0, 0), (0, width - one.dense.shape[1])]) for one in batches]
        return cls(SparseRows.concatenate([one.counts for one in batches]), np.concatenate(dense))

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: Sequence[int]) -> "Embeddings":
        return Embeddings(self.counts.take(rows), self.dense[list(rows)])


@dataclass(frozen=True)
class Spans:
    """Where one feature stands in a text: the characters `starts[i]:ends[i]`, from first to last."""

    starts: Positions
    ends: Positions


def count_features(texts: Sequence[str]) -> SparseRows:
    """Count each text's features. A text gets the same row in any batch."""
    passes = batched(texts, len, _PASS_CHARACTERS, _PASS_TEXTS)
    return SparseRows.concatenate([_count(some) for some in passes])


class RememberedCounts:
    """A `count_features` that counts each text once, for a caller who reads texts again and again.

    Once it holds `max_bytes`, it remembers no more.
    """

    def __init__(self, max_bytes: float = math.inf) -> None:
        self._rows: dict[str, Row] = {}
        self._room = max_bytes

    def __call__(self, texts: Sequence[str]) -> SparseRows:
        rows = list(map(self._rows.get, texts))
        new = [text for text, row in zip(texts, rows, strict=True) if row is None]
        counts = count_features(new)
        if self._room > 0:
            self._room -= counts.indices.nbytes + counts.values.nbytes
            self._rows.update(zip(new, counts, strict=True))
        if len(new) == len(texts):
            return counts
        counted = iter(counts)
        return SparseRows.of([row or next(counted) for row in rows])

    def keep_only(self, texts: Iterable[str]) -> None:
        """Forget all other texts, such as the earlier versions of edited ones."""
        # A row is copied, or it would keep its whole batch in memory.
        kept = ((text, self._rows[text]) for text in texts if text in self._rows)
        self._rows = {text: Row(row.indices.copy(), row.values.copy()) for text, row in kept}


def in_view(counts: SparseRows, view: str) -> SparseRows:
    """Return the same rows, with that view's features alone."""
    return counts.where(counts.indices >> SLOT_BITS == list(STYLE_VIEWS).index(view))


def find_spans(text: str, features: Indices, most: int) -> dict[int, Spans]:
    """Find the first `most` spans of each of `features` in a text, in time linear in its length."""
    lacking = np.zeros(STYLE_FEATURES, np.int32)
    lacking[features] = most
    segmented = segment(text, np.array([0, len(text)]))
    spans = {}
    for number, view in enumerate(STYLE_VIEWS.values()):
        found = view.find(segmented)
        occurring = _features(number, found)
        places = _scan(occurring, lacking)
        places = places[np.argsort(occurring[places], kind="stable")]
        distinct, firsts = np.unique(occurring[places], return_index=True)
        for feature, own in zip(distinct.tolist(), np.split(places, firsts)[1:], strict=True):
            spans[feature] = Spans(found.starts[own[:most]], found.ends[own[:most]])
    return spans


def find_features(segmented: Segmented, view: str) -> tuple[Indices, Spans]:
    """Find every occurrence of one view's features in a text: which it is, and where."""
    found = STYLE_VIEWS[view].find(segmented)
    return _features(list(STYLE_VIEWS).index(view), found), Spans(found.starts, found.ends)


def _scan(occurring: Indices, lacking: np.ndarray) -> Positions:
    """Find the places of the features that still lack spans. A common one soon has enough."""
    places = [np.zeros(0, np.intp)]
    for start in range(0, len(occurring), _SCAN_OCCURRENCES):
        stretch = occurring[start : start + _SCAN_OCCURRENCES]
        wanted = np.flatnonzero(lacking.take(stretch) > 0)
        np.subtract.at(lacking, stretch[wanted], np.int32(1))
        places.append(start + wanted)
    return np.concatenate(places)


def _count(texts: Sequence[str]) -> SparseRows:
    # Even parts are the texts, and odd ones the line breaks that join them.
    lengths = [length for text in texts for length in (len(text), 1)]
    segmented = segment("\n".join(texts) + "\n", np.cumsum([0, *lengths]))
    offsets = np.arange(len(lengths) + 1, dtype=np.uint32) * np.uint32(STYLE_FEATURES)
    offset_at = np.repeat(offsets[:-1], lengths)

    # A key is a feature plus its part's offset, so that one sort counts for all of the texts.
    keys = []
    for number, view in enumerate(STYLE_VIEWS.values()):
        found = view.find(segmented)
        offset = offset_at.take(found.starts)
        within_one_part = offset == offset_at.take(found.ends - 1)
        keys.append((offset + _features(number, found))[within_one_part])
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    bounds = distinct.searchsorted(offsets)
    features = distinct - offsets[:-1].repeat(np.diff(bounds))
    parts = SparseRows(bounds, features, counts.astype(np.float32))
    return SparseRows.of(list(parts)[::2])


def _features(view: int, found: Segments) -> Indices:
    slots = (mixed(found.hashes) >> (64 - SLOT_BITS)).astype(np.uint32)
    features: Indices = slots + VIEW_STARTS[view]
    return features
