"""The text adversary's false links: for stored targets, and for outside ones whose author is absent."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from das._audit.corpora import AuditCorpus
from das._audit.metrics import DEPTH
from das._audit.outcome import FalseLinks
from das._audit.searches import Searches
from das._audit.thresholds import MIN_HALF_TARGETS, Scores, fit_threshold
from das._audit.truth import Case, Truth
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
    corpus: AuditCorpus,
    truth: Truth,
    cases: Sequence[Case],
    results: Sequence[SearchResult],
) -> FalseLinks | None:
    """`results` are retrieval's for `cases`."""
    if len(cases) < 2 * MIN_HALF_TARGETS:
        return None
    deepened = _down_to_a_stranger(searches, corpus, cases, results, searches.retrieving_in(corpus))
    outside = None
    # An encoder's cosine owes nothing to the corpus.
    if searches.retrieving.retrieval != Retrieval.DENSE:
        outside = _outside_scores(searches, corpus, truth)
    return fit_threshold(_scores(cases, deepened), outside, truth.seed)


def false_links_as_ranked(
    cases: Sequence[Case], results: Sequence[SearchResult], seed: int
) -> FalseLinks | None:
    """From these results alone, for targets that were outside texts already."""
    return fit_threshold(_scores(cases, results), None, seed)


def _outside_scores(searches: Searches, corpus: AuditCorpus, truth: Truth) -> Scores:
    first_stage = replace(searches.retrieving_in(corpus), rerank=Rerank.NONE)
    eligible = set(truth.eligible)
    cases = []
    results = []
    for fold in _folds(truth, by_author=corpus.ranks_here):
        held = [truth.outside_case(position) for position in fold if position in eligible]
        if not held or len(fold) == len(truth.present):
            continue
        with corpus.without({truth.documents[position].id for position in fold}) as rest:
            found = searches.run(rest, [case.target for case in held], first_stage)
            results += _down_to_a_stranger(searches, rest, held, found, first_stage)
        cases += held
        if len(cases) >= 0.95 * _OUTSIDE_TARGETS:
            break
    return _scores(cases, results)


def _folds(truth: Truth, *, by_author: bool) -> Iterator[list[int]]:
    """Whole authors leave together, unless a server would see that: then texts leave at random."""
    groups = [[position] for position in truth.present]
    if by_author:
        groups = list(truth.by_author(truth.present).values())
    random.Random(f"{truth.seed}/outside").shuffle(groups)
    count = max(_FOLDS, len(truth.present) // _OUTSIDE_TARGETS)
    if len(truth.present) <= _SMALL_CORPUS:
        count = _FOLDS_OF_A_SMALL_CORPUS
    for number in range(min(count, _FOLDS)):
        yield sorted({position for group in groups[number::count] for position in group})


def _down_to_a_stranger(
    searches: Searches,
    corpus: AuditCorpus,
    cases: Sequence[Case],
    results: Sequence[SearchResult],
    options: SearchOptions,
) -> list[SearchResult]:
    """A prolific author can fill the top 20.

    A server that was asked again for those targets alone would learn that they share an author with
    all their matches. So it is done here, or else for every target.
    """
    results = list(results)
    depth = DEPTH
    while depth < MAX_POOL:
        lacking = [
            index
            for index, (case, result) in enumerate(zip(cases, results, strict=True))
            if len(result.matches) == depth and _best(case, result, own=False) == -math.inf
        ]
        depth = min(4 * depth, MAX_POOL)
        if not lacking:
            break
        if not corpus.ranks_here:
            lacking = list(range(len(cases)))
        targets = [cases[index].target for index in lacking]
        deeper = searches.run(
            corpus.library if corpus.ranks_here else corpus, targets, replace(options, top_k=depth)
        )
        for index, result in zip(lacking, deeper, strict=True):
            results[index] = result
    return results


def _scores(cases: Sequence[Case], results: Sequence[SearchResult]) -> Scores:
    pairs = list(zip(cases, results, strict=True))
    return Scores(
        authors=np.array([case.author for case in cases]),
        strangers=np.array([_best(case, result, own=False) for case, result in pairs]),
        own=np.array([_best(case, result, own=True) for case, result in pairs]),
        odds=np.array([len(c.siblings) / max(c.candidates - len(c.siblings), 1) for c in cases]),
    )


def _best(case: Case, result: SearchResult, *, own: bool) -> float:
    """A threshold applies to the first stage's score, whatever order the second gave."""
    matches = result.matches[:DEPTH] if own else result.matches
    scores = (m.retrieval_score for m in matches if (m.id in case.siblings) == own)
    return max(scores, default=-math.inf)
