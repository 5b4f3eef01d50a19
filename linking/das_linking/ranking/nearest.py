"""Picks each target's best candidates from its scores."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from das_linking.compiling import kernel
from das_linking.ranking.scoring import DECIMALS
from das_linking.sparse import Floats, Positions

# A candidate's key is its rounded score times this, less its number. So no two keys are equal.
_NUMBERS = 1 << 26
_EMPTY = np.iinfo(np.int64).min


class Nearest:
    """Each target's best candidates so far, as scores come in. Ties go to the lower number.

    `allowed` has a row of bits for each target, as `np.packbits` makes them, and a bit for each number.
    """

    def __init__(self, allowed: NDArray[np.uint8], limit: int) -> None:
        self._allowed = allowed
        self._heaps = np.full((len(allowed), limit), _EMPTY)
        self._floors = np.full(len(allowed), -np.inf, np.float32)

    def add(self, scores: Floats, rows: Positions, first: int) -> None:
        """Take in candidates, numbered from `first`. Each has one of the `rows` of `scores`."""
        is_inside = first + len(rows) <= 8 * self._allowed.shape[1] and rows.max() < len(scores)
        if not is_inside or scores.shape[1] != len(self._heaps):
            raise IndexError("The scores do not fit the targets and their candidates.")
        keep_best(scores, rows, first, self._allowed, 10.0**DECIMALS, self._floors, self._heaps)

    def __iter__(self) -> Iterator[tuple[Positions, NDArray[np.float64]]]:
        """Yield for each target its candidates' numbers, best first, and their rounded scores."""
        for keys in np.sort(self._heaps)[:, ::-1]:
            negated, numbers = np.divmod(-keys[keys != _EMPTY], _NUMBERS)
            yield numbers, -negated / 10.0**DECIMALS


@kernel
def keep_best(
    scores: Floats,
    rows: Positions,
    first: int,
    allowed: NDArray[np.uint8],
    scale: float,
    floors: Floats,
    heaps: NDArray[np.int64],
) -> None:
    """Put each key in place of its target's lowest, where it is higher. No score under a floor is."""
    limit = heaps.shape[1]
    for number, row in enumerate(rows, first):
        for target, score in enumerate(scores[row]):
            if score < floors[target] or not allowed[target, number // 8] & (128 >> number % 8):
                continue
            key = np.int64(np.rint(score * scale)) * _NUMBERS - number
            heap = heaps[target]
            if key < heap[0]:
                continue
            at = 0
            while 2 * at + 1 < limit:
                left, right = 2 * at + 1, min(2 * at + 2, limit - 1)
                child = right if heap[right] < heap[left] else left
                if heap[child] >= key:
                    break
                heap[at] = heap[child]
                at = child
            heap[at] = key
            if heap[0] != _EMPTY:
                floors[target] = (heap[0] // _NUMBERS - 1) / scale
