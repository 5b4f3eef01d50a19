"""The two adversaries who pool texts by their labels. They run here, since labels stay in the client."""

from collections.abc import Mapping, Sequence

import numpy as np

from das._audit.folds import deal, groups_by_value, tied_groups
from das._audit.guesses import Guess, guess_among
from das._audit.truth import Truth
from das_linking.profiles import Pooler

FOLDS = 10

#: Maps a target to the place in the pooler of a text that is shown in its stead.
StandIns = Mapping[int, int]


def profile_guesses(
    truth: Truth, pooler: Pooler, wanted: int | None, stand_ins: StandIns | None = None
) -> list[Guess]:
    """Name the author of texts, a fold at a time, from profiles made of all that is not tied to them.

    It ends with the fold that reaches half of `wanted`, since each fold pools the corpus anew.
    """
    stand_ins = stand_ins or {}
    guesses: list[Guess] = []
    for fold in _folds(truth):
        held = truth.tied_to(fold[:wanted])
        profiles = truth.by_author(p for p in truth.candidates if p not in held)
        targets = [p for p in fold[:wanted] if any(one in profiles for one in truth.authors_of(p))]
        if not targets or len(profiles) < 2:
            continue
        suspects = np.array(list(profiles))
        sizes = np.array([len(texts) for texts in profiles.values()])
        shown = [[stand_ins.get(position, position)] for position in targets]
        for p, scores in zip(targets, pooler.scores(shown, list(profiles.values())), strict=True):
            authors = truth.authors_of(p)
            guesses.append(guess_among(scores, suspects, authors, p, truth.suspects(p), sizes))
        if wanted is not None and 2 * len(guesses) >= wanted:
            break
    return guesses


def account_guesses(
    truth: Truth, pooler: Pooler, wanted: int | None, stand_ins: StandIns | None = None
) -> tuple[list[Guess], int]:
    """Give each author two accounts, and look for each first one's mate among all the second ones.

    It also returns the median number of texts in an account.
    """
    stand_ins = stand_ins or {}
    firsts, seconds = (truth.by_author(half) for half in _halves(truth))
    authors = [author for author in firsts if author in seconds][:wanted]
    if not authors or len(seconds) < 2:
        return [], 0
    suspects = np.array(list(seconds))
    shown = [[stand_ins.get(p, p) for p in firsts[author]] for author in authors]
    all_scores = pooler.account_scores(shown, list(seconds.values()))
    one_each = np.ones(len(suspects))
    guesses = []
    for author, scores in zip(authors, all_scores, strict=True):
        position = firsts[author][0]
        among = truth.suspects(position)
        guesses.append(guess_among(scores, suspects, [author], position, among, one_each))
    sizes = [len(side[author]) for side in (firsts, seconds) for author in authors]
    return guesses, round(float(np.median(sizes)))


def _folds(truth: Truth) -> list[list[int]]:
    if truth.known is not None and not truth.sharing_a_value():
        return [truth.eligible]
    return deal(truth, groups_by_value(truth, truth.eligible), FOLDS, f"{truth.seed}/profiles")


def _halves(truth: Truth) -> tuple[Sequence[int], Sequence[int]]:
    if truth.known is not None:
        tied = {other for position in truth.eligible for other in truth.tied_siblings(position)}
        return truth.eligible, [position for position in truth.candidates if position not in tied]
    first, *rest = deal(truth, tied_groups(truth, truth.candidates), 2, f"{truth.seed}/accounts")
    return first, rest[0] if rest else []
