"""Measures which texts have one by their author among their ten nearest."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from das._audit.metrics import share
from das._audit.outcome import LINKED_WITHIN, Share
from das_linking import Index, chance_in_top, find_near_duplicates
from das_linking.sparse import Mask, Positions

#: Ranks are exact down to here.
DEPTH = 100

#: Each text's authors, as numbers.
Authors = Sequence[frozenset[int]]


@dataclass(frozen=True)
class Link:
    """One target that has a text by its author among its candidates."""

    target: int
    author: int
    #: Of the nearest such text. Beyond `DEPTH` it is infinite.
    rank: float
    #: How many candidates there are, and how many of them are by its author.
    candidates: int
    siblings: int
    #: Those among the ten nearest, where the candidates are the targets themselves.
    partners: Sequence[int] = ()

    @property
    def linked(self) -> bool:
        return self.rank <= LINKED_WITHIN


@dataclass(frozen=True)
class Links:
    """One adversary's result for each target that could be measured. There is at least one."""

    links: Sequence[Link]

    @property
    def share(self) -> float:
        return sum(link.linked for link in self.links) / len(self.links)

    @cached_property
    def chance(self) -> float:
        return fmean(
            chance_in_top(LINKED_WITHIN, candidates=link.candidates, same_author=link.siblings)
            for link in self.links
        )

    def with_interval(self) -> Share:
        return share([link.linked for link in self.links], [link.author for link in self.links])


class Siblings:
    """Looks up the candidates that share an author with a target."""

    def __init__(self, authors: Authors) -> None:
        self._works: dict[int, set[int]] = defaultdict(set)
        for position, own in enumerate(authors):
            for author in own:
                self._works[author].add(position)

    def of(self, authors: frozenset[int]) -> set[int]:
        return set().union(*(self._works.get(author, ()) for author in authors))


def others_by_same_author(authors: Authors) -> list[set[int]]:
    """For each text, the places of the others that share an author with it."""
    siblings = Siblings(authors)
    return [siblings.of(own) - {place} for place, own in enumerate(authors)]


def links_within(
    texts: Mapping[int, str], authors: Authors, *, quick: bool = False
) -> Links | None:
    """Each text against the others, as an audit ranks them. `texts` are by position.

    An audit leaves near-duplicates out. Here one by the same author is a link, since anyone sees it.
    With `quick`, the first stage alone ranks, in a third of the time.
    """
    positions = np.array(list(texts))
    listed = list(texts.values())
    own = others_by_same_author([authors[position] for position in texts])
    targets = [place for place in range(len(listed)) if own[place]]
    if not targets:
        return None
    copies = find_near_duplicates(listed)

    def candidates(number: int) -> Mask:
        allowed = np.ones(len(listed), bool)
        allowed[list(copies.get(targets[number], [targets[number]]))] = False
        return allowed

    found = Index(listed, second_stage=not quick).search(
        [listed[place] for place in targets], DEPTH, candidates=candidates
    )
    links = []
    for place, nearest in zip(targets, found, strict=True):
        pasted = own[place].intersection(copies.get(place, ()))
        partners = pasted | own[place].intersection(nearest.positions[:LINKED_WITHIN].tolist())
        links.append(
            Link(
                target=int(positions[place]),
                author=min(authors[positions[place]]),
                rank=1 if pasted else first_rank(nearest.positions, own[place]),
                candidates=len(listed) - 1,
                siblings=len(own[place]),
                partners=positions[sorted(partners)].tolist(),
            )
        )
    return Links(links)


class Holder:
    """An adversary who holds labelled texts that are no part of the release."""

    def __init__(self, texts: Sequence[str], authors: Authors) -> None:
        self._index = Index(texts)
        self._siblings = Siblings(authors)

    def links(
        self,
        texts: Mapping[int, str],
        authors: Authors,
        most: int | None = None,
        *,
        quick: bool = False,
    ) -> list[Link]:
        """For the first `most` of the texts by whose author it holds one."""
        own = {position: self._siblings.of(authors[position]) for position in texts}
        targets = [position for position in texts if own[position]][:most]
        found = self._index.search(
            [texts[position] for position in targets], DEPTH, rerank=not quick
        )
        return [
            Link(
                target=position,
                author=min(authors[position]),
                rank=first_rank(nearest.positions, own[position]),
                candidates=len(self._index),
                siblings=len(own[position]),
            )
            for position, nearest in zip(targets, found, strict=True)
        ]


def first_rank(nearest: Positions, siblings: set[int]) -> float:
    ranks = (rank for rank, place in enumerate(nearest.tolist(), start=1) if place in siblings)
    return next(ranks, math.inf)
