"""Runs an audit."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from das._audit import analysis, scenarios
from das._audit.costs import judge_models, judge_warnings, total_cost
from das._audit.exposure import guesses_for_every_row, measure_exposure
from das._audit.forecast import check_audit
from das._audit.lone_texts import (
    as_an_estimate,
    has_only_lone_texts,
    in_halves,
    rewritten_in_halves,
)
from das._audit.outcome import Audit
from das._audit.outside_runs import covered, read_run
from das._audit.rankers import AuditRanker
from das._audit.release import Release, measure_defence, verdict_on
from das._audit.rewriting import rewritings, warn_of_unchanged
from das._audit.rows import write_rows
from das._audit.searches import Searches
from das._audit.settings import AuditOptions, ReleasedTexts
from das._audit.trec import write_trec
from das._measure.adversaries import TEXT
from das._measure.corpus import LabelledCorpus
from das._measure.in_memory import InProcess
from das._readers.corpus import Dataset
from das._types import NO_JUDGE, Estimate, OnProgress
from das._version import __version__
from das.forecasts import OnForecast
from das.labels import check_labels
from das.notices import UNLIKE_STYLE_MODEL

if TYPE_CHECKING:
    from das._client.client import Client

_FEW_AUTHORS = 10
_FLATTERED = (
    "This flatters the release, which was edited against these very texts: `das protect` reports "
    "what someone does who holds others."
)


def audit(
    client: "Client | InProcess",
    dataset: Dataset,
    options: AuditOptions | None = None,
    *,
    trec: str | os.PathLike[str] | None = None,
    rows: str | os.PathLike[str] | None = None,
    run: str | os.PathLike[str] | None = None,
    models: InProcess | None = None,
    on_progress: OnProgress | None = None,
    on_estimate: Callable[[Estimate], None] | None = None,
    on_forecast: OnForecast | None = None,
) -> Audit:
    """Measure how often adversaries find a text's author, and say what that means for a release.

    With an `InProcess` for `client`, it needs no service. With a client, `models` gives the parts
    that run here the services' style model and encoder. `trec` names a folder for run and qrels
    files, `rows` a CSV file for each row's risk, and `run` another ranker's TREC run to score.
    `on_estimate` is told what the judge will cost, before its first call.
    """
    options = options or AuditOptions()
    checked = check_labels(dataset, required=False)
    warnings = list(checked.warnings)
    searches = Searches(client, options, on_progress, models)
    check_audit(
        checked.dataset,
        options,
        every_row=rows is not None,
        served=searches.remote,
        leaves_out=searches.unforeseen,
        on_forecast=on_forecast,
    )
    corpus, measured, options = _prepare(checked.dataset, options)
    positions = corpus.eligible[: options.queries]
    all_cases = scenarios.cases_by_scenario(corpus, positions, options)
    cases = all_cases[0]
    outside_run = None if run is None else read_run(Path(run), dataset)
    if outside_run is not None and (
        lacking := len(cases) - len(covered(outside_run, corpus, cases))
    ):
        warnings.append(f"Targets that the run lacks, and that its figures leave out: {lacking:,}.")
    texts = rewritings(measured, corpus, options)
    warnings += warn_of_unchanged(corpus, texts, options)
    expected = analysis.chance(cases)
    within = analysis.cutoff(expected)

    with searches.indexed(corpus.documents) as ranker:
        if on_estimate and searches.judged:
            on_estimate(searches.estimate(ranker, all_cases, options.compare, defended=bool(texts)))
        runs = [scenarios.run_scenario(searches, ranker, own, options) for own in all_cases]
        if outside_run is not None:
            runs = [scenarios.with_outside_run(one, outside_run, corpus) for one in runs]
        main = runs[0]
        pasted, pasted_chance = scenarios.with_near_duplicates(searches, ranker, corpus, main)
        pool = scenarios.pool_recall(searches, ranker, main, options)
        exposure = measure_exposure(searches, ranker, corpus, cases, options)
        release = Release(exposure, exposure.attacks, main.scenario, (pasted, pasted_chance))
        if texts:
            release = measure_defence(searches, ranker, exposure, texts, options, within, rows)
        elif rows is not None:
            write_rows(Path(rows), corpus, guesses_for_every_row(searches, exposure, options))
    if trec is not None:
        write_trec(Path(trec), main.cases, main.results)

    found = exposure.found
    headline = analysis.headline(corpus, cases, exposure.results, within)
    warnings += _warnings(ranker, searches, options, release, headline.authors_linked.authors)
    scenario = main.scenario
    judged = main.results.get("final", [])
    paid = searches.judged_results
    halved = has_only_lone_texts(checked.dataset)
    verdict = verdict_on(release, within, halved=halved)
    if halved:
        verdict = as_an_estimate(verdict, dataset)
    if isinstance(options.rewritten, ReleasedTexts):
        verdict = replace(verdict, sentence=f"{verdict.sentence} {_FLATTERED}")
    return Audit(
        verdict=verdict,
        adversaries={name: attack.result for name, attack in release.attacks.items()},
        queries=scenario.queries,
        judged=scenario.judged,
        chance=scenario.chance,
        retrieval=scenario.retrieval,
        final=scenario.final,
        retrieval_on_judged=scenario.retrieval_on_judged,
        chance_on_judged=scenario.chance_on_judged,
        judge_gain=scenario.judge_gain,
        variants=scenario.variants,
        documents=len(corpus.documents),
        read=dataset.summary(),
        headline=headline,
        style_model=exposure.model_gain,
        near_duplicates=len(corpus.near_duplicates),
        with_near_duplicates=pasted,
        chance_with_near_duplicates=pasted_chance,
        pool=pool,
        false_links=exposure.false_links,
        by_length=analysis.bands(
            [c.characters for c in cases], analysis.LENGTH_BANDS, found, expected, within
        ),
        by_author_texts=analysis.bands(
            [c.author_texts for c in cases], analysis.AUTHOR_TEXT_BANDS, found, expected, within
        ),
        mean_ranks=analysis.mean_ranks(cases[: len(judged)], judged),
        defence=release.defence,
        one_to_many={
            size: one.scenario for size, one in zip(options.one_to_many, runs, strict=False)
        },
        warnings=warnings + judge_warnings(paid),
        settings=_settings(corpus, options, searches)
        | asdict(ranker.contents.recipe)
        | {"style_model": ranker.contents.style_model},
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
    """Say what `audit` would cost, without calling or loading the judge's model or a defence."""
    options = options or AuditOptions()
    corpus, measured, options = _prepare(check_labels(dataset, required=False).dataset, options)
    searches = Searches(client, options, on_progress)
    positions = corpus.eligible[: options.queries][: searches.judged]
    all_cases = scenarios.cases_by_scenario(corpus, positions, options)
    defended = bool(options.defence or rewritings(measured, corpus, options))
    if not searches.judged:
        return Estimate()
    with searches.indexed(corpus.documents) as ranker:
        return searches.estimate(ranker, all_cases, options.compare, defended=defended)


def _prepare(
    dataset: Dataset, options: AuditOptions
) -> tuple[LabelledCorpus, Dataset, AuditOptions]:
    """Arrange the corpus. Where nobody has two texts, they and any rewritten ones are halved first."""
    if has_only_lone_texts(dataset):
        dataset = in_halves(dataset)
        if options.rewritten:
            options = replace(options, rewritten=rewritten_in_halves(options.rewritten, dataset))
    corpus = LabelledCorpus(dataset, options.design)
    corpus.check_eligible()
    return corpus, dataset, options


def _warnings(
    ranker: AuditRanker, searches: Searches, options: AuditOptions, release: Release, authors: int
) -> Sequence[str]:
    contents = ranker.contents
    warnings = []
    if contents.fitted:
        warnings.append(
            f"The style model was fitted on {contents.fitted:,} of these texts, so the figures "
            "are too high. Audit other authors."
        )
    if contents.unlike_style_model:
        warnings.append(UNLIKE_STYLE_MODEL)
    if not ranker.ranks_here and (options.one_to_many or set(options.adversaries) != {TEXT}):
        warnings.append(
            "What needs labels runs in the client, which lacks the server's style model or encoder. "
            "The adversaries who hold labels, and one-to-many tests, may be stronger with those."
        )
    if options.one_to_many and searches.judged and searches.remote:
        warnings.append(
            "A server is not told a one-to-many test's candidates, so the judge ranked the whole "
            "corpus, and their order was taken from that."
        )
    warnings += [
        f"The {name} adversary found too few authors with texts on both sides, and was left out."
        for name in options.adversaries
        if name not in release.attacks
    ]
    if shared := len(release.exposure.corpus.shared):
        warnings.append(
            f"Rows that many authors share word for word: {shared:,}. They name no one, so they count "
            "neither as linked nor as safe."
        )
    if authors < _FEW_AUTHORS:
        warnings.append(
            f"The targets have fewer than {_FEW_AUTHORS} authors, so even the intervals are rough."
        )
    return warnings


def _settings(
    corpus: LabelledCorpus, options: AuditOptions, searches: Searches
) -> dict[str, object]:
    texts = hashlib.sha256()
    for text in sorted(document.text for document in corpus.documents):
        texts.update(text.encode() + b"\0")
    # A field's value could name a person.
    fields = sorted({field for field, _ in options.known_values})
    chosen = asdict(replace(options, rewritten=None))
    chosen["known"] = fields
    given = chosen.pop("search") | chosen
    if options.search.judge == NO_JUDGE or not searches.judged:
        del given["judged"]
    shown = {name: value for name, value in given.items() if value or name in ("seed", "queries")}
    return {"version": __version__, "corpus_sha256": texts.hexdigest(), **shown}
