"""Runs each adversary that an audit asks for, on one corpus."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from das._audit.corpora import AuditCorpus
from das._audit.guesses import Guess, false_accusations, summarise
from das._audit.in_process import one_blas_thread
from das._audit.outcome import Adversary, FalseLinks
from das._audit.pooling import account_guesses, profile_guesses
from das._audit.settings import AuditOptions
from das._audit.truth import Case, Truth
from das._types import SearchResult


@dataclass(frozen=True)
class Attack:
    """One adversary's guesses, and their summary."""

    guesses: Sequence[Guess]
    summary: Adversary


def text_guesses(cases: Sequence[Case], results: Sequence[SearchResult]) -> list[Guess]:
    guesses = []
    for case, result in zip(cases, results, strict=True):
        ranks = (match.rank for match in result.matches if match.id in case.siblings)
        guesses.append(
            Guess(
                position=case.position,
                author=case.author,
                rank=next(ranks, math.inf),
                chance=len(case.siblings) / case.candidates,
                candidates=case.candidates,
            )
        )
    return guesses


def text_attack(guesses: Sequence[Guess], false_links: FalseLinks | None) -> Attack:
    return Attack(guesses, summarise(guesses, false_links))


def pooling_attack(guesses: Sequence[Guess], seed: int, texts_each: int | None = None) -> Attack:
    summary = summarise(guesses, false_accusations(guesses, seed))
    return Attack(guesses, replace(summary, texts_each=texts_each))


def pooling_attacks(
    corpus: AuditCorpus,
    truth: Truth,
    options: AuditOptions,
    shown: Mapping[int, str] | None = None,
) -> dict[str, Attack]:
    """Those who find nothing to try are left out.

    With `shown`, they see these texts in place of the targets, by position.
    """
    names = [name for name in options.adversaries if name != "text"]
    if not names:
        return {}
    shown = shown or {}
    ids = [document.id for document in truth.documents]
    pooler = corpus.library.pooler(ids, list(shown.values()))
    stand_ins = {position: len(ids) + number for number, position in enumerate(shown)}
    attacks = {}
    for name in names:
        texts_each = None
        with one_blas_thread():
            if name == "profile":
                guesses = profile_guesses(truth, pooler, options.queries, stand_ins)
            else:
                guesses, texts_each = account_guesses(truth, pooler, options.queries, stand_ins)
        if guesses:
            attacks[name] = pooling_attack(guesses, truth.seed, texts_each)
    return attacks
