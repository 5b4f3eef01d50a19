"""Chooses the authors on whom a large corpus's risk is measured.

Each keeps all of their texts, so the outsider holds as much as it would in the whole corpus. It has
fewer suspects to tell apart, so the figures err on the high side.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from das._protect.corpus import Corpus, Row
from das._protect.evidence import longest
from das._protect.outcome import Sample

# However much each has written, an interval needs many authors.
_FEWEST_AUTHORS = 200
# An author's texts may fill this share of a sample, or the share that they fill of the corpus.
_MOST_OF_ONE = 0.05
# A sample of more than this share would save little.
_MOST_SHARE = 0.8


@dataclass(frozen=True)
class Measured:
    """The part of a corpus that the adversaries are tried on."""

    corpus: Corpus
    #: Where its rows stand in the whole corpus.
    positions: Collection[int]
    #: None where it is the whole corpus.
    sample: Sample | None = None

    @classmethod
    def whole(cls, corpus: Corpus) -> "Measured":
        return cls(corpus, range(len(corpus.rows)))


def draw(corpus: Corpus, size: int | None) -> Measured:
    """Draw authors with about `size` texts. What a mean could hide is always among them.

    That is the longest texts, the most prolific author, and some who have public or earlier texts.
    """
    if size is None or len(corpus.own) <= size:
        return Measured.whole(corpus)
    authors = {position: _authors(position, row) for position, row in corpus.own.items()}
    works = Counter(author for own in authors.values() for author in own)
    chosen = evenly(works, size)
    for held in (corpus.public, corpus.previous):
        known = {author for row in held for author in row.authors}
        chosen |= evenly({one: texts for one, texts in works.items() if one in known}, size // 2)
    long_rows = longest(corpus.own)
    chosen.update(author for position in long_rows for author in authors[position])
    # One who wrote much of the corpus gets no larger a part of the sample, where they would hide the rest.
    share = share_measured(works.total(), len(works), size)
    room = {one: max(_MOST_OF_ONE * share * works.total(), share * works[one]) for one in chosen}
    positions = []
    for position, own in authors.items():
        if position in long_rows or any(room.get(author, 0) > 0 for author in own):
            positions.append(position)
            room.update({author: room.get(author, 0) - 1 for author in own})
    if len(positions) > _MOST_SHARE * len(authors):
        return Measured.whole(corpus)

    present = {author for position in positions for author in authors[position]}

    def still_held(rows: Sequence[Row]) -> list[Row]:
        return [r for r in rows if r.authors & present or works.keys().isdisjoint(r.authors)]

    part = replace(
        corpus,
        rows=[corpus.rows[position] for position in positions],
        public=still_held(corpus.public),
        previous=still_held(corpus.previous),
    )
    sample = Sample(authors=len(present), of_authors=len(works), texts=len(positions))
    return Measured(part, frozenset(positions), sample)


def evenly(works: Mapping[Hashable, int], size: int) -> set[Hashable]:
    """Take authors at even steps, from the most prolific down, for about `size` of their `works`.

    Drawn at random, the few who wrote most of a forum could all be missed. Equals come in the order
    of `works`, which is shuffled.
    """
    ranked = sorted(works, key=lambda author: -works[author])
    wanted = round(len(ranked) * share_measured(sum(works.values()), len(ranked), size))
    return {ranked[number * len(ranked) // wanted] for number in range(wanted)}


def share_measured(texts: float, authors: float, size: int | None) -> float:
    """Find the share of the authors that a sample of about `size` texts takes."""
    return min(max(size / texts, _FEWEST_AUTHORS / authors), 1) if size and texts else 1


def _authors(position: int, row: Row) -> Collection[Hashable]:
    """A row without a label counts as an author of its own."""
    return row.authors or [(position,)]
