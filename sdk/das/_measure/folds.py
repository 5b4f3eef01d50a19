"""Deals texts into folds, so that a text is never tested against a profile that holds its like."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from das._measure.corpus import LabelledCorpus

# Texts that share a value of --exclude-same stay together whoever wrote them, up to this share of
# the corpus. Beyond it they would soon join up all texts, and only one author's do.
_MAX_TIED_SHARE = 0.05


def deal(
    corpus: LabelledCorpus, groups: Iterable[list[int]], count: int, seed: str
) -> list[list[int]]:
    """Make `count` folds, each with as even a part of every author's texts as whole groups allow."""
    chance = random.Random(seed)
    folds: list[list[int]] = [[] for _ in range(count)]
    held: list[Counter[int]] = [Counter() for _ in range(count)]
    for group in sorted(groups, key=len, reverse=True):
        authors = [author for position in group for author in corpus.authors_of(position)]
        loads = [sum(texts[author] for author in set(authors)) for texts in held]
        number = chance.choice([n for n, load in enumerate(loads) if load == min(loads)])
        folds[number] += group
        held[number].update(authors)
    return [sorted(fold) for fold in folds if fold]


def groups_by_value(corpus: LabelledCorpus, positions: Sequence[int]) -> list[list[int]]:
    """Texts with one value in the first field of --exclude-same, and each of the others alone."""
    groups = defaultdict(list)
    for position in positions:
        groups[corpus.first_value(position) or position].append(position)
    return list(groups.values())


def tied_groups(corpus: LabelledCorpus, positions: Sequence[int]) -> list[list[int]]:
    """Texts joined, directly or through others, as near-duplicates or by --exclude-same."""
    pairs = [pair for tied in _ties(corpus) for pair in pairwise(tied)]
    size = len(corpus.documents)
    ends = np.array(pairs, np.intp).reshape(-1, 2).T
    _, numbers = connected_components(coo_array((np.ones(len(pairs)), ends), (size, size)), False)
    groups = defaultdict(list)
    for position in positions:
        groups[numbers[position]].append(position)
    return list(groups.values())


def _ties(corpus: LabelledCorpus) -> Iterable[Iterable[int]]:
    yield from set(corpus.near_duplicates.values())
    for sharing in corpus.sharing_a_value():
        if len(sharing) <= _MAX_TIED_SHARE * len(corpus.documents):
            yield sharing
        else:
            yield from corpus.by_author(sharing).values()
