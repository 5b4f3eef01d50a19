"""An audit's calls to the services: temporary corpora, and searches on one budget."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from das._audit.costs import totals
from das._audit.metrics import DEPTH
from das._audit.settings import RETRIEVAL_VARIANTS, AuditOptions
from das._audit.truth import Case
from das._client import Client, OnProgress
from das._types import (
    NO_JUDGE,
    Document,
    Estimate,
    Retrieval,
    SearchOptions,
    SearchResult,
    Target,
    Tournament,
)
from das.errors import CallLimitReached, DasError, InvalidInput
from das.limits import MAX_GROUP_SIZE

_TARGETS_A_CALL = 5000


class Searches:
    def __init__(
        self, client: Client, options: AuditOptions, on_progress: OnProgress | None
    ) -> None:
        self._client = client
        self._on_progress = on_progress
        self._max_calls = options.search.max_calls
        self._done: list[tuple[object, list[SearchResult]]] = []
        self.judged_results: list[SearchResult] = []

        asked, info = (
            options.search,
            client.info() if options.search.judge != NO_JUDGE or options.compare else None,
        )
        names = [judge.name for judge in info.judges] if info else []
        if asked.judge not in ("", NO_JUDGE, *names):
            raise InvalidInput(
                f"There is no judge named {asked.judge!r} here. Choose from: {', '.join([*names, NO_JUDGE])}."
            )
        self.judged = options.judged if names and asked.judge != NO_JUDGE else 0
        self.judging = replace(asked, top_k=DEPTH, trace=True, explain=False, excerpt_characters=0)
        ranks = asked.retrieval != Retrieval.NONE
        self.retrieving = SearchOptions(
            top_k=DEPTH, judge=NO_JUDGE, retrieval=asked.retrieval if ranks else None
        )
        for name in options.compare:
            if name not in RETRIEVAL_VARIANTS and not self.judged:
                raise InvalidInput(f"Comparing with {name} needs a judge.")
            if name in (Retrieval.DENSE, Retrieval.BOTH) and not (info and info.encoder):
                raise InvalidInput(f"Comparing with {name} needs --encoder.")

    @contextmanager
    def indexed(self, documents: Sequence[Document]) -> Iterator[str]:
        name = f"audit-{uuid.uuid4().hex}"
        self._client.index(name, documents, temporary=True, on_progress=self._on_progress)
        try:
            yield name
        finally:
            # If the service is away, the corpus expires by itself, and the first error matters more.
            with suppress(DasError):
                self._client.delete_corpus(name)

    def run(
        self, corpus: str, targets: Sequence[Target], options: SearchOptions
    ) -> list[SearchResult]:
        """A search that two experiments share is run, and paid for, once."""
        for asked, answers in self._done:
            if asked == (corpus, options, targets):
                return answers
        results: list[SearchResult] = []
        self._done.append(((corpus, options, targets), results))
        for start in range(0, len(targets), _TARGETS_A_CALL):
            if self._max_calls is not None:
                spent = sum(result.judge_calls for result in self.judged_results)
                options = replace(options, max_calls=self._max_calls - spent)
            some = targets[start : start + _TARGETS_A_CALL]
            try:
                found = list(
                    self._client.search_many(corpus, some, options, on_progress=self._on_progress)
                )
            except CallLimitReached:
                raise CallLimitReached.after(
                    self._max_calls or 0, cached=not options.no_cache
                ) from None
            results += found
            self.judged_results += found if options.judge != NO_JUDGE else []
        return results

    def estimate(
        self,
        corpus: str,
        scenarios: Sequence[Sequence[Case]],
        compare: Sequence[str],
        *,
        defended: bool,
    ) -> Estimate:
        parts = []
        for number, cases in enumerate(scenarios):
            judged = cases[: self.judged]
            targets = [case.target for case in judged]
            own = self._client.estimate(corpus, targets, self.judging)
            # A defence judges the first scenario's targets twice more.
            parts += [own] * (3 if defended and not number else 1)
            for name in set(compare).difference(RETRIEVAL_VARIANTS):
                parts.append(
                    self._client.estimate(
                        corpus, targets, self.variant(name, judged, own.pool_size)
                    )
                )
        return Estimate(
            **totals(parts, "judge_calls", "input_tokens", "output_tokens"),
            pool_size=parts[0].pool_size,
        )

    def variant(self, name: str, cases: Sequence[Case], pool: int) -> SearchOptions:
        """The options for a comparison. A tournament gets the same `pool` as the audit's own."""
        if name in RETRIEVAL_VARIANTS:
            return replace(self.retrieving, retrieval=Retrieval(name))
        options = replace(self.judging, tournament=Tournament(name), pool=pool)
        if name == Tournament.ONE_PROMPT:
            if max(case.candidates for case in cases) < MAX_GROUP_SIZE:
                return replace(options, retrieval=Retrieval.NONE, pool=None)
            return replace(
                options, retrieval=self.retrieving.retrieval, pool=min(pool, MAX_GROUP_SIZE)
            )
        return replace(options, pool=None) if options.retrieval == Retrieval.NONE else options
