"""Has an adversary who holds labelled texts name the authors of others, a fold at a time."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from das._measure.attacks import Attack
from das._measure.corpus import LabelledCorpus
from das._measure.folds import deal, groups_by_value
from das._measure.guesses import Guess, guess_among
from das._measure.setting import Setting
from das_linking.ranking.layout import Group
from das_linking.sparse import Floats

FOLDS = 10

#: Given targets and each suspect's texts, by place in the layout: each target's score with each.
Scorer = Callable[[Sequence[Group], Sequence[Group]], Iterable[Floats]]


def name_suspects(setting: Setting, score: Scorer) -> Attack | None:
    """The suspects' texts are all those that are not tied to a target of the fold.

    It ends with the fold that reaches half of the queries, since each fold learns the corpus anew.
    """
    corpus = setting.corpus
    wanted = setting.queries
    guesses: list[Guess] = []
    texts_each = []
    for fold in _folds(corpus):
        tied = corpus.tied_to(fold[:wanted])
        works = corpus.by_author(p for p in corpus.candidates if p not in tied)
        targets = [p for p in fold[:wanted] if any(one in works for one in corpus.authors_of(p))]
        if not targets or len(works) < 2:
            continue
        suspects = np.array(list(works))
        sizes = np.array([len(texts) for texts in works.values()])
        texts_each += sizes.tolist()
        shown = [[setting.as_target(position)] for position in targets]
        for p, scores in zip(targets, score(shown, list(works.values())), strict=True):
            authors = corpus.authors_of(p)
            guesses.append(guess_among(scores, suspects, authors, p, corpus.suspects(p), sizes))
        if wanted is not None and 2 * len(guesses) >= wanted:
            break
    if not guesses:
        return None
    return Attack.of(guesses, corpus.seed, round(float(np.median(texts_each))))


def _folds(corpus: LabelledCorpus) -> list[list[int]]:
    if corpus.known is not None and not corpus.sharing_a_value():
        return [corpus.eligible]
    return deal(corpus, groups_by_value(corpus, corpus.eligible), FOLDS, f"{corpus.seed}/profiles")
