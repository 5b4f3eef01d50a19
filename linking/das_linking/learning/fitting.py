"""Learns a style model from labelled texts, and keeps only the parts that help on other authors."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from das_linking.batching import OnProgress, ignore_progress, map_in_threads
from das_linking.digests import digest
from das_linking.features.counts import count_features
from das_linking.features.views import EMBEDDING_WEIGHT
from das_linking.learning.contrastive import DIMENSIONS, fit_embedding
from das_linking.learning.discriminant import Discriminants, fit_discriminants
from das_linking.learning.faithfulness import fit_faithfulness
from das_linking.learning.held_back import Labelled, Trial, try_model
from das_linking.learning.reranker_fitting import fit_reranker, gather_pairs
from das_linking.learning.style_model import (
    MAX_DIMENSIONS,
    NothingToLearn,
    StyleModel,
    short_digests,
)
from das_linking.sparse import SparseRows

# Authors are held back twice: to test each part on, and to train the reranker. Each time they have
# this share of the texts, up to a limit.
_HELD_SHARE = 0.12
_MAX_TEST_TEXTS = 6000
_MAX_RERANKER_TEXTS = 10_000
#: With fewer, a test tells nothing and a reranker learns nothing.
MIN_HELD_TEXTS = 200
MIN_HELD_AUTHORS = 10


@dataclass(frozen=True)
class Step:
    """One part of a model, tried on held-back authors together with the parts kept before it."""

    part: str
    trial: Trial
    kept: bool


@dataclass(frozen=True)
class Tested:
    """The authors that a fit held back, and how they were ranked without it and with it."""

    held: Labelled
    without: Trial
    steps: Sequence[Step]
    final: Trial


def fit_style_model(
    texts: Sequence[str],
    authors: Sequence[Hashable],
    *,
    on_progress: OnProgress = ignore_progress,
) -> StyleModel:
    """Learn from texts and the author of each. Raises a ValueError where there is nothing to learn."""
    return fit_and_test(texts, authors, on_progress)[0]


def fit_and_test(
    texts: Sequence[str], authors: Sequence[Hashable], on_progress: OnProgress
) -> tuple[StyleModel, Tested | None]:
    """Fit a style model and test it. With too few authors, it is the discriminants alone, untested."""
    everyone = _labelled(texts, authors)
    fitted_on = np.sort(short_digests(map(digest, texts)))
    share = int(_HELD_SHARE * len(texts))
    for_test, rest = everyone.split(min(share, _MAX_TEST_TEXTS))
    if not _is_enough(for_test):
        discriminants = fit_discriminants(everyone.texts, everyone.authors, on_progress)
        return _discriminant_model(discriminants, fitted_on), None
    for_reranker, training = rest.split(min(share, _MAX_RERANKER_TEXTS))
    if not _is_enough(for_reranker):
        training = rest

    discriminants = fit_discriminants(training.texts, training.authors, on_progress)
    # Even at no weight, the view tells which corpora are like these texts.
    selection = _Selection(for_test, _discriminant_model(discriminants, fitted_on), on_progress)
    selection.offer("discriminant", replace(selection.model, weight=None))

    embedding = fit_embedding(discriminants.texts, training.authors, on_progress)
    embedded = replace(
        selection.model,
        projection=discriminants.projection,
        offset=discriminants.offset,
        embedding=embedding,
        weight=EMBEDDING_WEIGHT * (len(embedding.outer_bias) / DIMENSIONS) ** 0.5,
    )
    selection.offer("embedding", embedded)

    faithfulness = fit_faithfulness(_works(training, on_progress))
    selection.offer("faithfulness", replace(selection.model, faithfulness=faithfulness))

    model = selection.model
    if _is_enough(for_reranker) and (pairs := gather_pairs(for_reranker, model, on_progress)):
        selection.offer("reranker", replace(model, reranker=fit_reranker(pairs, reorders=True)))
        model = selection.model
        if model.reranker is None:
            model = replace(model, reranker=fit_reranker(pairs, reorders=False))
    return model, Tested(for_test, selection.without, selection.steps, selection.best)


class _Selection:
    """The best model so far, which takes on each part that improves it."""

    def __init__(self, held: Labelled, model: StyleModel, on_progress: OnProgress) -> None:
        self._held = held
        self._on_progress = on_progress
        self.model = replace(model, weight=0.0)
        self.without = try_model(held, None)
        self.best = self.without
        self.steps: list[Step] = []

    def offer(self, part: str, model: StyleModel) -> None:
        self._on_progress(f"testing the {part}", 0, 0)
        trial = try_model(self._held, model)
        helps = trial.beats(self.best)
        self.steps.append(Step(part, trial, helps))
        if helps:
            self.model = model
            self.best = trial


def _labelled(texts: Sequence[str], authors: Sequence[Hashable]) -> Labelled:
    """Number the authors as their texts come, so that no label or row order changes the model."""
    if len(texts) != len(authors):
        raise ValueError(f"There are {len(texts):,} texts, and authors for {len(authors):,}.")
    order = sorted(range(len(texts)), key=lambda position: digest(texts[position]))
    numbers: dict[Hashable, int] = {}
    numbered = [numbers.setdefault(authors[position], len(numbers)) for position in order]
    if not 1 < len(numbers) < len(texts):
        raise NothingToLearn("A fit needs two authors, and two texts by one of them.")
    return Labelled([texts[position] for position in order], np.array(numbered))


def _is_enough(held: Labelled) -> bool:
    repeated = np.bincount(held.authors)
    repeated = repeated[repeated > 1]
    return len(repeated) >= MIN_HELD_AUTHORS and int(repeated.sum()) >= MIN_HELD_TEXTS


def _discriminant_model(discriminants: Discriminants, fitted_on: np.ndarray) -> StyleModel:
    projection = discriminants.projection[:, :MAX_DIMENSIONS]
    offset = discriminants.offset[:MAX_DIMENSIONS]
    return StyleModel(discriminants.vocabulary, projection, offset, fitted_on)


def _works(labelled: Labelled, on_progress: OnProgress) -> Iterator[SparseRows]:
    """Count the features of each author's texts."""
    by_author: list[list[str]] = [[] for _ in range(labelled.author_count)]
    for text, author in zip(labelled.texts, labelled.authors.tolist(), strict=True):
        by_author[author].append(text)
    for done, counts in enumerate(map_in_threads(count_features, by_author)):
        on_progress("weighing habits", done, len(by_author))
        yield counts
