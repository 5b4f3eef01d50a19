"""Scores each passage by how plainly it gives its author away, for the words that it would cost."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from das._measure.texts import Labelled
from das_linking.batching import OnProgress, ignore_progress, map_in_threads
from das_linking.ranking.classifier import Classifier
from das_linking.ranking.layout import Layout
from das_linking.ranking.profiles import Pooler
from das_linking.sparse import Floats

_FOLDS = 6
# The guide trains once for each fold, so it pools more than an adversary does.
_ROWS = 1200
# An author is told from at most this many others, which keeps the work linear in the corpus.
_BLOCK_AUTHORS = 400

# How the log odds of being named grow with a passage's score, with the mean score of its text and of
# its author, and with the logarithm of its length. They were fitted on bloggers.
_WEIGHTS = (0.2, 0.07, 0.15, 0.4)
# A passage with under this share of the median risk lowers the release's, and is worth keeping.
_HARMLESS = 0.5


def giveaway_scores(
    passages: Sequence[Labelled],
    sources: Sequence[int],
    known: Sequence[Labelled],
    on_progress: OnProgress = ignore_progress,
) -> Floats:
    """Score each passage by the risk that withholding it removes, for each of its characters.

    `sources` says which text each is from. The guide also trains on the `known` passages.
    """
    authors = np.array([min(one.authors) for one in passages])
    distinct, numbers = np.unique(authors, return_inverse=True)
    blocks = -(-len(distinct) // _BLOCK_AUTHORS)
    scores = np.zeros(len(passages), np.float32)

    def score_block(block: int) -> None:
        places = np.flatnonzero(numbers % blocks == block).tolist()
        members = set(authors[places].tolist())
        rivals = [one for one in known if blocks == 1 or one.authors & members]
        scores[places] = _own_scores(
            [passages[p] for p in places], [sources[p] for p in places], rivals
        )

    on_progress("scoring passages", 0, len(passages))
    for block, _ in enumerate(map_in_threads(score_block, range(blocks))):
        on_progress("scoring passages", int((numbers % blocks <= block).sum()), len(passages))

    lengths = np.array([len(one.text) for one in passages])
    terms = [scores, _means(scores, sources), _means(scores, authors.tolist()), np.log(lengths)]
    risks = np.exp(np.array(_WEIGHTS) @ terms)
    return np.asarray((risks / np.median(risks) - _HARMLESS) / lengths, np.float32)


def _own_scores(
    passages: Sequence[Labelled], sources: Sequence[int], known: Sequence[Labelled]
) -> Floats:
    """Score each passage with its true author, by a classifier that saw none of its own text.

    Where an author has one text, its other passages stand in. What cannot be scored gets the median.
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
        found = Classifier(Pooler(layout), _ROWS).scores(
            [[p] for p in targets], list(works.values())
        )
        for place, own in zip(targets, found, strict=True):
            scores[place] = max(own[columns[a]] for a in passages[place].authors if a in columns)
    is_scored = ~np.isnan(scores)
    scores[~is_scored] = np.median(scores[is_scored]) if is_scored.any() else 0
    return scores


def _folds(passages: Sequence[Labelled], sources: Sequence[int]) -> list[int]:
    """Deal each author's texts in turn, or their passages where they have one text."""
    texts: dict[frozenset[int], dict[int, int]] = defaultdict(dict)
    for one, source in zip(passages, sources, strict=True):
        texts[one.authors].setdefault(source, len(texts[one.authors]))
    return [
        (texts[one.authors][source] if len(texts[one.authors]) > 1 else place) % _FOLDS
        for place, (one, source) in enumerate(zip(passages, sources, strict=True))
    ]


def _means(scores: Floats, groups: Sequence[int]) -> Floats:
    """Give each place the mean score of its group."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.asarray((np.bincount(group, scores) / sizes)[group], np.float32)
