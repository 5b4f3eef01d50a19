"""Measures a release by rankers and models that had no part in making it."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from scipy.sparse import csr_array

from das._editing.pieces import MASK
from das._measure.in_memory import Encoder, InProcess
from das._measure.shared_rows import shared_rows
from das._protect.cures.cured import Released
from das._protect.outcome import Meaning
from das_linking import Index
from das_linking.digests import digest
from das_linking.evaluation.baselines import character_tfidf, cosine_delta, nearest_others
from das_linking.sparse import Floats, Positions

_TARGETS = 2000
_MEANING_TEXTS = 200
# An encoder reads a long text in chunks, and the sample shrinks to keep its time in bounds.
_MEANING_CHARACTERS = 150_000
_FEWEST_MEANING_TEXTS = 20


def other_rankers(rows: Sequence[Released], within: int, models: InProcess) -> dict[str, float]:
    """Measure for each ranker the share of rows with one by their author among so many nearest.

    A passage's own text is no part of its candidates.
    """
    groups = shared_rows([row.labelled.text for row in rows], [row.authors for row in rows])
    shared = {place for group in groups for place in group}
    # Ties must not go by anything that the labels had a part in.
    own = (row for place, row in enumerate(rows) if place not in shared)
    texts = sorted(own, key=lambda row: digest(row.labelled.text))
    written = [row.labelled.text for row in texts]
    works = Counter(
        a for _, authors in {(row.source, row.authors) for row in texts} for a in authors
    )
    targets = [p for p, row in enumerate(texts) if any(works[a] > 1 for a in row.authors)]
    targets = targets[:_TARGETS]
    if not targets:
        return {}
    depth = within + max(Counter(row.source for row in texts).values()) - 1

    def is_linked(target: int, nearest: Positions) -> bool:
        others = [texts[p] for p in nearest if texts[p].source != texts[target].source]
        return any(texts[target].authors & other.authors for other in others[:within])

    def linked(nearest: Iterable[Positions]) -> float:
        return fmean(map(is_linked, targets, nearest))

    def by_product(vectors: csr_array | Floats) -> float:
        return linked(nearest_others(vectors, targets, depth))

    unmasked = [text.replace(f" {MASK}", "").replace(f"{MASK} ", "") for text in written]
    forms = [written] if unmasked == written else [written, unmasked]
    shares = {
        "TF-IDF of character 4-grams": max(by_product(character_tfidf(form)) for form in forms),
        "Burrows's Delta": by_product(cosine_delta(written)),
    }
    if unmasked != written:
        shares["the share of masks alone"] = by_product(_mask_shares(written))
    if models.style_model:
        everyone = np.arange(len(texts))
        found = Index(unmasked, style_model=models.style_model).search(
            [unmasked[p] for p in targets], depth, candidates=lambda n: everyone != targets[n]
        )
        shares["the style model"] = linked(one.positions for one in found)
    if models.encoder:
        shares["the encoder"] = by_product(models.encoder.encode(written))
    return shares


def _mask_shares(texts: Sequence[str]) -> Floats:
    """Make vectors at an angle by each text's share of masks, so that equal shares match best."""
    shares = np.array([text.count(MASK) / max(len(text.split()), 1) for text in texts])
    return np.column_stack([np.cos(3 * shares), np.sin(3 * shares)]).astype(np.float32)


def measure_meaning(pairs: Sequence[tuple[str, str]], encoder: Encoder, seed: int) -> Meaning:
    """Compare a sample of `pairs`, which are originals with their released texts."""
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
