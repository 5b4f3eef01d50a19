"""The text adversary's false links: for stored targets, and for outside ones whose author is absent."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from das._audit.metrics import DEPTH
from das._audit.rankers import AuditRanker
from das._audit.searches import Searches
from das._measure.adversaries.text import guesses_from
from das._measure.attacks import scores_of
from das._measure.corpus import Case, LabelledCorpus
from das._measure.thresholds import MIN_HALF_TARGETS, FalseLinks, Scores, fit_threshold
from das._types import Rerank, Retrieval, SearchOptions, SearchResult
from das.limits import MAX_POOL

# Each fold is indexed without its texts. It takes folds until there are this many targets.
_OUTSIDE_TARGETS = 1000
# What remains must be nearly the whole corpus. A small one errs on the safe side with fewer folds.
_FOLDS = 10
_FOLDS_OF_A_SMALL_CORPUS = 4
_SMALL_CORPUS = 200


def false_links(
    searches: Searches,
    ranker: AuditRanker,
    corpus: LabelledCorpus,
    cases: Sequence[Case],
    results: Sequence[SearchResult],
) -> FalseLinks | None:
    """Fit the threshold for `--min-score`. `results` are retrieval's for `cases`."""
    if len(cases) < 2 * MIN_HALF_TARGETS:
        return None
    deepened = _down_to_a_stranger(searches, ranker, cases, results, searches.retrieving_in(ranker))
    outside = None
    # An encoder's cosine owes nothing to the corpus.
    if searches.retrieving.retrieval != Retrieval.DENSE:
        outside = _outside_scores(searches, ranker, corpus)
    return fit_threshold(scores_of(guesses_from(corpus, cases, deepened)), outside, corpus.seed)


def _outside_scores(searches: Searches, ranker: AuditRanker, corpus: LabelledCorpus) -> Scores:
    first_stage = replace(searches.retrieving_in(ranker), rerank=Rerank.NONE)
    eligible = set(corpus.eligible)
    cases = []
    results = []
    for fold in _folds(corpus, by_author=ranker.ranks_here):
        held = [corpus.outside_case(p, corpus.documents[p].text) for p in fold if p in eligible]
        if not held or len(fold) == len(corpus.present):
            continue
        with ranker.without({corpus.documents[position].id for position in fold}) as rest:
            found = searches.run(rest, [case.target for case in held], first_stage)
            results += _down_to_a_stranger(searches, rest, held, found, first_stage)
        cases += held
        if len(cases) >= 0.95 * _OUTSIDE_TARGETS:
            break
    return scores_of(guesses_from(corpus, cases, results))


def _folds(corpus: LabelledCorpus, *, by_author: bool) -> Iterator[list[int]]:
    """Deal the texts that leave the index: by author, or at random where a server would see it."""
    groups = [[position] for position in corpus.present]
    if by_author:
        groups = list(corpus.by_author(corpus.present).values())
    random.Random(f"{corpus.seed}/outside").shuffle(groups)
    count = max(_FOLDS, len(corpus.present) // _OUTSIDE_TARGETS)
    if len(corpus.present) <= _SMALL_CORPUS:
        count = _FOLDS_OF_A_SMALL_CORPUS
    for number in range(min(count, _FOLDS)):
        yield sorted({position for group in groups[number::count] for position in group})


def _down_to_a_stranger(
    searches: Searches,
    ranker: AuditRanker,
    cases: Sequence[Case],
    results: Sequence[SearchResult],
    options: SearchOptions,
) -> list[SearchResult]:
    """Search deeper where an author fills the top 20, until a stranger appears.

    A server that was asked again for those targets alone would learn that they share an author with
    all their matches. So it is done here, or else for every target.
    """
    results = list(results)
    depth = DEPTH
    while depth < MAX_POOL:
        lacking = [
            index
            for index, (case, result) in enumerate(zip(cases, results, strict=True))
            if len(result.matches) == depth and all(m.id in case.siblings for m in result.matches)
        ]
        depth = min(4 * depth, MAX_POOL)
        if not lacking:
            break
        if not ranker.ranks_here:
            lacking = list(range(len(cases)))
        targets = [cases[index].target for index in lacking]
        deeper = searches.run(
            ranker.library if ranker.ranks_here else ranker, targets, replace(options, top_k=depth)
        )
        for index, result in zip(lacking, deeper, strict=True):
            results[index] = result
    return results
