"""The adversary who joins two accounts of one author."""

from collections.abc import Sequence

import numpy as np

from das._measure.attacks import AdversaryResult, Attack
from das._measure.corpus import LabelledCorpus
from das._measure.folds import deal, tied_groups
from das._measure.guesses import guess_among
from das._measure.setting import Setting
from das.wording import count


class AccountAdversary:
    """Gives each author two accounts, and looks for each first one's mate among the second ones."""

    holds = "An account"
    by_row = False
    names_authors = False

    def deed(self, result: AdversaryResult) -> str:
        others = count(result.candidates, "other")
        return f"compares an account with {others} picks its author's second one"

    def attack(self, setting: Setting) -> Attack | None:
        corpus = setting.corpus
        firsts, seconds = (corpus.by_author(half) for half in _halves(corpus))
        authors = [author for author in firsts if author in seconds][: setting.queries]
        if not authors or len(seconds) < 2:
            return None
        suspects = np.array(list(seconds))
        shown = [list(map(setting.as_target, firsts[author])) for author in authors]
        all_scores = setting.pooler.account_scores(shown, list(seconds.values()))
        one_each = np.ones(len(suspects))
        guesses = []
        for author, scores in zip(authors, all_scores, strict=True):
            position = firsts[author][0]
            among = corpus.suspects(position)
            guesses.append(guess_among(scores, suspects, [author], position, among, one_each))
        sizes = [len(side[author]) for side in (firsts, seconds) for author in authors]
        return Attack.of(guesses, corpus.seed, round(float(np.median(sizes))))


def _halves(corpus: LabelledCorpus) -> tuple[Sequence[int], Sequence[int]]:
    if corpus.known is not None:
        tied = {other for position in corpus.eligible for other in corpus.tied_siblings(position)}
        return corpus.eligible, [position for position in corpus.candidates if position not in tied]
    groups = tied_groups(corpus, corpus.candidates)
    first, *rest = deal(corpus, groups, 2, f"{corpus.seed}/accounts")
    return first, rest[0] if rest else []
