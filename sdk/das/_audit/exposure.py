"""What the adversaries achieve against one set of documents: the originals, or a defended release."""

from collections.abc import Sequence
from dataclasses import dataclass

from das._audit import analysis
from das._audit.adversaries import Attack, pooling_attacks, text_attack, text_guesses
from das._audit.corpora import AuditCorpus
from das._audit.false_links import false_links
from das._audit.guesses import Guess
from das._audit.metrics import RankMetrics
from das._audit.outcome import FalseLinks, ModelGain
from das._audit.pooling import profile_guesses
from das._audit.searches import Searches
from das._audit.settings import AuditOptions
from das._audit.truth import Case, Truth
from das._types import Retrieval, SearchResult


@dataclass(frozen=True, kw_only=True)
class Exposure:
    """The attacks on one corpus. With a style model, they use it only if it is the stronger."""

    truth: Truth
    corpus: AuditCorpus
    cases: Sequence[Case]
    results: Sequence[SearchResult]
    found: RankMetrics
    attacks: dict[str, Attack]
    #: For the corpus as it was asked for, and so for `--min-score`.
    false_links: FalseLinks | None
    model_gain: ModelGain | None


def measure_exposure(
    searches: Searches,
    corpus: AuditCorpus,
    truth: Truth,
    cases: Sequence[Case],
    options: AuditOptions,
) -> Exposure:
    targets = [case.target for case in cases]
    results = searches.run(corpus, targets, searches.retrieving)
    asked_links = false_links(searches, corpus, truth, cases, results)
    links = asked_links
    model_gain = None
    if _has_model_to_compare(searches, corpus, truth):
        plain = searches.without_style_model(truth.released)
        plain_results = searches.run(plain, targets, searches.retrieving_in(plain))
        model_gain = analysis.model_gain(cases, results, plain_results)
        if not model_gain.stronger:
            corpus = plain
            results = plain_results
            links = false_links(searches, plain, truth, cases, results)

    attacks = {}
    if "text" in options.adversaries:
        attacks["text"] = text_attack(text_guesses(cases, results), links)
    return Exposure(
        truth=truth,
        corpus=corpus,
        cases=cases,
        results=results,
        found=analysis.rank_metrics(cases, results),
        attacks=attacks | pooling_attacks(corpus, truth, options),
        false_links=asked_links,
        model_gain=model_gain,
    )


def _has_model_to_compare(searches: Searches, corpus: AuditCorpus, truth: Truth) -> bool:
    """The ranking without the model runs here, and must differ in nothing else."""
    if not corpus.contents.style_model or searches.retrieving.retrieval == Retrieval.DENSE:
        return False
    return corpus.ranks_here or not (corpus.contents.recipe.encoder or truth.among)


def guesses_for_every_row(
    searches: Searches, exposure: Exposure, options: AuditOptions
) -> dict[str, Sequence[Guess]]:
    """An account's fate is no single row's, so that adversary has no part in it."""
    truth = exposure.truth
    corpus = exposure.corpus
    guesses: dict[str, Sequence[Guess]] = {}
    if "text" in options.adversaries or "profile" not in options.adversaries:
        cases = [truth.case(position, truth.among) for position in truth.eligible]
        targets = [case.target for case in cases]
        guesses["text"] = text_guesses(
            cases, searches.run(corpus, targets, searches.retrieving_in(corpus))
        )
    if "profile" in exposure.attacks:
        guesses["profile"] = exposure.attacks["profile"].guesses
        if options.queries is not None:
            pooler = corpus.library.pooler([document.id for document in truth.documents])
            guesses["profile"] = profile_guesses(truth, pooler, None)
    return guesses
