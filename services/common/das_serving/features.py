"""The style feature space, which the embedder fills and the retriever weighs."""

from enum import IntEnum

# Raise this whenever a text would get other features: corpora record it, and never mix two.
FEATURE_VERSION = 1

SLOT_BITS = 20


class View(IntEnum):
    """One way to read a text. Feature `f` belongs to view `f >> SLOT_BITS`."""

    # The same tokens twice: once weighed for the rare ones, and once for how often each is used.
    RARE_TOKENS = 0
    COMMON_TOKENS = 1
    TOKEN_PAIRS = 2
    CHARACTERS = 3
    SHORT_SHAPES = 4
    LONG_SHAPES = 5
    EDGES = 6


STYLE_FEATURES = len(View) << SLOT_BITS
