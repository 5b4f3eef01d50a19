"""Finds texts that are largely pasted from one another.

Case, spacing and punctuation aside, two texts are near-duplicates when they are equal, or when at
least half of the shorter one's stretches of 24 bytes are in the other.
"""

from collections import defaultdict
from collections.abc import Sequence
from string import punctuation, whitespace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from das_linking.batching import batched

_STRETCH = 24
# One stretch in eight is compared, chosen by its content so that both texts choose alike.
_SAMPLED_BELOW = np.uint64(1 << 61)
_MIN_SHARED = 4
# A stretch in more texts than this is the platform's form, and no author's boilerplate.
_MAX_TEXTS = 100
_MAX_SHARE = 0.2
_ALWAYS_TEXTS = 10
# A text that is this much of such stretches was pasted all the same.
_MASS_SHARE = 0.9
_ODD = np.uint64(0x9E3779B97F4A7C15)
_IGNORED = (punctuation + whitespace).encode()


def find_near_duplicates(texts: Sequence[str]) -> dict[int, frozenset[int]]:
    """Map the position of each text that has near-duplicates to the set of it and them."""
    if not texts:
        return {}
    copies: dict[bytes, list[int]] = defaultdict(list)
    for position, text in enumerate(texts):
        copies[text.lower().encode().translate(None, _IGNORED) or text.encode()].append(position)
    groups = list(copies.values())
    similar, masses = _similar(list(copies))
    found = {}
    for index, group in enumerate(groups):
        if len(group) > 1 or index in similar:
            members = frozenset(group).union(*(groups[other] for other in similar.get(index, ())))
            found.update(dict.fromkeys(group, members))
    for mass in masses:
        members = frozenset(
            position for index in mass for position in found.get(groups[index][0], groups[index])
        )
        found.update(
            dict.fromkeys((position for index in mass for position in groups[index]), members)
        )
    return found


def without_copies(background: Sequence[str], own: Sequence[str]) -> list[str]:
    """Drop near-duplicates of `own` from the background, which may hold a writer's public posts."""
    copies = find_near_duplicates([*own, *background])
    dropped = set().union(*(copies.get(position, ()) for position in range(len(own))))
    return [text for place, text in enumerate(background, len(own)) if place not in dropped]


def _similar(texts: list[bytes]) -> tuple[dict[int, list[int]], list[list[int]]]:
    """Find each text's near-duplicates, and the groups that are too large to compare in pairs."""
    matrix, sizes = _repeated_stretches(texts)
    spread = np.bincount(matrix.indices, minlength=matrix.shape[1])
    most = min(_MAX_TEXTS, max(_ALWAYS_TEXTS, _MAX_SHARE * len(texts)))

    widespread = matrix[:, spread > most].sorted_indices()
    mass_pasted = np.diff(widespread.indptr) >= np.maximum(_MASS_SHARE * sizes, _MIN_SHARED)
    masses = defaultdict(list)
    for index in np.flatnonzero(mass_pasted).tolist():
        first_stretch = widespread.indices[widespread.indptr[index]]
        masses[first_stretch].append(index)

    matrix = matrix[:, (spread > 1) & (spread <= most)]
    shared = (matrix @ matrix.T).tocoo()
    needed = np.maximum(np.minimum(sizes[shared.row], sizes[shared.col]) / 2, _MIN_SHARED)
    close = (shared.data >= needed) & (shared.row != shared.col)
    similar = defaultdict(list)
    for one, other in zip(shared.row[close].tolist(), shared.col[close].tolist(), strict=True):
        similar[one].append(other)
    return similar, [mass for mass in masses.values() if len(mass) > 1]


def _repeated_stretches(texts: list[bytes]) -> tuple[csr_array, NDArray[np.intp]]:
    """Mark which texts have each stretch that occurs more than once, and count all of each text's.

    Nearly all occur once, and leaving those out saves most of the memory.
    """
    parts = [_stretches(batch) for batch in batched(texts, len, 1 << 17, 1 << 17)]
    ordered = np.concatenate([hashes for hashes, _ in parts])
    ordered.sort()
    # The last is higher than any sampled hash, so that a search ends inside.
    repeated = np.append(np.unique(ordered[1:][ordered[1:] == ordered[:-1]]), _SAMPLED_BELOW)
    del ordered
    columns = []
    counts = []
    for hashes, own in parts:
        places = repeated.searchsorted(hashes)
        is_repeated = repeated[places] == hashes
        columns.append(places[is_repeated])
        counts.append(np.bincount(np.arange(len(own)).repeat(own)[is_repeated], minlength=len(own)))
    bounds = np.r_[0, np.concatenate(counts).cumsum()]
    arrays = (np.ones(bounds[-1], np.int32), np.concatenate(columns), bounds)
    singles = np.concatenate([own for _, own in parts]) - np.diff(bounds)
    matrix = csr_array(arrays, (len(texts), len(repeated)))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix, singles + np.diff(matrix.indptr)


def _stretches(texts: list[bytes]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """Return the hashes of the sampled stretches, text after text, and how many each text has."""
    ends = np.cumsum([len(text) for text in texts])
    data = b"".join(texts) + bytes(_STRETCH)
    hashes = np.zeros(ends[-1], np.uint64)
    for offset in range(0, _STRETCH, 8):
        hashes ^= hashes >> np.uint64(29)
        hashes += np.ndarray(hashes.shape, "<u8", data, offset, (1,))
        hashes *= _ODD
    starts = np.flatnonzero(hashes < _SAMPLED_BELOW)
    owners = np.searchsorted(ends, starts, side="right")
    inside = starts + _STRETCH <= ends[owners]
    return hashes[starts[inside]], np.bincount(owners[inside], minlength=len(texts))
