"""The compiled loops of a `ProductTable`.

They share one file, since numba's cache notices a change only in a kernel's own.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from das_linking.compiling import kernel
from das_linking.sparse import Floats, Indices, Positions

Numbers = NDArray[np.int32]

#: The width of a panel. Its running sums fill half of AVX2's registers.
PANEL = 64
# A tile is this many rows of a panel. A block of vectors goes through it while it is in the fastest cache.
_TILE = 96
_BLOCK = 256

# An intrinsic is called without its first parameter, which numba's annotations do not say.
_intrinsic: Callable[[Callable[..., Any]], Callable[..., None]] = intrinsic


@kernel
def number_features(
    features: Indices, fewest: int, places: Numbers, lengths: Indices
) -> tuple[int, int]:
    """Give each feature its place, and count the common and the rare ones.

    The length of rare feature `n`'s postings, counted from 1, goes to `lengths[n + 1]`.
    """
    distinct = 0
    for feature in features:
        # Until the second loop, `lengths` lists the features.
        lengths[distinct + 2] = feature
        distinct += places[feature] == 0
        places[feature] += 1
    common = 0
    rare = 0
    for number in range(distinct):
        feature = lengths[number + 2]
        if places[feature] > fewest:
            common += 1
            places[feature] = common
        else:
            rare += 1
            lengths[rare + 1] = places[feature]
            places[feature] = -rare
    return common, rare


@kernel
def fill(
    bounds: Positions,
    features: Indices,
    values: Floats,
    places: Numbers,
    panels: Floats,
    starts: Indices,
    owners: Indices,
    owned: Floats,
) -> None:
    """Write the values to the panels and the postings. Each start moves on to its postings' end."""
    for row in range(len(bounds) - 1):
        for at in range(bounds[row], bounds[row + 1]):
            place = places[features[at]]
            if place > 0:
                panels[row // PANEL, place - 1, row % PANEL] = values[at]
            else:
                owners[starts[-place]] = row
                owned[starts[-place]] = values[at]
                starts[-place] += 1


@kernel
def multiply(
    bounds: Positions,
    features: Indices,
    values: Floats,
    places: Numbers,
    panels: Floats,
    ends: Indices,
    owners: Indices,
    owned: Floats,
    products: Floats,
) -> None:
    """Add each vector's products with the table to its row of `products`."""
    for first in range(0, len(bounds) - 1, _BLOCK):
        own = bounds[first : first + _BLOCK + 1]
        start, end = own[0], own[-1]
        found = np.empty(end - start, np.int32)
        # Most of the time goes to waiting for memory, and in a short loop many waits overlap.
        for at, feature in enumerate(features[start:end]):
            found[at] = places[feature]
        _add_rare(own, found, values[start:end], ends, owners, owned, products[first:])
        _add_common(own, found, values[start:end], panels, products[first:])


@register_jitable
def _add_rare(
    bounds: Positions,
    places: Numbers,
    values: Floats,
    ends: Indices,
    owners: Indices,
    owned: Floats,
    products: Floats,
) -> None:
    """Follow the postings of a block's rare features."""
    rare = np.empty(len(places), np.uint64)
    for row in range(len(bounds) - 1):
        count = 0
        for at in range(bounds[row] - bounds[0], bounds[row + 1] - bounds[0]):
            rare[count] = at
            count += places[at] < 0
        for at in rare[:count]:
            _prefetch(owners, ends[-places[at] - 1])
            _prefetch(owned, ends[-places[at] - 1])
        sums = products[row]
        for at in rare[:count]:
            factor = values[at]
            for posting in range(np.uint64(ends[-places[at] - 1]), np.uint64(ends[-places[at]])):
                sums[owners[posting]] += factor * owned[posting]


@register_jitable
def _by_tile(
    bounds: Positions, places: Numbers, values: Floats, tiles: int
) -> tuple[NDArray[np.uint64], Numbers, Floats]:
    """Sort a block's dense rows and values into a list for each tile and vector, and say where each starts.

    Tile 0 collects the features that are not common, which spares the loops a branch.
    """
    size = len(bounds) - 1
    starts = np.zeros(tiles * size + 2, np.uint64)
    lists = np.empty(len(places), np.uint32)
    for row in range(size):
        for at in range(bounds[row] - bounds[0], bounds[row + 1] - bounds[0]):
            lists[at] = np.uint32(max(places[at], 0) + _TILE - 1) // np.uint32(_TILE) * size + row
    for number in lists:
        starts[number + 2] += 1
    starts = starts.cumsum()
    rows = np.empty(len(places), np.int32)
    factors = np.empty(len(places), np.float32)
    for at, number in enumerate(lists):
        rows[starts[number + 1]], factors[starts[number + 1]] = places[at] - 1, values[at]
        starts[number + 1] += 1
    return starts, rows, factors


@register_jitable
def _add_common(
    bounds: Positions, places: Numbers, values: Floats, panels: Floats, products: Floats
) -> None:
    """Take a block's common features through each panel, a tile at a time."""
    size = len(bounds) - 1
    tiles = 1 + -(-panels.shape[1] // _TILE)
    starts, rows, factors = _by_tile(bounds, places, values, tiles)
    sums = np.empty((size, PANEL), np.float32)
    for panel in range(len(panels)):
        sums[:] = 0
        for tile in range(1, tiles):
            for row in range(size):
                start, end = starts[tile * size + row], starts[tile * size + row + 1]
                _add_rows(sums[row], panels[panel], rows[start:end], factors[start:end])
        for row in range(size):
            result = products[row, panel * PANEL :]
            for column in range(PANEL):
                result[column] += sums[row, column]


@_intrinsic
def _add_rows(_typing: Any, sums: Any, panel: Any, rows: Any, factors: Any) -> Any:
    """Within a kernel, do `sums[:PANEL] += factors @ panel[rows]`. The arrays must have no gaps.

    numba would load and store the sums at each step. In LLVM's vector type they stay in registers, as
    AVX2, AVX-512 or NEON has them.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, panel, rows, factors = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        vector = ir.VectorType(ir.FloatType(), PANEL)
        lane = ir.IntType(32)
        all_from_first = ir.Constant(ir.VectorType(lane, PANEL), None)
        result = builder.bitcast(sums.data, vector.as_pointer())
        first_row = builder.bitcast(panel.data, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, builder.load(result, align=4))
        with cgutils.for_range(builder, rows.nitems) as loop:
            number = builder.load(builder.gep(rows.data, [loop.index]))
            row = builder.load(builder.gep(first_row, [number]), align=4)
            factor = builder.load(builder.gep(factors.data, [loop.index]))
            spread = builder.insert_element(ir.Constant(vector, None), factor, lane(0))
            spread = builder.shuffle_vector(spread, spread, all_from_first)
            term = builder.fmul(row, spread, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), result, align=4)

    return types.void(sums, panel, rows, factors), generate


@_intrinsic
def _prefetch(_typing: Any, array: Any, place: Any) -> Any:
    """Within a kernel, ask for `array[place]` to be brought into the cache, and do not wait for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # The flags say that it is for reading, that it should stay, and that it is data.
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return types.void(array, place), generate
