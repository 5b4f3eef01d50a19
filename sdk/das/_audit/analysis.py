"""What the rankings show beyond Rank@k."""

import math
import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from das._audit.metrics import DEPTH, RankMetrics, share
from das._audit.outcome import LINKED_WITHIN, Band, FalseLinks, MeanRanks, Share
from das._audit.truth import Case
from das._types import Round, SearchResult

FALSE_LINK_AIM = 0.05
LENGTH_BANDS = (0, 250, 500, 1000, 2000, 4000)
AUTHOR_TEXT_BANDS = (2, 3, 5, 10, 20, 50)

# With fewer, the aim allows no false link at all, and the threshold is one target's score.
_MIN_HALF_TARGETS = 20
# A figure for fewer authors would be close to a figure about one person.
_MIN_BAND_AUTHORS = 5


def rank_metrics(cases: Sequence[Case], results: Sequence[SearchResult]) -> RankMetrics:
    pairs = zip(cases, results, strict=True)
    hits = [[match.id in case.siblings for match in result.matches] for case, result in pairs]
    return RankMetrics.of_hits(hits, [case.author for case in cases])


def chance(cases: Sequence[Case]) -> RankMetrics:
    return RankMetrics.of_chance(
        [c.candidates for c in cases], [len(c.siblings) for c in cases], [c.author for c in cases]
    )


def cutoff(expected: RankMetrics) -> int:
    """Among few candidates anyone is in the top 10, and only first place says something."""
    return LINKED_WITHIN if expected.linked(LINKED_WITHIN).mean() <= 0.5 else 1


def authors_linked(
    authors: Sequence[Sequence[int]], found: RankMetrics, within: int
) -> tuple[int, Share]:
    """How many authors the targets have, and the share with any target linked."""
    linked: dict[int, bool] = defaultdict(bool)
    for names, hit in zip(authors, found.linked(within), strict=True):
        for name in names:
            linked[name] |= bool(hit)
    return len(linked), share(list(linked.values()), list(linked))


def bands(
    values: Sequence[int],
    edges: Sequence[int],
    found: RankMetrics,
    expected: RankMetrics,
    within: int,
) -> list[Band]:
    places = np.array([bisect_right(edges, value) - 1 for value in values])
    return [
        Band(
            lowest=lowest,
            highest=edges[place + 1] - 1 if place + 1 < len(edges) else None,
            targets=int(inside.sum()),
            linked=share(found.linked(within)[inside], found.authors[inside]),
            chance=float(expected.linked(within)[inside].mean()),
        )
        for place, lowest in enumerate(edges)
        if len(set(found.authors[inside := places == place])) >= _MIN_BAND_AUTHORS
    ]


def best_stranger(case: Case, result: SearchResult) -> float:
    """A threshold applies to the first stage's score, whatever order the second gave."""
    scores = (m.retrieval_score for m in result.matches if m.id not in case.siblings)
    return max(scores, default=-math.inf)


def false_links(
    cases: Sequence[Case], results: Sequence[SearchResult], seed: int
) -> FalseLinks | None:
    authors = np.array([case.author for case in cases])
    distinct = sorted(set(authors.tolist()))
    fitting = np.isin(authors, random.Random(seed).sample(distinct, len(distinct) // 2))
    strangers = np.array(list(map(best_stranger, cases, results)))
    siblings = np.array(
        [
            max(
                (m.retrieval_score for m in result.matches[:DEPTH] if m.id in case.siblings),
                default=-math.inf,
            )
            for case, result in zip(cases, results, strict=True)
        ]
    )
    if min(fitting.sum(), (~fitting).sum()) < _MIN_HALF_TARGETS:
        return None
    highest_refused = np.sort(strangers[fitting])[::-1][int(FALSE_LINK_AIM * fitting.sum())]
    if not np.isfinite(highest_refused):
        return None
    # Rounded up to what a person would type after --min-score.
    threshold = math.floor(highest_refused * 1000 + 1) / 1000
    return FalseLinks(
        threshold=threshold,
        aim=FALSE_LINK_AIM,
        targets=int((~fitting).sum()),
        rate=share(strangers[~fitting] >= threshold, authors[~fitting]),
        recall=share(siblings[~fitting] >= threshold, authors[~fitting]),
    )


def mean_ranks(cases: Sequence[Case], results: Sequence[SearchResult]) -> MeanRanks | None:
    """The paper's Figure 4. A step counts the points of all rounds, or all trials, up to it."""
    places = [
        [place for place, name in enumerate(result.pool) if name in case.siblings]
        for case, result in zip(cases, results, strict=True)
    ]
    played = [
        (siblings, result)
        for siblings, result in zip(places, results, strict=True)
        if siblings and result.rounds
    ]
    if not played:
        return None

    def curve(step_of: Callable[[Round], int]) -> list[float]:
        last = max(step_of(one) for _, result in played for one in result.rounds)
        return [
            fmean(
                rank
                for siblings, result in played
                for rank in _ranks(
                    siblings, len(result.pool), [r for r in result.rounds if step_of(r) <= step]
                )
            )
            for step in range(last + 1)
        ]

    return MeanRanks(by_round=curve(lambda one: one.number), by_trial=curve(lambda one: one.trial))


def _ranks(siblings: Sequence[int], pool: int, rounds: Sequence[Round]) -> list[int]:
    points: Counter[int] = Counter()
    for one in rounds:
        points.update(one.points)
    order = sorted(range(pool), key=lambda place: -points[place])
    return [order.index(place) + 1 for place in siblings]
