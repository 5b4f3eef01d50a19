"""The crowd that a writer's texts are hidden in: a corpus at the services, or texts in this process."""

import uuid
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from das._measure.in_memory import InProcess, one_blas_thread
from das._types import NO_JUDGE, Document, OnProgress, Progress, SearchOptions, Target
from das.errors import PermissionDenied
from das_linking import Habit, Index
from das_linking.digests import digest

if TYPE_CHECKING:
    from das._client import Client

#: Ranks are exact down to here.
DEPTH = 1000
#: So many of a background's texts stand for the rest.
SAMPLE_TEXTS = 1000

_SAMPLE_CHARACTERS = 4_000_000
_SAMPLED_TEXT_CHARACTERS = 40_000
_EXPLAINED_TEXTS = 3


@dataclass(frozen=True, kw_only=True)
class Ranked:
    """Where the writer's texts stand for a draft."""

    #: By a text's number among the writer's, nearest first. One below `DEPTH` is left out.
    ranks: dict[int, int]
    candidates: int
    #: What the draft shares with each of the nearest few.
    habits: Sequence[Sequence[Habit]]
    judge_model: str = ""
    judge_calls: int = 0
    warnings: Sequence[str] = ()


def rank_at_services(
    client: "Client",
    corpus: str,
    draft: str,
    mine: Sequence[str],
    options: SearchOptions | None,
    on_progress: OnProgress | None,
) -> Ranked:
    extras = disguised(mine)
    numbers = {extra.id: number for number, extra in enumerate(extras)}
    result = client.search(
        corpus,
        Target(text=draft),
        private(options),
        extra_candidates=extras,
        on_progress=on_progress,
    )
    ranks = {numbers[match.id]: match.rank for match in result.matches if match.id in numbers}
    nearest = [extras[number] for number in list(ranks)[:_EXPLAINED_TEXTS]] or extras
    explaining = SearchOptions(judge=NO_JUDGE, explain=True, top_k=_EXPLAINED_TEXTS)
    explained = client.search(
        corpus, Target(text=draft, only=()), explaining, extra_candidates=nearest
    )
    return Ranked(
        ranks=ranks,
        candidates=client.corpus(corpus).contents.documents + len(mine),
        habits=[match.habits for match in explained.matches],
        judge_model=result.judge_model,
        judge_calls=result.judge_calls,
        warnings=result.warnings,
    )


def rank_here(
    background: Sequence[str],
    draft: str,
    mine: Sequence[str],
    models: InProcess,
    on_progress: OnProgress | None,
) -> Ranked:
    def report(stage: str, done: int, total: int) -> None:
        if on_progress:
            on_progress(Progress(stage, done, total))

    texts = [*mine, *background]
    encoder = models.encoder
    with one_blas_thread():
        dense = encoder.encode(texts) if encoder else None
        index = Index(texts, style_model=models.style_model, dense=dense, on_progress=report)
        (nearest,) = index.search(
            [draft], DEPTH, dense=encoder.encode([draft]) if encoder else None
        )
    places = enumerate(nearest.positions.tolist(), start=1)
    ranks = {position: rank for rank, position in places if position < len(mine)}
    explained = (list(ranks) or list(range(len(mine))))[:_EXPLAINED_TEXTS]
    return Ranked(ranks=ranks, candidates=len(texts), habits=index.explain(draft, explained))


def strangers_as_near(sample: Sequence[str], draft: str, mine: Sequence[str]) -> float:
    """The share of the sample that is at least as near to a text of the writer's as the draft is.

    A rank among the background flatters the writer's texts where its authors have many texts each,
    since a score is discounted for a crowded candidate. Here the draft is one stranger among others.
    """
    is_mine = np.arange(len(mine) + len(sample) + 1) < len(mine)
    with one_blas_thread():
        index = Index([*mine, draft, *sample], second_stage=False)
        found = index.search([draft, *sample], 1, candidates=lambda _: is_mine)
        own, *others = (float(nearest.scores[0]) for nearest in found)
    return sum(score >= own for score in others) / len(others)


def stored_sample(client: "Client", corpus: str) -> list[str] | None:
    """None where the token may not read it. Texts are stored by their digests, as good as at random."""
    try:
        with closing(client.documents(corpus)) as documents:  # type: ignore[type-var]
            return _first_texts(document.text for document in documents)
    except PermissionDenied:
        return None


def sample_of(background: Iterable[str]) -> list[str]:
    return _first_texts(sorted(set(background), key=digest))


def private(options: SearchOptions | None) -> SearchOptions:
    return replace(
        options or SearchOptions(), top_k=DEPTH, no_cache=True, explain=False, excerpt_characters=0
    )


def disguised(mine: Sequence[str]) -> list[Document]:
    """With random ids, since a file's name can name its writer."""
    return [Document(uuid.uuid4().hex, text) for text in mine]


def _first_texts(texts: Iterable[str]) -> list[str]:
    sample = []
    characters = 0
    for text in islice(texts, SAMPLE_TEXTS):
        sample.append(text[:_SAMPLED_TEXT_CHARACTERS])
        characters += len(sample[-1])
        if characters > _SAMPLE_CHARACTERS:
            break
    return sample
