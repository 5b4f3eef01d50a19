"""The style views of a text, as hashed features. Case and spacing are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from das.transport.batching import batched
from das_embedder.characters import Kind, kinds_of
from das_serving.features import SLOT_BITS, STYLE_FEATURES, View

Counts = tuple[NDArray[np.uint32], NDArray[np.uint32]]

_EDGE_SIZES = np.array([1, 2, 3, 4, 6, 8])
_ODD = np.uint64(0x9E3779B97F4A7C15)
# Texts are read many at a time, as one string: enough to repay NumPy's overhead, and few enough
# to stay in the processor's cache and to share 32 bits with a feature.
_PASS_CHARACTERS = 40_000
_PASS_TEXTS = 256


@dataclass(frozen=True)
class Occurrences:
    """Parallel arrays: `features[i]` covers the characters `starts[i]:ends[i]`."""

    features: NDArray[np.uint32]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]


@dataclass(frozen=True)
class _Units:
    """A text cut into characters, tokens or runs, each with a number for its content."""

    values: NDArray[np.uint64]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]


def count_features(texts: Sequence[str]) -> list[Counts]:
    """For each text, its distinct features in ascending order, and how often each occurs."""
    passes = batched(texts, len, _PASS_CHARACTERS, _PASS_TEXTS)
    return [counts for some in passes for counts in _count(some)]


def find_features(text: str) -> list[Occurrences]:
    """Every occurrence of every feature, view by view."""
    return _find(text, np.zeros(len(text), np.uint32))


def _count(texts: Sequence[str]) -> Iterator[Counts]:
    # Even parts are the texts, and odd ones the line breaks that join them.
    lengths = [length for text in texts for length in (len(text), 1)]
    offsets = np.arange(len(lengths), dtype=np.uint32) * np.uint32(STYLE_FEATURES)
    parts = np.repeat(offsets, lengths)
    keys = []
    for view in _find("\n".join(texts) + "\n", parts):
        first = parts[view.starts]
        keys.append((first + view.features)[first == parts[view.ends - 1]])
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    features = distinct % np.uint32(STYLE_FEATURES)
    for start, end in list(pairwise(np.searchsorted(distinct, offsets)))[::2]:
        yield features[start:end], counts[start:end].astype(np.uint32)


def _find(text: str, parts: NDArray[np.uint32]) -> list[Occurrences]:
    code_points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    kinds = kinds_of(code_points)
    opens_part = np.diff(parts, prepend=parts[:1]) != 0
    positions = np.arange(len(text))
    characters = _Units(code_points.astype(np.uint64), positions, positions + 1)
    tokens = _tokens(characters.values, kinds, opens_part)
    shape = _shape(characters.values, kinds, opens_part)
    return [
        _grams(View.RARE_TOKENS, tokens, 1),
        _grams(View.COMMON_TOKENS, tokens, 1),
        _grams(View.TOKEN_PAIRS, tokens, 2),
        _grams(View.CHARACTERS, characters, 4),
        _grams(View.SHORT_SHAPES, shape, 3),
        _grams(View.LONG_SHAPES, shape, 7),
        _edges(characters.values, opens_part),
    ]


def _tokens(
    code_points: NDArray[np.uint64], kinds: NDArray[np.uint8], opens_part: NDArray[np.bool_]
) -> _Units:
    """Words with their apostrophes, and runs of punctuation, of spaces and of line breaks."""
    in_word, is_apostrophe = kinds < Kind.APOSTROPHE, kinds == Kind.APOSTROPHE
    in_word[1:-1] |= is_apostrophe[1:-1] & in_word[:-2] & in_word[2:]
    classes = np.where(is_apostrophe, np.uint8(Kind.PUNCTUATION), kinds) * ~in_word
    starts, ends = _runs(classes, opens_part | (kinds == Kind.UNSPACED))
    offsets = np.arange(len(kinds)) - np.repeat(starts, ends - starts)
    values = np.add.reduceat(_mix(code_points + (offsets.view(np.uint64) << 21)), starts)
    # A single space is how everyone parts words; without it, pairs are pairs of words.
    keep = np.flatnonzero((ends - starts > 1) | (code_points[starts] != ord(" ")))
    return _Units(values[keep], starts[keep], ends[keep])


def _shape(
    code_points: NDArray[np.uint64], kinds: NDArray[np.uint8], opens_part: NDArray[np.bool_]
) -> _Units:
    """A lower-case run becomes `a`, one capital `A`, several `U`, and digits `0`."""
    kinds = np.where(kinds == Kind.UNSPACED, np.uint8(Kind.LOWER), kinds)
    starts, ends = _runs(kinds, opens_part | (kinds > Kind.DIGIT))
    run_kinds, values = kinds[starts], code_points[starts]
    values[run_kinds == Kind.LOWER] = ord("a")
    values[run_kinds == Kind.DIGIT] = ord("0")
    values[run_kinds == Kind.UPPER] = ord("A")
    values[(run_kinds == Kind.UPPER) & (ends - starts > 1)] = ord("U")
    return _Units(values, starts, ends)


def _runs(
    classes: NDArray[np.uint8], opens_run: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Bounds of the runs of one class, which are also broken wherever `opens_run` says."""
    is_bound = np.ones(len(classes) + 1, bool)
    is_bound[1:-1] = (classes[1:] != classes[:-1]) | opens_run[1:]
    bounds = np.flatnonzero(is_bound)
    return bounds[:-1], bounds[1:]


def _edges(code_points: NDArray[np.uint64], opens_part: NDArray[np.bool_]) -> Occurrences:
    """How a text opens and closes: its first few characters, and its last."""
    bounds = np.r_[0, np.flatnonzero(opens_part), len(code_points)]
    parts, sizes = np.nonzero(np.diff(bounds)[:, None] >= _EDGE_SIZES)
    sizes = np.tile(_EDGE_SIZES[sizes], 2)
    closing = np.arange(len(sizes)) >= len(parts)
    starts = np.r_[bounds[parts], bounds[parts + 1]] - sizes * closing
    hashes = closing + np.uint64(1)
    for offset in range(_EDGE_SIZES[-1]):
        inside = offset < sizes
        hashes[inside] = hashes[inside] * _ODD + code_points[starts[inside] + offset]
    return Occurrences(_features(View.EDGES, hashes), starts, starts + sizes)


def _grams(view: View, units: _Units, size: int) -> Occurrences:
    count = max(len(units.values) - size + 1, 0)
    hashes = units.values[:count].copy()
    for offset in range(1, size):
        hashes *= _ODD
        hashes += units.values[offset : offset + count]
    return Occurrences(_features(view, hashes), units.starts[:count], units.ends[size - 1 :])


def _features(view: View, hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    return (_mix(hashes) >> (64 - SLOT_BITS)).astype(np.uint32) | np.uint32(view << SLOT_BITS)


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Spread every input bit over the word, in place, so that sums and top bits make good hashes."""
    values *= _ODD
    values ^= values >> 32
    values *= _ODD
    return values
