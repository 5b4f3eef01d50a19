"""Deals texts into folds, so that a text is never tested against a profile that holds its like."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from das._audit.truth import Truth

# Texts that share a value of --exclude-same stay together whoever wrote them, up to this share of
# the corpus. Beyond it they would soon join up all texts, and only one author's do.
_MAX_TIED_SHARE = 0.05


def deal(truth: Truth, groups: Iterable[list[int]], count: int, seed: str) -> list[list[int]]:
    """`count` folds, each with as even a part of every author's texts as whole groups allow."""
    chance = random.Random(seed)
    folds: list[list[int]] = [[] for _ in range(count)]
    held: list[Counter[int]] = [Counter() for _ in range(count)]
    for group in sorted(groups, key=len, reverse=True):
        authors = [author for position in group for author in truth.authors_of(position)]
        loads = [sum(texts[author] for author in set(authors)) for texts in held]
        number = chance.choice([n for n, load in enumerate(loads) if load == min(loads)])
        folds[number] += group
        held[number].update(authors)
    return [sorted(fold) for fold in folds if fold]


def groups_by_value(truth: Truth, positions: Sequence[int]) -> list[list[int]]:
    """Texts with one value in the first field of --exclude-same, and each of the others alone."""
    groups = defaultdict(list)
    for position in positions:
        groups[truth.first_value(position) or position].append(position)
    return list(groups.values())


def tied_groups(truth: Truth, positions: Sequence[int]) -> list[list[int]]:
    """Texts joined, directly or through others, as near-duplicates or by --exclude-same."""
    pairs = [pair for tied in _ties(truth) for pair in pairwise(tied)]
    size = len(truth.documents)
    ends = np.array(pairs, np.intp).reshape(-1, 2).T
    _, numbers = connected_components(coo_array((np.ones(len(pairs)), ends), (size, size)), False)
    groups = defaultdict(list)
    for position in positions:
        groups[numbers[position]].append(position)
    return list(groups.values())


def _ties(truth: Truth) -> Iterable[Iterable[int]]:
    yield from set(truth.near_duplicates.values())
    for sharing in truth.sharing_a_value():
        if len(sharing) <= _MAX_TIED_SHARE * len(truth.documents):
            yield sharing
        else:
            yield from truth.by_author(sharing).values()
