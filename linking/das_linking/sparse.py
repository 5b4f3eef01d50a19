"""The one form in which batches of sparse vectors travel.

It has the layout of SciPy's CSR matrix, without SciPy: a search would take a fifth longer to start.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Row(NamedTuple):
    """One sparse vector."""

    indices: Indices
    values: Floats


@dataclass(frozen=True)
class SparseRows:
    """Sparse vectors laid end to end. Row `i` is the stretch `bounds[i]:bounds[i + 1]`."""

    bounds: Positions
    indices: Indices
    values: Floats

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "SparseRows":
        return cls(
            _bounds([len(row.indices) for row in rows]),
            np.concatenate([np.zeros(0, np.uint32), *(row.indices for row in rows)]),
            np.concatenate([np.zeros(0, np.float32), *(row.values for row in rows)]),
        )

    @classmethod
    def empty(cls, rows: int) -> "SparseRows":
        return cls(np.zeros(rows + 1, np.intp), np.zeros(0, np.uint32), np.zeros(0, np.float32))

    @classmethod
    def from_dense(cls, matrix: Floats, first_index: int) -> "SparseRows":
        """Take a matrix's values other than zero, with its first column at `first_index`."""
        rows, columns = np.nonzero(matrix)
        return cls(
            rows.searchsorted(np.arange(len(matrix) + 1)),
            (columns + first_index).astype(np.uint32),
            matrix[rows, columns],
        )

    @classmethod
    def concatenate(cls, batches: Sequence["SparseRows"]) -> "SparseRows":
        """Join the rows of the batches."""
        joined = cls.of([Row(batch.indices, batch.values) for batch in batches])
        sizes = np.concatenate([np.zeros(0, np.intp), *(batch.sizes for batch in batches)])
        return cls(_bounds(sizes), joined.indices, joined.values)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[Row]:
        for start, end in pairwise(self.bounds.tolist()):
            yield Row(self.indices[start:end], self.values[start:end])

    def __getitem__(self, row: int) -> Row:
        start, end = self.bounds[row : row + 2]
        return Row(self.indices[start:end], self.values[start:end])

    @property
    def arrays(self) -> tuple[Positions, Indices, Floats]:
        """Give the three arrays, as a kernel takes them."""
        return self.bounds, self.indices, self.values

    @property
    def sizes(self) -> Positions:
        """Count each row's values."""
        return np.diff(self.bounds)

    def check_width(self, width: int) -> None:
        """Make sure that all indices are below `width`, before a kernel follows them unchecked."""
        if self.indices.max(initial=0) >= width:
            raise IndexError(f"A vector has an index that is not below {width}.")

    def between(self, start: int, end: int) -> "SparseRows":
        """Take a run of rows, without copying their values."""
        own = slice(self.bounds[start], self.bounds[end])
        bounds = self.bounds[start : end + 1] - own.start
        return SparseRows(bounds, self.indices[own], self.values[own])

    def take(self, rows: Sequence[int] | Positions) -> "SparseRows":
        chosen = np.asarray(rows, np.intp)
        starts = self.bounds[chosen]
        sizes = self.bounds[chosen + 1] - starts
        bounds = _bounds(sizes)
        places = np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(sizes)
        return SparseRows(bounds, self.indices.take(places), self.values.take(places))

    def where(self, kept: Mask) -> "SparseRows":
        """Keep only the values that `kept` marks."""
        places = np.flatnonzero(kept)
        return SparseRows(
            places.searchsorted(self.bounds), self.indices.take(places), self.values.take(places)
        )

    def with_values(self, values: Floats) -> "SparseRows":
        return SparseRows(self.bounds, self.indices, values)

    def extended(self, more: "SparseRows") -> "SparseRows":
        """Extend each row by its row of `more`, whose indices must be higher."""
        joined = SparseRows.of([row for pair in zip(self, more, strict=True) for row in pair])
        return SparseRows(self.bounds + more.bounds, joined.indices, joined.values)

    def split(self, first_indices: Indices) -> "SparseRows":
        """Cut each row into one row for each of `first_indices`, of which the first is zero."""
        cuts = np.zeros((len(self), len(first_indices)), np.intp)
        for number, row in enumerate(self):
            cuts[number] = row.indices.searchsorted(first_indices)
        starts = cuts + self.bounds[:-1, None]
        return SparseRows(np.append(starts, self.bounds[-1]), self.indices, self.values)

    def sums(self, terms: Floats) -> Floats:
        """Sum `terms` by row. They stand where the values do."""
        sums = np.zeros(len(self), np.float32)
        filled = np.flatnonzero(self.sizes)
        sums[filled] = np.add.reduceat(terms, self.bounds[filled])
        return sums

    def dot(self, vector: Row, width: int) -> Floats:
        """Multiply each row with one vector. All indices are below `width`."""
        dense = np.zeros(width, np.float32)
        dense[vector.indices] = vector.values
        return self.sums(self.values * dense.take(self.indices))

    def scaled(self, factors: Floats) -> Floats:
        """Multiply the values by their row's factor."""
        return self.values * factors.repeat(self.sizes)

    def normalised(self) -> Floats:
        """Scale the values so that each row has unit length."""
        lengths = np.sqrt(self.sums(self.values * self.values))
        return np.divide(self.values, lengths.repeat(self.sizes), dtype=np.float32)


def _bounds(sizes: Sequence[int] | Positions) -> Positions:
    bounds = np.zeros(len(sizes) + 1, np.intp)
    np.cumsum(sizes, out=bounds[1:])
    return bounds
