"""The views in which a text is read, and what each is worth. To try another, add it to STYLE_VIEWS."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from das_linking.features.segments import Segmented, Segments, edges, ngrams

# Raise this whenever a text would get other features: corpora record it, and never mix two.
FEATURE_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class View:
    """One way to read a text: which of its stretches are features, and how they are weighed."""

    find: Callable[[Segmented], Segments]
    #: The view's part in the score.
    weight: float
    #: Its part in a score against an author's pooled texts, where that differs.
    profile_weight: float = 0
    #: A feature's value is idf to this power, times 1 + log count where the view is `counted`.
    idf_power: float = 0
    counted: bool = False
    #: How many of its commonest features a style model reads.
    model_features: int = 0
    #: What an explanation calls its features: "word", "phrase", "letters", "pattern" or "edge".
    habit: str = "letters"


# Rare features tell by being there at all, and common ones by how often they are.
STYLE_VIEWS = {
    "rare tokens": View(
        find=lambda text: text.tokens, weight=0.4, profile_weight=0.7, idf_power=2, habit="word"
    ),
    "common tokens": View(
        find=lambda text: text.tokens,
        weight=1.1,
        profile_weight=0.8,
        counted=True,
        model_features=2500,
        habit="word",
    ),
    "token pairs": View(
        find=lambda text: ngrams(text.tokens, 2),
        weight=0.3,
        profile_weight=0.6,
        idf_power=0.5,
        model_features=1000,
        habit="phrase",
    ),
    "characters": View(
        find=lambda text: ngrams(text.characters, 4),
        weight=1.05,
        profile_weight=0.9,
        idf_power=1,
        model_features=2500,
    ),
    "short shapes": View(
        find=lambda text: ngrams(text.shape, 3),
        weight=0.5,
        profile_weight=0.6,
        idf_power=1,
        model_features=700,
        habit="pattern",
    ),
    "long shapes": View(
        find=lambda text: ngrams(text.shape, 7),
        weight=0.9,
        profile_weight=1.2,
        counted=True,
        model_features=1500,
        habit="pattern",
    ),
    "edges": View(find=edges, weight=0.24, idf_power=0.5, model_features=300, habit="edge"),
}

# A style model's vector and an encoder's are two more views, so that the score stays one sum.
MODEL_VIEW = len(STYLE_VIEWS)
MODEL_WEIGHT = 1.6
# In its place, where the model has a contrastive embedding.
EMBEDDING_WEIGHT = 2.8
DENSE_VIEW = MODEL_VIEW + 1
DENSE_WEIGHT = 0.5
VIEW_COUNT = DENSE_VIEW + 1

# Each view has a range of indices to itself: feature `f` belongs to view `f >> SLOT_BITS`.
SLOT_BITS = 20
SLOTS = 1 << SLOT_BITS
VIEW_STARTS = np.arange(0, VIEW_COUNT * SLOTS, SLOTS, dtype=np.uint32)
STYLE_FEATURES = len(STYLE_VIEWS) * SLOTS
ALL_FEATURES = VIEW_COUNT * SLOTS
