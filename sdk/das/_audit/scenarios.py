"""The rankings of one set of targets: by retrieval, by the judge, and by each variant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from das._audit import analysis
from das._audit.metrics import DEPTH
from das._audit.outcome import Pool, Scenario, Stage
from das._audit.outside_runs import OutsideRun, covered, score_run
from das._audit.rankers import AuditRanker
from das._audit.searches import Searches
from das._audit.settings import RETRIEVAL_VARIANTS, AuditOptions
from das._measure.corpus import Case, LabelledCorpus
from das._measure.shares import share
from das._types import Retrieval, SearchResult
from das_linking import chance_in_top

# A pool of thousands is slow to fetch, so its recall is measured on fewer targets.
_POOL_CANDIDATES = 400_000


@dataclass(frozen=True)
class Run:
    """One scenario, with the rankings behind its figures."""

    cases: Sequence[Case]
    #: By "retrieval", "final" or the name of a variant.
    results: dict[str, list[SearchResult]]
    scenario: Scenario


def cases_by_scenario(
    corpus: LabelledCorpus, positions: Sequence[int], options: AuditOptions
) -> list[list[Case]]:
    sizes: Sequence[int | None] = options.one_to_many or [None]
    return [[corpus.case(position, among) for position in positions] for among in sizes]


def run_scenario(
    searches: Searches, ranker: AuditRanker, cases: Sequence[Case], options: AuditOptions
) -> Run:
    targets = [case.target for case in cases]
    judged = cases[: searches.judged]
    results = {"retrieval": searches.run(ranker, targets, searches.retrieving)}
    retrieval = analysis.rank_metrics(cases, results["retrieval"])
    final = retrieval
    if judged:
        results["final"] = searches.run(ranker, targets[: len(judged)], searches.judging)
        final = analysis.rank_metrics(judged, results["final"])
    variants = {}
    for name in options.compare:
        chosen = cases if name in RETRIEVAL_VARIANTS else judged
        base = retrieval if name in RETRIEVAL_VARIANTS else final
        search = searches.variant(name, chosen, _judged_pool(results))
        results[name] = searches.run(ranker, targets[: len(chosen)], search)
        variant = analysis.rank_metrics(chosen, results[name]).against(base)
        variants[name] = replace(variant, chance=analysis.chance(chosen).stage())
    paired = retrieval.first(len(final.values))
    scenario = Scenario(
        queries=len(cases),
        judged=len(judged),
        chance=analysis.chance(cases).stage(),
        retrieval=retrieval.stage(),
        final=final.stage(),
        retrieval_on_judged=paired.stage() if judged else None,
        chance_on_judged=analysis.chance(judged).stage() if judged else None,
        judge_gain=final.against(paired).gain if judged else None,
        variants=variants,
    )
    return Run(cases, results, scenario)


def with_outside_run(run: Run, outside: OutsideRun, corpus: LabelledCorpus) -> Run:
    """The other ranker as the variant "run", paired with retrieval on the targets that it has."""
    places = covered(outside, corpus, run.cases)
    cases = [run.cases[place] for place in places]
    ours = analysis.rank_metrics(cases, [run.results["retrieval"][place] for place in places])
    variant = score_run(outside, corpus, cases).against(ours)
    variants = {
        **run.scenario.variants,
        "run": replace(variant, chance=analysis.chance(cases).stage()),
    }
    return replace(run, scenario=replace(run.scenario, variants=variants))


def with_near_duplicates(
    searches: Searches, ranker: AuditRanker, corpus: LabelledCorpus, run: Run
) -> tuple[Stage, Stage]:
    """Measure retrieval and chance with copies as candidates, on the same stretch of the corpus."""
    tested = corpus.eligible[: len(run.cases)]
    end = tested[-1] if len(tested) < len(corpus.eligible) else len(corpus.documents)
    whole = corpus.with_copies()
    copied = [p for p in whole.eligible if p <= end and p in corpus.near_duplicates]
    same = [
        index for index, position in enumerate(tested) if position not in corpus.near_duplicates
    ]
    cases = [whole.case(position, corpus.among) for position in copied]
    results = searches.run(ranker, [case.target for case in cases], searches.retrieving)
    cases = [*(run.cases[index] for index in same), *cases]
    results = [*(run.results["retrieval"][index] for index in same), *results]
    return analysis.rank_metrics(cases, results).stage(), analysis.chance(cases).stage()


def pool_recall(searches: Searches, ranker: AuditRanker, run: Run, options: AuditOptions) -> Pool:
    size = _judged_pool(run.results) or options.search.pool or DEPTH
    if options.search.retrieval == Retrieval.NONE:
        size = max(case.candidates for case in run.cases)
    cases = run.cases
    if size <= DEPTH:
        results = run.results["retrieval"]
        pools = [[match.id for match in result.matches[:size]] for result in results]
    else:
        cases = cases[: max(1, _POOL_CANDIDATES // size)]
        search = replace(searches.retrieving, pool=size, trace=True)
        results = searches.run(ranker, [case.target for case in cases], search)
        pools = [list(result.pool) for result in results]
    holds = [not case.siblings.isdisjoint(pool) for case, pool in zip(cases, pools, strict=True)]
    chances = [
        chance_in_top(size, candidates=case.candidates, same_author=len(case.siblings))
        for case in cases
    ]
    return Pool(
        size=size,
        targets=len(cases),
        holds_match=share(holds, [case.author for case in cases]),
        chance=sum(chances) / len(chances),
    )


def _judged_pool(results: dict[str, list[SearchResult]]) -> int:
    return max((result.pool_size for result in results.get("final", ())), default=0)
