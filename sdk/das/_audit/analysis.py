"""What the rankings show beyond Rank@k."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from das._audit.metrics import RankMetrics
from das._audit.outcome import Band, Headline, MeanRanks, ModelGain
from das._measure.attacks import LINKED_WITHIN
from das._measure.corpus import Case, LabelledCorpus
from das._measure.shares import MIN_AUTHORS, share
from das._types import Round, SearchResult

LENGTH_BANDS = (0, 250, 500, 1000, 2000, 4000)
AUTHOR_TEXT_BANDS = (2, 3, 5, 10, 20, 50)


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


def headline(
    corpus: LabelledCorpus, cases: Sequence[Case], results: Sequence[SearchResult], within: int
) -> Headline:
    found = rank_metrics(cases, results)
    expected = chance(cases)
    tries = 1 - _mutual_share(results, within) / 2
    linked: dict[int, bool] = defaultdict(bool)
    # Guessing gets a try for each of an author's targets too, but two that find each other are one.
    all_missed: dict[int, float] = defaultdict(lambda: 1.0)
    for case, hit, lucky in zip(cases, found.linked(within), expected.linked(within), strict=True):
        for author in corpus.authors_of(case.position):
            linked[author] |= bool(hit)
            all_missed[author] *= (1 - float(lucky)) ** tries
    return Headline(
        eligible=len(corpus.eligible),
        within=within,
        texts_linked=share(found.linked(within), found.authors),
        authors_linked=share(list(linked.values()), list(linked)),
        chance=float(expected.linked(within).mean()),
        authors_chance=1 - fmean(all_missed.values()),
    )


def _mutual_share(results: Sequence[SearchResult], within: int) -> float:
    links = {(result.target, match.id) for result in results for match in result.matches[:within]}
    return sum((other, one) in links for one, other in links) / max(len(links), 1)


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
        # A figure for fewer authors would be close to a figure about one person.
        if len(set(found.authors[inside := places == place])) >= MIN_AUTHORS
    ]


def model_gain(
    cases: Sequence[Case], with_model: Sequence[SearchResult], without: Sequence[SearchResult]
) -> ModelGain:
    base = rank_metrics(cases, without)
    variant = rank_metrics(cases, with_model).against(base)
    return ModelGain(without=base.stage(), gain=variant.gain, stronger=variant.gain.mrr >= 0)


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
