"""The score below which an adversary should name nobody, and how often it still names a stranger."""

import math
import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from das._measure.shares import Share, share

FALSE_LINK_AIM = 0.05
#: With fewer in a half of the authors, the aim allows no threshold.
MIN_HALF_TARGETS = 20


@dataclass(frozen=True, kw_only=True)
class FalseLinks:
    """A threshold on an adversary's score, fitted on half of the authors and tried on the others."""

    threshold: float
    aim: float
    targets: int
    #: Targets whose best stranger reaches the threshold.
    rate: Share
    #: Targets whose true match reaches it: a text by their author in the top 20, or the right
    #: profile in first place.
    recall: Share
    #: The recall that meaningless labels would give.
    chance: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Scores:
    """For each target: its author, its best stranger's score, and that of a true match."""

    authors: NDArray[np.intp]
    strangers: NDArray[np.float64]
    own: NDArray[np.float64]
    #: Its true matches for each stranger.
    odds: NDArray[np.float64]


def fit_threshold(stored: Scores, outside: Scores | None, seed: int) -> FalseLinks | None:
    """Fit a threshold on half of the authors, and try it on the others. None where there are too few.

    `outside` are targets that had no part in the corpus's statistics, which score higher. The
    threshold holds for both kinds, and its rate is the worse one's.
    """
    kinds = [stored] if outside is None else [stored, outside]
    authors = sorted({author for kind in kinds for author in kind.authors.tolist()})
    chosen = random.Random(seed).sample(authors, len(authors) // 2)
    fitting = [np.isin(kind.authors, chosen) for kind in kinds]
    if min(min(half.sum(), (~half).sum()) for half in fitting) < MIN_HALF_TARGETS:
        return None
    halves = list(zip(kinds, fitting, strict=True))
    highest_refused = max(_quantile(kind.strangers[half]) for kind, half in halves)
    if not np.isfinite(highest_refused):
        return None
    # Rounded up to what a person would type after --min-score.
    threshold = math.floor(highest_refused * 1000 + 1) / 1000
    rates = [
        share(kind.strangers[~half] >= threshold, kind.authors[~half]) for kind, half in halves
    ]
    tried = ~fitting[0]
    accused = stored.strangers[tried] >= threshold
    return FalseLinks(
        threshold=threshold,
        aim=FALSE_LINK_AIM,
        targets=int(tried.sum()),
        rate=max(rates, key=lambda rate: rate.value),
        recall=share(stored.own[tried] >= threshold, stored.authors[tried]),
        chance=float(np.minimum(accused.mean() * stored.odds[tried], 1).mean()),
    )


def _quantile(scores: NDArray[np.float64]) -> float:
    """A new score passes the k-th highest of n with a probability of k / (n + 1)."""
    return float(np.sort(scores)[-int(FALSE_LINK_AIM * (len(scores) + 1))])
