"""Measures plain texts in memory, for callers who have no ids, columns or samples to design with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from das._measure.attacks import Attack
from das._measure.corpus import LabelledCorpus
from das._measure.design import Design
from das._measure.in_memory import InMemoryRanker, InProcess
from das._measure.naming import who_is_named
from das._measure.setting import Setting
from das._readers.corpus import Dataset
from das._types import Document
from das_linking.features.counts import RememberedCounts

#: Ranks are exact down to here.
DEPTH = 100

_HELD = ("held", "yes")


class Labelled(NamedTuple):
    """A text with its authors, as numbers. It has none where they are unknown."""

    text: str
    authors: frozenset[int]


def labelled_corpus(
    targets: Mapping[int, Labelled],
    held: Sequence[Labelled] = (),
    *,
    seed: int,
    copies: bool = True,
) -> LabelledCorpus:
    """Make a corpus whose original ids are the targets' keys. An adversary holds `held`, if any.

    The key of the held text at place `n` is `~n`, which is below zero.
    """
    texts = {**targets, **{~place: one for place, one in enumerate(held)}}
    documents = [
        Document(str(key), one.text, dict([_HELD] * (key < 0))) for key, one in texts.items()
    ]
    labels = {str(key): frozenset(map(str, one.authors)) for key, one in texts.items()}
    design = Design(seed=seed, known=[_HELD] if held else (), copies=copies)
    return LabelledCorpus(Dataset(documents, labels), design)


def attack_texts(
    targets: Mapping[int, Labelled],
    adversaries: Iterable[str],
    *,
    held: Sequence[Labelled] = (),
    seed: int,
    queries: int | None = None,
    quick: bool = False,
    depth: int = DEPTH,
    counts: RememberedCounts | None = None,
) -> dict[str, Attack]:
    """Attack the targets from the texts that are `held`, or without any, from one another.

    Near-duplicates count, since anyone sees them. A guess's position is its target's key, and its
    author is one of the caller's numbers. With `quick`, the first stage alone ranks. `counts`
    spares a caller who attacks again and again the counting of the texts that did not change.
    """
    corpus = labelled_corpus(targets, held, seed=seed)
    if not corpus.eligible:
        return {}
    candidates = [corpus.documents[position] for position in corpus.candidates]
    ranker = InMemoryRanker(
        candidates, InProcess(), None, second_stage=not quick, depth=depth, counts=counts
    )
    shown = {p: corpus.documents[p].text for p in corpus.eligible[:queries]} if held else {}
    attacks = who_is_named(Setting(corpus, ranker, queries, shown), adversaries)
    keys = [int(one.id) for one in corpus.originals]

    def by_key(attack: Attack) -> Attack:
        guesses = [
            replace(
                guess,
                position=keys[guess.position],
                author=min(targets[keys[guess.position]].authors),
                found={keys[p]: rank for p, rank in guess.found.items()},
            )
            for guess in attack.guesses
        ]
        return replace(attack, guesses=guesses)

    return {name: by_key(attack) for name, attack in attacks.items()}
