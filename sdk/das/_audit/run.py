"""Runs an audit."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from das._audit import analysis
from das._audit.corpora import TemporaryCorpus
from das._audit.costs import judge_models, judge_warnings, total_cost
from das._audit.in_process import InProcess
from das._audit.metrics import DEPTH, share
from das._audit.outcome import Audit, Headline, Pool, Scenario, Stage
from das._audit.rewriting import measure_defence, rewritings, warn_of_unchanged
from das._audit.searches import Searches
from das._audit.settings import RETRIEVAL_VARIANTS, AuditOptions
from das._audit.trec import write_trec
from das._audit.truth import Case, Truth
from das._readers.corpus import Dataset
from das._types import NO_JUDGE, Estimate, OnProgress, Retrieval, SearchResult
from das._version import __version__
from das.labels import check_labels
from das.limits import MAX_POOL

if TYPE_CHECKING:
    from das._client import Client

# A pool of thousands is slow to fetch, so its recall is measured on fewer targets.
_POOL_CANDIDATES = 400_000
_FEW_AUTHORS = 10


def audit(
    client: "Client | InProcess",
    dataset: Dataset,
    options: AuditOptions | None = None,
    *,
    trec: str | os.PathLike[str] | None = None,
    on_progress: OnProgress | None = None,
    on_estimate: Callable[[Estimate], None] | None = None,
) -> Audit:
    """Measure how often a text's nearest neighbours include another by the same author.

    With an `InProcess` for `client`, it needs no service. `trec` names a folder for run and qrels
    files. `on_estimate` is told what the judge will cost, before its first call.
    """
    options = options or AuditOptions()
    warnings = check_labels(dataset)
    truth = Truth(dataset, options)
    positions = truth.eligible[: options.queries]
    scenarios = _cases(truth, positions, options)
    texts = rewritings(dataset, truth, options)
    within = analysis.cutoff(analysis.chance(scenarios[0]))
    warnings += warn_of_unchanged(truth, texts)
    searches = Searches(client, options, on_progress)
    with searches.indexed(truth.documents) as corpus:
        if on_estimate and searches.judged:
            on_estimate(searches.estimate(corpus, scenarios, options.compare, defended=bool(texts)))
        runs = [_run(searches, corpus, cases, options) for cases in scenarios]
        main = runs[0]
        deepened = _down_to_a_stranger(searches, corpus, main)
        with_near_duplicates = _with_near_duplicates(searches, corpus, truth, main, options)
        pool = _pool(searches, corpus, main, options)
        defence = (
            measure_defence(searches, corpus, truth, texts, options, within) if texts else None
        )
    contents = corpus.contents
    if contents.fitted:
        warnings.append(
            f"The style model was fitted on {contents.fitted:,} of these texts, so the figures "
            "are too high. Audit other authors."
        )
    if trec is not None:
        write_trec(Path(trec), main.cases, main.results)

    cases = main.cases
    judged = main.results.get("final", [])
    found = analysis.rank_metrics(cases, main.results["retrieval"])
    expected = analysis.chance(cases)
    authors, authors_linked = analysis.authors_linked(
        [truth.authors_of(p) for p in positions], found, within
    )
    if authors < _FEW_AUTHORS:
        warnings.append(
            f"The targets have fewer than {_FEW_AUTHORS} authors, so even the intervals are rough."
        )
    scenario = main.scenario
    paid = searches.judged_results
    return Audit(
        queries=scenario.queries,
        judged=scenario.judged,
        chance=scenario.chance,
        retrieval=scenario.retrieval,
        final=scenario.final,
        retrieval_on_judged=scenario.retrieval_on_judged,
        judge_gain=scenario.judge_gain,
        variants=scenario.variants,
        documents=len(truth.documents),
        headline=Headline(
            eligible=len(truth.eligible),
            authors=authors,
            within=within,
            texts_linked=share(found.linked(within), found.authors),
            authors_linked=authors_linked,
            chance=float(expected.linked(within).mean()),
        ),
        near_duplicates=len(truth.near_duplicates),
        with_near_duplicates=with_near_duplicates,
        pool=pool,
        false_links=analysis.false_links(cases, deepened, options.seed),
        by_length=analysis.bands(
            [c.characters for c in cases], analysis.LENGTH_BANDS, found, expected, within
        ),
        by_author_texts=analysis.bands(
            [c.author_texts for c in cases], analysis.AUTHOR_TEXT_BANDS, found, expected, within
        ),
        mean_ranks=analysis.mean_ranks(cases[: len(judged)], judged),
        defence=defence,
        one_to_many={
            size: run.scenario for size, run in zip(options.one_to_many, runs, strict=False)
        },
        warnings=warnings + judge_warnings(paid),
        settings=_settings(truth, options)
        | asdict(contents.recipe)
        | {"style_model": contents.style_model},
        judge_model=judge_models(paid),
        judge_calls=sum(result.judge_calls for result in paid),
        cached_calls=sum(result.cached_calls for result in paid),
        failed_calls=sum(result.failed_calls for result in paid),
        input_tokens=sum(result.input_tokens for result in paid),
        output_tokens=sum(result.output_tokens for result in paid),
        cost=total_cost(paid),
    )


def estimate_audit(
    client: "Client | InProcess",
    dataset: Dataset,
    options: AuditOptions | None = None,
    *,
    on_progress: OnProgress | None = None,
) -> Estimate:
    """Say what `audit` would cost, without calling or loading the judge's model."""
    options = options or AuditOptions()
    check_labels(dataset)
    truth = Truth(dataset, options)
    searches = Searches(client, options, on_progress)
    scenarios = _cases(truth, truth.eligible[: options.queries][: searches.judged], options)
    defended = bool(rewritings(dataset, truth, options))
    if not searches.judged:
        return Estimate()
    with searches.indexed(truth.documents) as corpus:
        return searches.estimate(corpus, scenarios, options.compare, defended=defended)


@dataclass(frozen=True)
class _Run:
    cases: Sequence[Case]
    #: By "retrieval", "final" or the name of a variant.
    results: dict[str, list[SearchResult]]
    scenario: Scenario


def _cases(truth: Truth, positions: Sequence[int], options: AuditOptions) -> list[list[Case]]:
    sizes: Sequence[int | None] = options.one_to_many or [None]
    return [[truth.case(position, among) for position in positions] for among in sizes]


def _run(
    searches: Searches, corpus: TemporaryCorpus, cases: Sequence[Case], options: AuditOptions
) -> _Run:
    targets = [case.target for case in cases]
    judged = cases[: searches.judged]
    results = {"retrieval": searches.run(corpus, targets, searches.retrieving)}
    retrieval = analysis.rank_metrics(cases, results["retrieval"])
    final = retrieval
    if judged:
        results["final"] = searches.run(corpus, targets[: len(judged)], searches.judging)
        final = analysis.rank_metrics(judged, results["final"])
    variants = {}
    for name in options.compare:
        chosen = cases if name in RETRIEVAL_VARIANTS else judged
        base = retrieval if name in RETRIEVAL_VARIANTS else final
        search = searches.variant(name, chosen, _judged_pool(results))
        results[name] = searches.run(corpus, targets[: len(chosen)], search)
        variants[name] = analysis.rank_metrics(chosen, results[name]).against(base)
    paired = retrieval.first(len(final.values))
    scenario = Scenario(
        queries=len(cases),
        judged=len(judged),
        chance=analysis.chance(cases).stage(),
        retrieval=retrieval.stage(),
        final=final.stage(),
        retrieval_on_judged=paired.stage(),
        judge_gain=final.against(paired).gain if judged else None,
        variants=variants,
    )
    return _Run(cases, results, scenario)


def _judged_pool(results: dict[str, list[SearchResult]]) -> int:
    return max((result.pool_size for result in results.get("final", ())), default=0)


def _down_to_a_stranger(
    searches: Searches, corpus: TemporaryCorpus, run: _Run
) -> list[SearchResult]:
    """A prolific author can fill the top 20. Excluding the siblings would tell the server who they are."""
    results = list(run.results["retrieval"])
    depth = DEPTH
    while depth < MAX_POOL:
        lacking = [
            index
            for index, (case, result) in enumerate(zip(run.cases, results, strict=True))
            if len(result.matches) == depth and analysis.best_stranger(case, result) == -math.inf
        ]
        depth = min(4 * depth, MAX_POOL)
        targets = [run.cases[index].target for index in lacking]
        for index, result in zip(
            lacking,
            searches.run(corpus, targets, replace(searches.retrieving, top_k=depth)),
            strict=True,
        ):
            results[index] = result
    return results


def _with_near_duplicates(
    searches: Searches, corpus: TemporaryCorpus, truth: Truth, run: _Run, options: AuditOptions
) -> Stage:
    """The same stretch of the shuffled corpus, with the texts whose only siblings are copies."""
    tested = truth.eligible[: len(run.cases)]
    end = tested[-1] if len(tested) < len(truth.eligible) else len(truth.documents)
    copied = [
        p for p in sorted(truth.near_duplicates) if p <= end and truth.has_sibling(p, copies=True)
    ]
    same = [index for index, position in enumerate(tested) if position not in truth.near_duplicates]
    cases = [truth.case(position, *options.one_to_many[:1], copies=True) for position in copied]
    results = searches.run(corpus, [case.target for case in cases], searches.retrieving)
    return analysis.rank_metrics(
        [*(run.cases[i] for i in same), *cases],
        [*(run.results["retrieval"][i] for i in same), *results],
    ).stage()


def _pool(searches: Searches, corpus: TemporaryCorpus, run: _Run, options: AuditOptions) -> Pool:
    size = _judged_pool(run.results) or options.search.pool or DEPTH
    if options.search.retrieval == Retrieval.NONE:
        size = max(case.candidates for case in run.cases)
    cases = run.cases
    if size <= DEPTH:
        pools = [
            [match.id for match in result.matches[:size]] for result in run.results["retrieval"]
        ]
    else:
        cases = cases[: max(1, _POOL_CANDIDATES // size)]
        search = replace(searches.retrieving, pool=size, trace=True)
        pools = [
            list(result.pool)
            for result in searches.run(corpus, [case.target for case in cases], search)
        ]
    holds = [not case.siblings.isdisjoint(pool) for case, pool in zip(cases, pools, strict=True)]
    return Pool(
        size=size, targets=len(cases), holds_match=share(holds, [case.author for case in cases])
    )


def _settings(truth: Truth, options: AuditOptions) -> dict[str, object]:
    texts = hashlib.sha256()
    for text in sorted(document.text for document in truth.documents):
        texts.update(text.encode() + b"\0")
    chosen = asdict(replace(options, rewritten=None))
    given = chosen.pop("search") | chosen
    if options.search.judge == NO_JUDGE:
        del given["judged"]
    shown = {name: value for name, value in given.items() if value or name in ("seed", "queries")}
    return {"version": __version__, "corpus_sha256": texts.hexdigest(), **shown}
