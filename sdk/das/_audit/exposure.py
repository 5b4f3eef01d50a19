"""What the adversaries achieve against one set of documents: the originals, or a defended release."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from das._audit import analysis
from das._audit.false_links import false_links
from das._audit.metrics import RankMetrics
from das._audit.outcome import ModelGain
from das._audit.rankers import AuditRanker
from das._audit.searches import Searches
from das._audit.settings import AuditOptions
from das._measure.adversaries import ADVERSARIES, TEXT
from das._measure.attacks import Attack
from das._measure.corpus import Case, LabelledCorpus
from das._measure.guesses import Guess
from das._measure.naming import who_is_named
from das._measure.thresholds import FalseLinks
from das._types import Retrieval, SearchResult


@dataclass(frozen=True, kw_only=True)
class Exposure:
    """The attacks on one corpus. With a style model, they use it only if it is the stronger."""

    corpus: LabelledCorpus
    ranker: AuditRanker
    cases: Sequence[Case]
    results: Sequence[SearchResult]
    found: RankMetrics
    attacks: dict[str, Attack]
    #: For the corpus as it was asked for, and so for `--min-score`.
    false_links: FalseLinks | None
    model_gain: ModelGain | None


def measure_exposure(
    searches: Searches,
    ranker: AuditRanker,
    corpus: LabelledCorpus,
    cases: Sequence[Case],
    options: AuditOptions,
) -> Exposure:
    targets = [case.target for case in cases]
    results = searches.run(ranker, targets, searches.retrieving)
    asked_links = false_links(searches, ranker, corpus, cases, results)
    links = asked_links
    model_gain = None
    if _has_model_to_compare(searches, ranker, corpus):
        plain = searches.without_style_model(corpus.released)
        plain_results = searches.run(plain, targets, searches.retrieving_in(plain))
        model_gain = analysis.model_gain(cases, results, plain_results)
        if not model_gain.stronger:
            ranker = plain
            results = plain_results
            links = false_links(searches, plain, corpus, cases, results)

    attacks = who_is_named(searches.setting(corpus, ranker, options.queries), options.adversaries)
    if TEXT in attacks:
        # This threshold holds for texts from outside the corpus too.
        attacks[TEXT] = replace(attacks[TEXT], false_accusations=links)
    return Exposure(
        corpus=corpus,
        ranker=ranker,
        cases=cases,
        results=results,
        found=analysis.rank_metrics(cases, results),
        attacks=attacks,
        false_links=asked_links,
        model_gain=model_gain,
    )


def _has_model_to_compare(searches: Searches, ranker: AuditRanker, corpus: LabelledCorpus) -> bool:
    """Say whether a ranking without the style model can run here, and differ in nothing else."""
    if not ranker.contents.style_model or searches.retrieving.retrieval == Retrieval.DENSE:
        return False
    return ranker.ranks_here or not (ranker.contents.recipe.encoder or corpus.among)


def guesses_for_every_row(
    searches: Searches, exposure: Exposure, options: AuditOptions
) -> dict[str, Sequence[Guess]]:
    """Try every target, with those of the audit's adversaries who attack single rows."""
    setting = searches.setting(exposure.corpus, exposure.ranker, None)
    attacks = who_is_named(setting, row_adversaries(options))
    return {name: attack.guesses for name, attack in attacks.items()}


def row_adversaries(options: AuditOptions) -> list[str]:
    return [name for name in options.adversaries if ADVERSARIES[name].by_row] or [TEXT]
