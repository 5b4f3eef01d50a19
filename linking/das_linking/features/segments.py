"""Cuts text into characters, tokens and shapes, and hashes stretches of them. Case and spacing stay."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from das_linking.features.characters import Kind, kinds_of
from das_linking.sparse import Mask, Positions

Hashes = NDArray[np.uint64]

_EDGE_SIZES = np.array([1, 2, 3, 4, 6, 8])
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Segments:
    """Stretches of a text. The characters `starts[i]:ends[i]` hash to `hashes[i]`."""

    hashes: Hashes
    starts: Positions
    ends: Positions


@dataclass(frozen=True)
class Segmented:
    """A text, or several joined, cut in each of the ways that a view can build on."""

    characters: Segments
    #: Words with their apostrophes, and runs of punctuation, of spaces and of line breaks.
    tokens: Segments
    #: A lower-case run becomes `a`, one capital `A`, several `U`, and digits `0`.
    shape: Segments
    #: Where each of the joined texts starts, and where the last one ends.
    bounds: Positions


def segment(text: str, bounds: Positions) -> Segmented:
    """Cut text into characters, tokens and shapes. No token or shape crosses one of the `bounds`."""
    code_points = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)
    kinds = kinds_of(code_points.view(np.int64))
    opens_text = np.zeros(len(text) + 1, bool)
    opens_text[bounds] = True
    positions = np.arange(len(text) + 1)
    return Segmented(
        characters=Segments(code_points, positions[:-1], positions[1:]),
        tokens=_tokens(code_points, kinds, opens_text[:-1]),
        shape=_shape(code_points, kinds, opens_text[:-1]),
        bounds=bounds,
    )


def ngrams(segments: Segments, size: int) -> Segments:
    """Join every `size` segments in a row."""
    count = max(len(segments.hashes) - size + 1, 0)
    hashes = segments.hashes[:count].copy()
    for offset in range(1, size):
        hashes *= _ODD
        hashes += segments.hashes[offset : offset + count]
    return Segments(hashes, segments.starts[:count], segments.ends[size - 1 :])


def edges(text: Segmented) -> Segments:
    """Take a text's first few characters, and its last."""
    texts, fitting = np.nonzero(np.diff(text.bounds)[:, None] >= _EDGE_SIZES)
    sizes = np.tile(_EDGE_SIZES[fitting], 2)
    closing = np.arange(len(sizes)) >= len(texts)
    starts = np.concatenate([text.bounds[texts], text.bounds[texts + 1]]) - sizes * closing
    hashes = closing + np.uint64(1)
    for offset in range(_EDGE_SIZES[-1]):
        inside = offset < sizes
        hashes[inside] = hashes[inside] * _ODD + text.characters.hashes[starts[inside] + offset]
    return Segments(hashes, starts, starts + sizes)


def mixed(values: Hashes) -> Hashes:
    """Spread every input bit over the word, so that sums and top bits make good hashes."""
    result = values * _ODD
    result ^= result >> 32
    result *= _ODD
    return result


def _tokens(code_points: Hashes, kinds: NDArray[np.uint8], opens_text: Mask) -> Segments:
    in_word = kinds < Kind.APOSTROPHE
    is_apostrophe = kinds == Kind.APOSTROPHE
    in_word[1:-1] |= is_apostrophe[1:-1] & in_word[:-2] & in_word[2:]
    classes = np.where(is_apostrophe, np.uint8(Kind.PUNCTUATION), kinds) * ~in_word
    starts, ends = _runs(classes, opens_text | (kinds == Kind.UNSPACED))
    offsets = np.arange(len(kinds)) - np.repeat(starts, ends - starts)
    hashes = np.add.reduceat(mixed(code_points + (offsets.view(np.uint64) << 21)), starts)
    # A single space is how everyone parts words; without it, pairs are pairs of words.
    kept = np.flatnonzero((ends - starts > 1) | (code_points[starts] != ord(" ")))
    return Segments(hashes[kept], starts[kept], ends[kept])


def _shape(code_points: Hashes, kinds: NDArray[np.uint8], opens_text: Mask) -> Segments:
    kinds = np.where(kinds == Kind.UNSPACED, np.uint8(Kind.LOWER), kinds)
    starts, ends = _runs(kinds, opens_text | (kinds > Kind.DIGIT))
    run_kinds = kinds[starts]
    hashes = code_points[starts]
    np.putmask(hashes, run_kinds == Kind.LOWER, ord("a"))
    np.putmask(hashes, run_kinds == Kind.DIGIT, ord("0"))
    np.putmask(hashes, run_kinds == Kind.UPPER, ord("A"))
    np.putmask(hashes, (run_kinds == Kind.UPPER) & (ends - starts > 1), ord("U"))
    return Segments(hashes, starts, ends)


def _runs(classes: NDArray[np.uint8], opens_run: Mask) -> tuple[Positions, Positions]:
    """Find the starts and ends of runs of one class. They also break wherever `opens_run` says."""
    is_bound = np.ones(len(classes) + 1, bool)
    is_bound[1:-1] = (classes[1:] != classes[:-1]) | opens_run[1:]
    bounds = np.flatnonzero(is_bound)
    return bounds[:-1], bounds[1:]
