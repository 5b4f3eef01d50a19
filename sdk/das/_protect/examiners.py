"""Measures a release by those who had no part in making it."""

import random
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from das._audit.adversaries import pooling_attacks, text_attack
from das._audit.guesses import Guess
from das._audit.in_process import Encoder, InProcess, LibraryCorpus
from das._audit.outcome import LINKED_WITHIN, Adversary
from das._audit.settings import ADVERSARIES, AuditOptions
from das._audit.truth import Truth
from das._editing.pieces import MASK
from das._protect.links import Authors, Links, others_by_same_author
from das._protect.outcome import Meaning
from das._readers.corpus import Dataset
from das_linking import Index
from das_linking.baselines import character_tfidf, cosine_delta, nearest_others
from das_linking.digests import digest
from das_linking.sparse import Positions

_MEANING_TEXTS = 200
# An encoder reads a long text in chunks, and the sample shrinks to keep its time in bounds.
_MEANING_CHARACTERS = 150_000
_FEWEST_MEANING_TEXTS = 20


def audit_adversaries(dataset: Dataset, within: Links | None, seed: int) -> dict[str, Adversary]:
    """The three adversaries of `das audit`. The one who holds a text made the links `within`."""
    if within is None:
        return {}
    guesses = [
        Guess(
            position=link.target,
            author=link.author,
            rank=link.rank,
            chance=link.siblings / link.candidates,
            candidates=link.candidates,
        )
        for link in within.links
    ]
    attacks = {"text": text_attack(guesses, None)}
    options = AuditOptions(adversaries=ADVERSARIES, seed=seed)
    truth = Truth(dataset, options)
    if truth.eligible:
        corpus = LibraryCorpus(truth.documents, InProcess(), None)
        attacks |= pooling_attacks(corpus, truth, options)
    return {name: attack.summary for name, attack in attacks.items()}


def other_rankers(
    released: Mapping[int, str], authors: Authors, models: InProcess
) -> dict[str, float]:
    """For each ranker, the share of texts that it links within `released`."""
    # Ties must not go by anything that the labels had a part in.
    positions = sorted(released, key=lambda position: digest(released[position]))
    written = [released[position] for position in positions]
    own = others_by_same_author([authors[position] for position in positions])
    if not any(own):
        return {}

    def linked(nearest: Iterable[Positions]) -> float:
        pairs = zip(own, nearest, strict=True)
        return float(np.mean([not same.isdisjoint(near.tolist()) for same, near in pairs if same]))

    unmasked = [text.replace(f" {MASK}", "").replace(f"{MASK} ", "") for text in written]
    forms = [written] if unmasked == written else [written, unmasked]
    shares = {
        "TF-IDF of character 4-grams": max(
            linked(nearest_others(character_tfidf(texts), LINKED_WITHIN)) for texts in forms
        ),
        "Burrows's Delta": linked(nearest_others(cosine_delta(written), LINKED_WITHIN)),
    }
    if unmasked != written:
        shares["the share of masks alone"] = linked(_by_mask_share(written))
    if models.style_model:
        index = Index(unmasked, style_model=models.style_model)
        shares["the style model"] = linked(one.positions for one in index.neighbours(LINKED_WITHIN))
    if models.encoder:
        vectors = models.encoder.encode(written)
        shares["the encoder"] = linked(nearest_others(vectors, LINKED_WITHIN))
    return shares


def _by_mask_share(texts: Sequence[str]) -> Iterable[Positions]:
    shares = np.array([text.count(MASK) / max(len(text.split()), 1) for text in texts])
    # Equal shares lie at equal angles, and so have the highest product.
    vectors = np.column_stack([np.cos(3 * shares), np.sin(3 * shares)]).astype(np.float32)
    return nearest_others(vectors, LINKED_WITHIN)


def measure_meaning(pairs: Sequence[tuple[str, str]], encoder: Encoder, seed: int) -> Meaning:
    """`pairs` are originals and their released texts, of which a sample is read."""
    sample = random.Random(seed).sample(pairs, min(len(pairs), _MEANING_TEXTS))
    fitting = (np.cumsum([len(original) for original, _ in sample]) <= _MEANING_CHARACTERS).sum()
    sample = sample[: max(int(fitting), _FEWEST_MEANING_TEXTS)]
    originals = encoder.encode([original for original, _ in sample])
    released = encoder.encode([text for _, text in sample])
    cosines = (originals * released).sum(axis=1)
    return Meaning(
        model=encoder.name,
        texts=len(sample),
        mean=float(cosines.mean()),
        low=float(np.quantile(cosines, 0.05)),
        unrelated=float((np.roll(originals, 1, axis=0) * released).sum(axis=1).mean()),
    )
