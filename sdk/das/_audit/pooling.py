"""The two adversaries who pool texts by their labels. They run here, since labels stay in the client."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from das._audit.folds import deal
from das._audit.guesses import Guess, guess_among
from das._audit.truth import Truth
from das_linking.profiles import Pooler

FOLDS = 10


def profile_guesses(
    truth: Truth, pooler: Pooler, wanted: int | None, stand_ins: Mapping[int, int] | None = None
) -> list[Guess]:
    """Name the author of texts, a fold at a time, from profiles made of all the other folds.

    It ends with the fold that reaches half of `wanted`, since each fold pools the corpus anew.
    `stand_ins` maps a target to the place in `pooler` of a text that is shown in its stead.
    """
    stand_ins = stand_ins or {}
    eligible = set(truth.eligible)
    texts_of = Counter(author for p in eligible for author in truth.authors_of(p))
    guesses: list[Guess] = []
    for held, targets in _rounds(truth, eligible):
        profiles = truth.by_author(p for p in truth.candidates if p not in held)
        targets = [p for p in targets if any(one in profiles for one in truth.authors_of(p))]
        if not targets or len(profiles) < 2:
            continue
        targets = targets[:wanted]
        suspects = np.array(list(profiles))
        shown = [[stand_ins.get(position, position)] for position in targets]
        for p, scores in zip(targets, pooler.scores(shown, list(profiles.values())), strict=True):
            authors = truth.authors_of(p)
            guesses.append(guess_among(scores, suspects, authors, p, truth.suspects(p), texts_of))
        if wanted is not None and 2 * len(guesses) >= wanted:
            break
    return guesses


def account_guesses(truth: Truth, pooler: Pooler, wanted: int | None) -> tuple[list[Guess], int]:
    """Give each author two accounts, and look for each first one's mate among all the second ones.

    It also returns the median number of texts in an account.
    """
    if truth.known is None:
        halves = [*deal(truth, truth.candidates, 2, f"{truth.seed}/accounts"), []]
    else:
        halves = [truth.eligible, _untied(truth, truth.eligible)]
    firsts, seconds = (truth.by_author(half) for half in halves[:2])
    authors = [author for author in firsts if author in seconds][:wanted]
    if not authors or len(seconds) < 2:
        return [], 0
    suspects = np.array(list(seconds))
    all_scores = pooler.account_scores(
        [firsts[author] for author in authors], list(seconds.values())
    )
    one_each = Counter(seconds.keys())
    guesses = []
    for author, scores in zip(authors, all_scores, strict=True):
        position = firsts[author][0]
        among = truth.suspects(position)
        guesses.append(guess_among(scores, suspects, [author], position, among, one_each))
    sizes = [len(side[author]) for side in (firsts, seconds) for author in authors]
    return guesses, round(float(np.median(sizes)))


def _rounds(truth: Truth, eligible: set[int]) -> list[tuple[set[int], list[int]]]:
    """For each fold: the texts that no profile may hold, and the targets among them."""
    if truth.known is not None and not truth.has_ties:
        return [(set(), truth.eligible)]
    folds = deal(truth, truth.present, FOLDS, f"{truth.seed}/profiles")
    rounds = [[position for position in fold if position in eligible] for fold in folds]
    if truth.known is None:
        return [(set(fold), targets) for fold, targets in zip(folds, rounds, strict=True)]
    # The adversary keeps every known text that is tied to none of the fold's targets.
    return [
        (set(fold).difference(_untied(truth, targets)), targets)
        for fold, targets in zip(folds, rounds, strict=True)
    ]


def _untied(truth: Truth, targets: Sequence[int]) -> list[int]:
    """The known texts, less those that are tied to a target by their own author."""
    tied = {sibling for position in targets for sibling in truth.tied_siblings(position)}
    return [position for position in truth.candidates if position not in tied]
