"""The crowd that a writer's texts are hidden in: a corpus at the services, or texts in this process."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from das._measure.adversaries import TEXT
from das._measure.corpus import LabelledCorpus
from das._measure.in_memory import InMemoryRanker, InProcess, one_blas_thread
from das._measure.naming import who_is_named
from das._measure.ranker import Ranker
from das._measure.setting import Setting
from das._measure.texts import Labelled, labelled_corpus
from das._types import NO_JUDGE, Document, OnProgress, SearchOptions, SearchResult, Target
from das.errors import PermissionDenied
from das_linking import Habit, Index
from das_linking.digests import digest
from das_linking.ranking.profiles import Pooler

if TYPE_CHECKING:
    from das._client.client import Client

#: Ranks are exact down to here.
DEPTH = 1000
#: So many of a background's texts stand for the rest.
SAMPLE_TEXTS = 1000

_SAMPLE_CHARACTERS = 4_000_000
_SAMPLED_TEXT_CHARACTERS = 40_000
_EXPLAINED_TEXTS = 3
_WRITER = frozenset([0])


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
    """Rank the writer's texts among a stored corpus, to which they are never added."""
    texts = _labelled(draft, mine, ())
    extras = [Document(one.id, one.text) for one in _candidates(texts)]
    ranker = _ServedCrowd(client, corpus, extras, private(options), on_progress)
    ranks = _ranks(texts, ranker)
    explained = set(_ids_to_explain(texts, ranks))
    explaining = SearchOptions(judge=NO_JUDGE, explain=True, top_k=_EXPLAINED_TEXTS)
    nearest = [extra for extra in extras if extra.id in explained]
    found = client.search(corpus, Target(text=draft, only=()), explaining, extra_candidates=nearest)
    (result,) = ranker.results
    return Ranked(
        ranks=ranks,
        candidates=client.corpus(corpus).contents.documents + len(mine),
        habits=[match.habits for match in found.matches],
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
    """Rank the writer's texts among a background, in this process."""
    texts = _labelled(draft, mine, background)
    ranker = InMemoryRanker(_candidates(texts), models, on_progress, depth=DEPTH)
    ranks = _ranks(texts, ranker)
    habits = ranker.explain(draft, _ids_to_explain(texts, ranks))
    return Ranked(ranks=ranks, candidates=len(texts.candidates), habits=habits)


@dataclass
class _ServedCrowd:
    """A ranker that hides some texts among a stored corpus for one search."""

    client: "Client"
    corpus: str
    extras: Sequence[Document]
    options: SearchOptions
    on_progress: OnProgress | None
    results: Sequence[SearchResult] = ()

    def nearest(self, targets: Sequence[Target]) -> Sequence[SearchResult]:
        search = partial(
            self.client.search, extra_candidates=self.extras, on_progress=self.on_progress
        )
        self.results = [search(self.corpus, Target(text=one.text), self.options) for one in targets]
        return self.results

    def pooler(self, ids: Sequence[str], others: Sequence[str]) -> Pooler:
        return InMemoryRanker(self.extras, InProcess(), None).pooler(ids, others)


def _labelled(draft: str, mine: Sequence[str], background: Sequence[str]) -> LabelledCorpus:
    held = [Labelled(text, _WRITER) for text in mine]
    held += [Labelled(text, frozenset()) for text in dict.fromkeys(background)]
    return labelled_corpus({0: Labelled(draft, _WRITER)}, held, seed=0)


def _candidates(texts: LabelledCorpus) -> list[Document]:
    return [texts.documents[position] for position in texts.candidates]


def _ranks(texts: LabelledCorpus, ranker: Ranker) -> dict[int, int]:
    """Have the text adversary search for the draft, and say where each of the writer's texts came."""
    shown = {position: texts.documents[position].text for position in texts.eligible}
    (guess,) = who_is_named(Setting(texts, ranker, shown=shown), [TEXT])[TEXT].guesses
    return {~int(texts.originals[position].id): rank for position, rank in guess.found.items()}


def _ids_to_explain(texts: LabelledCorpus, ranks: Mapping[int, int]) -> list[str]:
    """Choose the writer's nearest texts, or the first ones where none was found."""
    own = {~int(texts.originals[p].id): p for p in texts.candidates if texts.authors_of(p)}
    return [
        texts.documents[own[number]].id for number in list(ranks or sorted(own))[:_EXPLAINED_TEXTS]
    ]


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
    """Read a corpus's first texts, which are as good as random. None where the token may not."""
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
    """Give texts random ids, since a file's name can name its writer."""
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
