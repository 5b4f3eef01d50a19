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
    chosen.update(author for position in longest(corpus.own) for author in authors[position])
    positions = [position for position, own in authors.items() if not chosen.isdisjoint(own)]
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
    wanted = max(_FEWEST_AUTHORS, len(ranked) * size // max(sum(works.values()), 1))
    wanted = min(wanted, len(ranked))
    return {ranked[number * len(ranked) // wanted] for number in range(wanted)}


def _authors(position: int, row: Row) -> Collection[Hashable]:
    """A row without a label counts as an author of its own."""
    return row.authors or [(position,)]
