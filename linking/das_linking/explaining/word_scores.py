"""Scores each word of a text by how much it ties the text to its author's other texts.

A feature tells by its value in the text, times how far the author's use of it exceeds the corpus's.
That is shared among the feature's occurrences, and a word collects from all that overlap it: itself,
its two pairs, and the character 4-grams in and around it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from das_linking.features.counts import (
    Embeddings,
    RememberedCounts,
    Spans,
    count_features,
    find_features,
)
from das_linking.features.segments import segment
from das_linking.features.views import STYLE_FEATURES, STYLE_VIEWS
from das_linking.features.weights import Weights
from das_linking.sparse import Floats, Indices, Row, SparseRows

# Taking out a word changes no shape that matters, once case and punctuation are even.
_VIEWS = ("rare tokens", "common tokens", "token pairs", "characters")
# A text's own use counts as this much of another text: an author may repeat it where we cannot see.
_OWN_USE = 0.25
# An author's use is taken this much from the texts as they stand, which is what links a release, and
# otherwise from the originals, which is what an adversary's own texts are like.
_PRESENT_USE = 0.5
# A text that it is linked to counts as this many more of the author's texts.
_PARTNER_USE = 3


@dataclass(frozen=True)
class _Use:
    """The sum of one author's unit vectors, and how many there are."""

    sums: Row
    texts: int


class Guide:
    """Knows a corpus's texts as they first were, and who wrote them. `authors` has each one's."""

    def __init__(self, texts: Sequence[str], authors: Sequence[Collection[int]]) -> None:
        self._authors = authors
        self._works: dict[int, list[int]] = defaultdict(list)
        for position, own in enumerate(authors):
            for author in own:
                self._works[author].append(position)
        counts = count_features(texts)
        self._count = RememberedCounts()
        self._weights = Weights.of([counts], None)
        self._units = self._unit_vectors(counts)
        sums = np.bincount(self._units.indices, self._units.values, STYLE_FEATURES)
        self._usual = (sums / len(texts)).astype(np.float32)

    def score(
        self,
        edited: Mapping[int, str],
        words: Mapping[int, Spans],
        partners: Mapping[int, Collection[int]],
    ) -> dict[int, Floats]:
        """For each text in `words`, by position, a score for each of those stretches.

        `edited` has what texts read now, and must hold those in `words`. `partners` has, for some,
        the texts that they are linked to now, which then count for most.
        """
        self._count.keep_only(edited.values())
        counts = self._count(list(edited.values()))
        counted = dict(zip(edited, counts, strict=True))
        present = dict(zip(edited, self._unit_vectors(counts), strict=True))

        def blended(position: int) -> list[Row]:
            first = self._units[position]
            now = present.get(position, first)
            return [
                Row(first.indices, first.values * np.float32(1 - _PRESENT_USE)),
                Row(now.indices, now.values * np.float32(_PRESENT_USE)),
            ]

        authors = {author for position in words for author in self._authors[position]}
        uses = {}
        for author in authors:
            works = self._works[author]
            uses[author] = _Use(_sum([row for p in works for row in blended(p)]), len(works))

        scores = {}
        for position, stretches in words.items():
            features, values = present[position]
            usual = self._usual[features]
            first = _values_at(self._units[position], features)
            own = first * np.float32(1 - _PRESENT_USE) + values * np.float32(_PRESENT_USE)
            excess = _OWN_USE * (values - usual)
            for author in self._authors[position]:
                use = uses[author]
                others = _values_at(use.sums, features) - own
                excess += others - (use.texts - 1) * usual
            for partner in partners.get(position, ()):
                theirs = _values_at(present.get(partner, self._units[partner]), features)
                excess += _PARTNER_USE * (theirs - usual)
            each = values * excess / counted[position].values
            scores[position] = _collect(edited[position], Row(features, each), stretches)
        return scores

    def _unit_vectors(self, counts: SparseRows) -> SparseRows:
        no_dense = np.zeros((len(counts), 0), np.float32)
        return self._weights.unit_vectors(Embeddings(counts, no_dense)).rows


def _sum(rows: Sequence[Row]) -> Row:
    joined = SparseRows.of(rows)
    features, places = np.unique(joined.indices, return_inverse=True)
    return Row(features, np.bincount(places, joined.values, len(features)).astype(np.float32))


def _values_at(row: Row, features: Indices) -> Floats:
    if not len(row.indices):
        return np.zeros(len(features), np.float32)
    places = row.indices.searchsorted(features).clip(max=len(row.indices) - 1)
    values: Floats = row.values[places] * (row.indices[places] == features)
    return values


def _collect(text: str, each: Row, stretches: Spans) -> Floats:
    """For each stretch, the sum over the occurrences that start before its end and end after its start."""
    size = len(text) + 1
    started = np.zeros(size)
    ended = np.zeros(size)
    segmented = segment(text, np.array([0, len(text)]))
    for view in _VIEWS:
        features, spans = find_features(segmented, view)
        values = STYLE_VIEWS[view].weight * _values_at(each, features)
        started += np.bincount(spans.starts + 1, values, size)
        ended += np.bincount(spans.ends, values, size)
    sums = started.cumsum()[stretches.ends] - ended.cumsum()[stretches.starts]
    return np.asarray(sums, np.float32)
