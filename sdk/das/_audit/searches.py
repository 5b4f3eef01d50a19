"""An audit's searches, which share one budget of judge calls."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from das._audit.costs import total_estimate
from das._audit.metrics import DEPTH
from das._audit.rankers import AuditRanker, ServedRanker, ranker_beside_a_server
from das._audit.settings import RETRIEVAL_VARIANTS, AuditOptions
from das._measure.corpus import Case, LabelledCorpus
from das._measure.in_memory import InMemoryRanker, InProcess, RememberingEncoder
from das._measure.setting import Setting
from das._types import (
    NO_JUDGE,
    Document,
    Estimate,
    JudgeInfo,
    OnProgress,
    Retrieval,
    SearchOptions,
    SearchResult,
    Target,
    Tournament,
)
from das.errors import CallLimitReached, InvalidInput
from das.judges import pick_judge
from das.limits import MAX_GROUP_SIZE
from das_linking.ranking.profiles import Pooler

if TYPE_CHECKING:
    from das._client.client import Client

_TARGETS_A_CALL = 5000

_Answered = tuple[SearchOptions, Sequence[Target], list[SearchResult]]


class Searches:
    """The searches of one audit. It indexes their corpora, and runs each distinct one once."""

    def __init__(
        self,
        client: "Client | InProcess",
        options: AuditOptions,
        on_progress: OnProgress | None,
        models: InProcess | None = None,
    ) -> None:
        self._models = client if isinstance(client, InProcess) else models or InProcess()
        if self._models.encoder:
            self._models = replace(self._models, encoder=RememberingEncoder(self._models.encoder))
        #: Whether the services run in another process.
        self.remote = not (isinstance(client, InProcess) or client.embedded)
        self._client = client
        self._on_progress = on_progress
        self._max_calls = options.search.max_calls
        self._done: WeakKeyDictionary[AuditRanker, list[_Answered]] = WeakKeyDictionary()
        self.judged_results: list[SearchResult] = []

        asked = options.search
        judges, has_encoder = _on_offer(client, options)
        names = [judge.name for judge in judges]
        if asked.judge not in ("", NO_JUDGE, *names):
            choices = ", ".join([*names, NO_JUDGE])
            raise InvalidInput(
                f"There is no judge named {asked.judge!r} here. Choose from: {choices}."
            )
        judge = pick_judge(asked.judge, judges, needed=options.needs_judge)
        self.judged = options.judged if judge else 0
        self.judging = replace(
            asked,
            judge=judge.name if judge else NO_JUDGE,
            top_k=DEPTH,
            trace=True,
            explain=False,
            excerpt_characters=0,
        )
        ranks = asked.retrieval != Retrieval.NONE
        self.retrieving = SearchOptions(
            top_k=DEPTH,
            judge=NO_JUDGE,
            retrieval=asked.retrieval if ranks else None,
            rerank=asked.rerank,
        )
        for name in options.compare:
            if name not in RETRIEVAL_VARIANTS and not self.judged:
                raise InvalidInput(f"Comparing with {name} needs a judge.")
            if name in (Retrieval.DENSE, Retrieval.BOTH) and not has_encoder:
                raise InvalidInput(f"Comparing with {name} needs --encoder.")

    @property
    def unforeseen(self) -> list[str]:
        """Name the work whose time a forecast cannot know."""
        work = {
            "the server": self.remote,
            "the judge": self.judged,
            "the models": self._models.encoder or self._models.style_model,
        }
        return [name for name, is_needed in work.items() if is_needed]

    def indexed(self, documents: Sequence[Document]) -> AbstractContextManager[AuditRanker]:
        if isinstance(self._client, InProcess):
            return nullcontext(InMemoryRanker(documents, self._models, self._on_progress))
        return closing(ServedRanker(self._client, documents, self._models, self._on_progress))

    def without_style_model(self, documents: Sequence[Document]) -> AuditRanker:
        """Index the documents without a model. That is done here, since a server gives its own to all."""
        make = ranker_beside_a_server if self.remote else InMemoryRanker
        return make(documents, replace(self._models, style_model=None), self._on_progress)

    def retrieving_in(self, ranker: AuditRanker) -> SearchOptions:
        """The options for retrieval alone. A corpus here may lack the server's encoder."""
        if self.retrieving.retrieval == Retrieval.BOTH and not ranker.contents.recipe.encoder:
            return replace(self.retrieving, retrieval=None) if self.remote else self.retrieving
        return self.retrieving

    def setting(
        self,
        corpus: LabelledCorpus,
        ranker: AuditRanker,
        queries: int | None,
        shown: Mapping[int, str] | None = None,
    ) -> Setting:
        """Give adversaries a ranker whose searches they share with the rest of the audit."""
        return Setting(corpus, _SharedRanker(self, ranker), queries, shown or {})

    def run(
        self, ranker: AuditRanker, targets: Sequence[Target], options: SearchOptions
    ) -> list[SearchResult]:
        """Search for the targets. What two experiments share is run, and paid for, once."""
        done = self._done.setdefault(ranker, [])
        for asked, asked_for, answers in done:
            if asked == options and asked_for == targets:
                return answers
        results: list[SearchResult] = []
        done.append((options, targets, results))
        for start in range(0, len(targets), _TARGETS_A_CALL):
            if self._max_calls is not None:
                spent = sum(result.judge_calls for result in self.judged_results)
                options = replace(options, max_calls=self._max_calls - spent)
            some = targets[start : start + _TARGETS_A_CALL]
            try:
                found = ranker.search(some, options)
            except CallLimitReached:
                raise CallLimitReached.after(
                    self._max_calls or 0, cached=not options.no_cache
                ) from None
            results += found
            if options.judge != NO_JUDGE:
                self.judged_results += found
        return results

    def estimate(
        self,
        ranker: AuditRanker,
        scenarios: Sequence[Sequence[Case]],
        compare: Sequence[str],
        *,
        defended: bool,
    ) -> Estimate:
        parts = []
        for number, cases in enumerate(scenarios):
            judged = cases[: self.judged]
            targets = [case.target for case in judged]
            own = ranker.estimate(targets, self.judging)
            # A defence judges the first scenario's targets twice more, and its variants once more.
            again = defended and not number
            parts += [own] * (3 if again else 1)
            for name in set(compare).difference(RETRIEVAL_VARIANTS):
                variant = ranker.estimate(targets, self.variant(name, judged, own.pool_size))
                parts += [variant] * (2 if again else 1)
        return total_estimate(parts)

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


@dataclass(frozen=True)
class _SharedRanker:
    searches: Searches
    ranker: AuditRanker

    def nearest(self, targets: Sequence[Target]) -> list[SearchResult]:
        return self.searches.run(self.ranker, targets, self.searches.retrieving_in(self.ranker))

    def pooler(self, ids: Sequence[str], others: Sequence[str]) -> Pooler:
        return self.ranker.library.pooler(ids, others)


def _on_offer(
    client: "Client | InProcess", options: AuditOptions
) -> tuple[Sequence[JudgeInfo], bool]:
    """The judges, and whether there is an encoder."""
    if isinstance(client, InProcess):
        return [], client.encoder is not None
    if options.search.judge == NO_JUDGE and not options.compare:
        # Neither matters then, and the audit goes on even while the judge is away.
        return [], False
    info = client.info()
    return info.judges, bool(info.encoder)
