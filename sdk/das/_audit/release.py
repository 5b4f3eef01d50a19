"""What would go out, with or without a defence, and the verdict on it."""

import os
from dataclasses import dataclass
from pathlib import Path

from das._audit import analysis, scenarios
from das._audit.exposure import Exposure, guesses_for_every_row, measure_exposure
from das._audit.outcome import Defence, Scenario, Stage, Verdict
from das._audit.rankers import AuditRanker
from das._audit.rewriting import DefenceTrial
from das._audit.rows import write_rows
from das._audit.searches import Searches
from das._audit.settings import AuditOptions
from das._audit.verdict import Circumstances, decide
from das._measure.adversaries import TEXT
from das._measure.attacks import AdversaryResult, Attack
from das._measure.shares import beats_chance


@dataclass(frozen=True)
class Release:
    """What would go out: the documents as they are, or as a defence leaves them."""

    exposure: Exposure
    attacks: dict[str, Attack]
    #: Its rankings, and retrieval with near-duplicates beside its chance.
    scenario: Scenario
    pasted: tuple[Stage, Stage]
    defence: Defence | None = None


def measure_defence(
    searches: Searches,
    ranker: AuditRanker,
    before: Exposure,
    texts: dict[int, str],
    options: AuditOptions,
    within: int,
    rows: str | os.PathLike[str] | None,
) -> Release:
    """Measure the release that a defence leaves, as the audit measured the originals."""
    corpus = before.corpus.rewritten(texts)
    cases = [corpus.case(position, corpus.among) for position in corpus.eligible[: options.queries]]
    with searches.indexed(corpus.released) as changed:
        after = measure_exposure(searches, changed, corpus, cases, options)
        run = scenarios.run_scenario(searches, changed, cases, options)
        pasted = scenarios.with_near_duplicates(searches, changed, corpus, run)
        trial = DefenceTrial(
            searches=searches,
            options=options,
            within=within,
            texts=texts,
            before=before,
            after=after,
            original=ranker,
            release=changed,
        )
        defence, attacks = trial.measure()
        if rows is not None:
            more = trial.guesses_with_originals()
            found = guesses_for_every_row(searches, after, options)
            write_rows(
                Path(rows), corpus, {n: [*own, *more.get(n, ())] for n, own in found.items()}
            )
    return Release(after, attacks, run.scenario, pasted, defence)


def verdict_on(release: Release, within: int, *, halved: bool) -> Verdict:
    """Decide on a release. Where its texts were `halved`, their labels are DAS's own."""
    exposure = release.exposure
    corpus = exposure.corpus
    scenario = release.scenario
    deeds = {"also counts pasted passages": release.pasted}
    if scenario.chance_on_judged:
        deeds["asks the judge"] = (scenario.final, scenario.chance_on_judged)
    for name, variant in scenario.variants.items():
        deeds[f"ranks by the variant {name}"] = (variant.stage, variant.chance or scenario.chance)
    others = {
        f"{deed} picks a text by the right author": _as_adversary(*stages, 1)
        for deed, stages in deeds.items()
    }
    near_misses = None
    if TEXT in release.attacks and within > 1:
        chance = analysis.chance(exposure.cases).stage()
        near_misses = _as_adversary(exposure.found.stage(), chance, within)
    facts = Circumstances(
        others=others,
        near_misses=near_misses,
        defended=release.defence is not None,
        labels_hold=halved or _was_linked(release.defence, within),
        directed=corpus.known is not None,
        judge_gains=bool(scenario.judge_gain and scenario.judge_gain.intervals.rank_at[1][0] > 0),
        pasted_texts=sum(map(corpus.is_pasted, corpus.near_duplicates)),
    )
    return decide({name: attack.result for name, attack in release.attacks.items()}, facts)


def _was_linked(defence: Defence | None, within: int) -> bool:
    """Say whether anybody beat chance before the defence."""
    if defence is None:
        return False
    before = [one.before for one in defence.adversaries.values()]
    if chance := defence.retrieval.chance:
        before.append(_as_adversary(defence.retrieval.before, chance, within))
    return any(beats_chance(one.first, one.chance, one.targets) for one in before)


def _as_adversary(stage: Stage, chance: Stage, cutoff: int) -> AdversaryResult:
    return AdversaryResult(
        first=stage.rank_at[cutoff],
        interval=stage.intervals.rank_at[cutoff],
        chance=chance.rank_at[cutoff],
        targets=stage.targets,
        authors=stage.authors,
        candidates=0,
    )
