"""The style feature space, which the embedder fills and the retriever weighs."""

from enum import IntEnum

# Raise this whenever a text would get other features: corpora record it, and never mix two.
FEATURE_VERSION = 1

SLOT_BITS = 20


class View(IntEnum):
    """One way to read a text. Feature `f` belongs to view `f >> SLOT_BITS`."""

    TOKENS = 0
    TOKEN_PAIRS = 1
    CHARACTERS = 2
    SHAPE = 3


STYLE_FEATURES = len(View) << SLOT_BITS
