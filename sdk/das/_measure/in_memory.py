"""Ranks in this process, by the library alone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from das._types import (
    Document,
    Estimate,
    GenerationInfo,
    Match,
    OnProgress,
    Recipe,
    Rerank,
    Retrieval,
    SearchOptions,
    SearchResult,
    Target,
)
from das.errors import InvalidInput
from das.limits import MAX_POOL, SHORT_TEXT_BYTES, check_document, check_range
from das.progress import reporter
from das_linking import Habit, Index, Neighbours, StyleModel
from das_linking.digests import digest
from das_linking.features.counts import RememberedCounts
from das_linking.features.views import FEATURE_VERSION
from das_linking.ranking.layout import Layout
from das_linking.ranking.profiles import Pooler
from das_linking.ranking.statistics import BATCH_TEXTS
from das_linking.sparse import Floats, Mask


class Encoder(Protocol):
    """A model that gives each text a unit vector. The report names it by `name`."""

    name: str
    fingerprint: str

    def encode(self, texts: Sequence[str]) -> Floats: ...


class RememberingEncoder:
    """Encodes each text once, though an audit indexes it several times."""

    def __init__(self, encoder: Encoder) -> None:
        self.name = encoder.name
        self.fingerprint = encoder.fingerprint
        self._encoder = encoder
        self._vectors: dict[str, Floats] = {}

    def encode(self, texts: Sequence[str]) -> Floats:
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self._encoder.encode(new), strict=True))
        return np.stack([self._vectors[text] for text in texts])


@dataclass(frozen=True, kw_only=True)
class InProcess:
    """The models for an audit that ranks in this process, with no service and no judge.

    Give it to `audit` in place of a client.
    """

    style_model: StyleModel | None = None
    encoder: Encoder | None = None

    @property
    def fingerprints(self) -> tuple[str, str]:
        """Those of the style model and the encoder, as a corpus records them."""
        style_model = self.style_model.fingerprint if self.style_model else ""
        return style_model, self.encoder.fingerprint if self.encoder else ""


class InMemoryRanker:
    """Documents in the library's index. It ranks them as the services do, `depth` deep."""

    ranks_here = True

    def __init__(
        self,
        documents: Sequence[Document],
        models: InProcess,
        on_progress: OnProgress | None,
        *,
        second_stage: bool = True,
        depth: int = 20,
        counts: RememberedCounts | None = None,
        keep_vectors: bool = True,
    ) -> None:
        """Without `keep_vectors`, each search makes them anew from the `counts`."""
        for document in documents:
            check_document(document)
        self._models = models
        self._counts = counts or RememberedCounts()
        self._encoder = models.encoder
        self._on_progress = on_progress
        self._report = reporter(on_progress)
        # The index puts copies of one text in this order, which is the retriever's for them.
        self._documents = sorted(
            (document for document in documents if document.text.strip()),
            key=lambda document: digest(document.id),
        )
        if not self._documents:
            raise InvalidInput("There is no text to index.")
        self._positions = {document.id: place for place, document in enumerate(self._documents)}
        self._with_value: dict[tuple[str, str], list[int]] = defaultdict(list)
        for position, document in enumerate(self._documents):
            for field_and_value in document.metadata.items():
                self._with_value[field_and_value].append(position)

        self._second_stage = second_stage
        self._keep_vectors = keep_vectors
        self._depth = depth
        self._texts = [document.text for document in self._documents]
        self._dense = self._encode(self._encoder, self._texts) if self._encoder else None

    @cached_property
    def _index(self) -> Index:
        """It is built for the first search. Adversaries who only pool texts need none."""
        with one_blas_thread():
            return Index(
                self._texts,
                style_model=self._models.style_model,
                dense=self._dense,
                second_stage=self._second_stage,
                count=self._counts,
                keep_vectors=self._keep_vectors,
                on_progress=self._report,
            )

    @cached_property
    def contents(self) -> GenerationInfo:
        return _describe(self._texts, self._models, self._index)

    @property
    def library(self) -> "InMemoryRanker":
        return self

    @contextmanager
    def without(self, ids: Collection[str]) -> Iterator["InMemoryRanker"]:
        rest = [document for document in self._documents if document.id not in ids]
        yield InMemoryRanker(
            rest,
            self._models,
            self._on_progress,
            second_stage=False,
            counts=self._counts,
            keep_vectors=False,
        )

    def nearest(self, targets: Sequence[Target]) -> list[SearchResult]:
        return self.search(targets, SearchOptions(top_k=self._depth))

    def pooler(self, ids: Sequence[str], others: Sequence[str]) -> Pooler:
        """Lay out the documents with these ids, and then `others`. An id that it lacks is empty."""
        own = [
            self._texts[self._positions[name]] if name in self._positions else "" for name in ids
        ]
        dense = None
        if self._dense is not None:
            dense = np.zeros((len(ids) + len(others), self._dense.shape[1]), np.float32)
            places = [place for place, name in enumerate(ids) if name in self._positions]
            dense[places] = self._dense[self._known(ids)]
        model = self._models.style_model
        texts = [*own, *others]
        corpus = self._index.weights if "_index" in vars(self) else self._texts
        layout = Layout.of(texts, corpus, style_model=model, dense=dense, count=self._counts)
        return Pooler(layout, self._report)

    def search(self, targets: Sequence[Target], options: SearchOptions) -> list[SearchResult]:
        """Rank each target's candidates. The results hold only ids, ranks, scores and the pool."""
        top_k = options.top_k or 1
        pool = top_k if options.pool is None else options.pool
        check_range("The pool", pool, 1, MAX_POOL)
        found = self._neighbours(targets, max(top_k, pool), options)
        with one_blas_thread():
            return [
                self._result(target, neighbours, top_k, options.trace)
                for target, neighbours in zip(targets, found, strict=True)
            ]

    def explain(self, text: str, ids: Sequence[str]) -> list[list[Habit]]:
        """List the habits that a text shares with each of these documents, strongest first."""
        return self._index.explain(text, self._known(ids))

    def estimate(self, targets: Sequence[Target], options: SearchOptions) -> Estimate:
        """Say that a search is free: there is no judge to pay."""
        return Estimate()

    def _result(
        self, target: Target, neighbours: Neighbours, top_k: int, trace: bool
    ) -> SearchResult:
        ids = [self._documents[position].id for position in neighbours.positions.tolist()]
        best = zip(
            ids[:top_k], neighbours.scores.tolist(), neighbours.first_scores.tolist(), strict=False
        )
        matches = [
            Match(id=name, rank=rank, score=score, retrieval_rank=rank, retrieval_score=first)
            for rank, (name, score, first) in enumerate(best, start=1)
        ]
        return SearchResult(target=target.id, matches=matches, pool=ids if trace else ())

    def _neighbours(
        self, targets: Sequence[Target], limit: int, options: SearchOptions
    ) -> Iterator[Neighbours]:
        def candidates(number: int) -> Mask:
            return self._candidates_of(targets[number])

        dense = self._dense_of(targets, options.retrieval)
        if dense is not None and options.retrieval == Retrieval.DENSE:
            return self._index.search_dense(dense, limit, candidates=candidates)
        texts = [self._text_of(target) for target in targets]
        rerank = options.rerank != Rerank.NONE
        return self._index.search(texts, limit, dense=dense, candidates=candidates, rerank=rerank)

    def _text_of(self, target: Target) -> str:
        if target.text is not None:
            return target.text
        if target.id not in self._positions:
            raise InvalidInput("A target's text is empty. Leave out documents without text.")
        return self._documents[self._positions[target.id]].text

    def _dense_of(self, targets: Sequence[Target], retrieval: Retrieval | None) -> Floats | None:
        if self._encoder is None or self._dense is None:
            if retrieval in (Retrieval.DENSE, Retrieval.BOTH):
                raise InvalidInput(f"Retrieval by {retrieval} needs --encoder.")
            return None
        if retrieval == Retrieval.STYLE:
            return None
        if all(target.text is None and target.id in self._positions for target in targets):
            return self._dense[[self._positions[target.id] for target in targets]]
        return self._encode(self._encoder, [self._text_of(target) for target in targets])

    def _candidates_of(self, target: Target) -> Mask:
        allowed = np.full(len(self._documents), target.only is None)
        allowed[self._known(target.only or ())] = True
        allowed[self._known(target.exclude)] = False
        if target.text is None:
            allowed[self._positions[target.id]] = False
        for field_and_value in target.exclude_metadata.items():
            allowed[self._with_value.get(field_and_value, [])] = False
        return allowed

    def _known(self, ids: Sequence[str]) -> list[int]:
        return [self._positions[name] for name in ids if name in self._positions]

    def _encode(self, encoder: Encoder, texts: Sequence[str]) -> Floats:
        vectors = []
        for start in range(0, len(texts), BATCH_TEXTS):
            self._report("encoding", start, len(texts))
            vectors.append(encoder.encode(texts[start : start + BATCH_TEXTS]))
        if not all(np.isfinite(batch).all() for batch in vectors):
            raise InvalidInput(f"The encoder {encoder.name} gave a vector that is not finite.")
        return np.concatenate(vectors)


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread. The library has one for each core, and more would cost it a fifth."""
    limited: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limited


def _describe(texts: Sequence[str], models: InProcess, index: Index) -> GenerationInfo:
    digests = set(map(digest, texts))
    recipe = Recipe(FEATURE_VERSION)
    if models.encoder:
        recipe = Recipe(FEATURE_VERSION, models.encoder.name, models.encoder.fingerprint)
    model = models.style_model
    return GenerationInfo(
        format_version=0,  # Nothing is stored.
        recipe=recipe,
        documents=len(texts),
        duplicates=len(texts) - len(digests),
        short=sum(len(text.encode()) < SHORT_TEXT_BYTES for text in texts),
        style_model=model.fingerprint if model else "",
        fitted=model.count_fitted(digests) if model else 0,
        unlike_style_model=index.unlike_model,
    )
