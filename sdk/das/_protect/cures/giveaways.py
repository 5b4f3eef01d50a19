"""Scores each passage by how plainly it gives its author away."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from das._measure.texts import Labelled
from das_linking.ranking.classifier import Classifier
from das_linking.ranking.layout import Layout
from das_linking.sparse import Floats

_FOLDS = 6
# The guide trains once for each fold, so it pools more than an adversary does.
_ROWS = 1200
# One passage's score is noisy, so the rest of its text has a say.
_TEXT_WEIGHT = 0.3
# Of two passages that tell as much, the shorter one costs less to withhold.
_LENGTH_WEIGHT = 0.7


def giveaway_scores(
    passages: Sequence[Labelled], sources: Sequence[int], known: Sequence[Labelled]
) -> Floats:
    """Score each passage with its true author, by a classifier that saw none of its own text.

    `sources` says which text each is from. Where an author has one text, its other passages stand
    in. The `known` passages are always trained on. A passage that cannot be scored gets the median.
    """
    texts = [*passages, *known]
    layout = Layout.of([one.text for one in texts])
    folds = _folds(passages, sources)
    scores = np.full(len(passages), np.nan, np.float32)
    for fold in range(_FOLDS):
        works = defaultdict(list)
        for place, one in enumerate(texts):
            if place >= len(passages) or folds[place] != fold:
                for author in one.authors:
                    works[author].append(place)
        columns = {author: column for column, author in enumerate(works)}
        targets = [
            p for p, one in enumerate(passages) if folds[p] == fold and one.authors & works.keys()
        ]
        if not targets or len(works) < 2:
            continue
        found = Classifier(layout, _ROWS).scores([[p] for p in targets], list(works.values()))
        for place, own in zip(targets, found, strict=True):
            scores[place] = max(own[columns[a]] for a in passages[place].authors if a in columns)
    is_scored = ~np.isnan(scores)
    scores[~is_scored] = np.median(scores[is_scored]) if is_scored.any() else 0
    _, text, passages_of_text = np.unique(sources, return_inverse=True, return_counts=True)
    of_text = np.bincount(text, scores)[text] / passages_of_text[text]
    lengths = np.log([len(one.text) for one in passages])
    return np.asarray(scores + _TEXT_WEIGHT * of_text - _LENGTH_WEIGHT * lengths, np.float32)


def _folds(passages: Sequence[Labelled], sources: Sequence[int]) -> list[int]:
    """Deal each author's texts in turn, or their passages where they have one text."""
    texts: dict[frozenset[int], dict[int, int]] = defaultdict(dict)
    for one, source in zip(passages, sources, strict=True):
        texts[one.authors].setdefault(source, len(texts[one.authors]))
    return [
        (texts[one.authors][source] if len(texts[one.authors]) > 1 else place) % _FOLDS
        for place, (one, source) in enumerate(zip(passages, sources, strict=True))
    ]
