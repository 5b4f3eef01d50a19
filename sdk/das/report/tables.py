"""An audit's tables, the same for the terminal, the page and the export."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal

from das._audit.outcome import CUTOFFS, Audit, Band, Defended, Scenario, Stage
from das._measure.adversaries import ADVERSARIES
from das._measure.attacks import AdversaryResult
from das.report.cells import AFTER, BEFORE, Figure, Table

_RANK_COLUMNS = ["", "Targets", *(f"@{k}" for k in CUTOFFS), "Miss", "MRR"]
_CHANCE = "Chance"


def first_guesses(audit: Audit) -> Table:
    """The small table of the first screen."""
    rows = []
    for name, one in audit.adversaries.items():
        figures: list[Figure | None] = [_first(one), Figure(one.chance)]
        if audit.defence:
            defended = audit.defence.adversaries.get(name)
            figures.insert(0, _first(defended.before) if defended else None)
        rows.append((ADVERSARIES[name].holds, figures))
    measured = ["Before defence", "After defence"] if audit.defence else ["Right"]
    return Table(
        "First guesses",
        "How often the first guess is the right author. Each has its 95% interval.",
        ["Someone holds", *measured, _CHANCE],
        rows,
    )


def adversaries(audit: Audit) -> Table:
    rows = []
    for name, one in audit.adversaries.items():
        figures: list[Figure | None] = [
            Figure(one.targets, "count"),
            Figure(one.candidates, "count"),
            _first(one),
            Figure(one.chance),
            Figure(one.exposed, "share", one.exposed_interval, one.authors),
            Figure(one.exposed_chance),
        ]
        if alarms := one.false_accusations:
            figures += [Figure.of(alarms.recall), Figure(alarms.chance), Figure.of(alarms.rate)]
        else:
            figures += [None, None, None]
        rows.append((name, figures))
    return Table(
        "Adversaries against the release" if audit.defence else "Adversaries",
        "An author is exposed when rightly named among the surest guesses, nine in ten of them right. "
        "A cautious adversary names nobody unless the match is close. The last columns say how often "
        "it is then right, and how often it accuses an innocent person when the true author is absent.",
        [
            "",
            "Targets",
            "Choices",
            "First guess right",
            _CHANCE,
            "Authors exposed",
            "Exposed by chance",
            "Cautious and right",
            "By chance",
            "Falsely accuses",
        ],
        rows,
        AFTER if audit.defence else "",
    )


def details(audit: Audit) -> Iterator[Table]:
    """The text adversary's tables. With a defence, its own come first, and the others say so."""
    if audit.defence is None:
        yield from _as_given(audit)
        return
    for title, defended in (
        ("the whole release", audit.defence.retrieval),
        ("rewritten rows alone", audit.defence.rewritten_rows),
        ("judged targets", audit.defence.judged),
    ):
        if defended:
            yield from _defence(title, defended)
    yield from (replace(table, when=BEFORE) for table in _as_given(audit))


def _first(one: AdversaryResult) -> Figure:
    return Figure(one.first, "share", one.interval, one.authors)


def _as_given(audit: Audit) -> Iterator[Table]:
    scenarios: dict[str, Scenario] = {
        f", among {n} authors": one for n, one in audit.one_to_many.items()
    }
    for number, (suffix, scenario) in enumerate((scenarios or {"": audit}).items()):
        stages = _stages(scenario)
        gains = {"Judge, over retrieval": scenario.judge_gain} if scenario.judge_gain else {}
        gains |= {f"{name}, over ours": one.gain for name, one in scenario.variants.items()}
        if audit.style_model and not number:
            stages["Without the style model"] = audit.style_model.without
            gains["Style model, over none"] = audit.style_model.gain
        note = "The share of targets with a text by the same author among the k nearest."
        yield _ranks(f"Rank@k{suffix}", note, stages)
        if gains:
            yield _differences(f"Paired differences{suffix}", gains)
        yield _precision(f"Precision@k{suffix}", stages)
    yield from _bands(audit)
    if audit.mean_ranks:
        curves = {"By round": audit.mean_ranks.by_round, "By trial": audit.mean_ranks.by_trial}
        steps = range(max(map(len, curves.values())))
        yield Table(
            "Mean rank of same-author texts",
            "Within the judge's pool, as points add up.",
            ["After", *curves],
            [
                (
                    str(step or "Retrieval"),
                    [Figure(c[step], "rank") if step < len(c) else None for c in curves.values()],
                )
                for step in steps
            ],
        )


def band_name(band: Band) -> str:
    if band.highest is None:
        return f"{band.lowest:,} or more"
    if band.highest > band.lowest:
        return f"{band.lowest:,} to {band.highest:,}"
    return f"{band.lowest:,}"


def defence_stages(defended: Defended) -> dict[str, Stage]:
    return {
        BEFORE: defended.before,
        "After, against the originals": defended.target_only.stage,
        "After, within the release": defended.whole_corpus.stage,
    }


def _stages(scenario: Scenario) -> dict[str, Stage]:
    """A ranking whose targets are not the first row's has its own chance before it."""
    stages = {_CHANCE: scenario.chance, "Retrieval": scenario.retrieval}
    if scenario.retrieval_on_judged and scenario.chance_on_judged:
        stages[f"{_CHANCE}, judged targets"] = scenario.chance_on_judged
        stages["Retrieval, judged targets"] = scenario.retrieval_on_judged
        stages["Judged"] = scenario.final
    for name, variant in scenario.variants.items():
        if variant.chance and variant.chance not in stages.values():
            stages[f"{_CHANCE}, targets of {name}"] = variant.chance
        stages[name] = variant.stage
    return stages


def _defence(title: str, defended: Defended) -> Iterator[Table]:
    stages = {_CHANCE: defended.chance} if defended.chance else {}
    stages |= defence_stages(defended)
    smaller = defended.whole_corpus.chance
    if smaller and smaller != defended.chance:
        stages[f"{_CHANCE}, without withheld rows"] = smaller
    note = "A rewritten text is never matched to its own original."
    yield _ranks(f"Rank@k with the defence, {title}", note, stages)
    changes = {
        "After, against the originals": defended.target_only.gain,
        "After, within the release": defended.whole_corpus.gain,
    }
    yield _differences(f"The defence's paired change, {title}", changes)


def _bands(audit: Audit) -> Iterator[Table]:
    for title, unit, bands in (
        ("length", "Characters", audit.by_length),
        ("an author's number of texts", "Texts", audit.by_author_texts),
    ):
        rows = [
            (band_name(b), [Figure(b.targets, "count"), Figure.of(b.linked), Figure(b.chance)])
            for b in bands
        ]
        if rows:
            note = "Bands with fewer than five authors are left out."
            yield Table(f"Risk by {title}", note, [unit, "Targets", "Linked", _CHANCE], rows)


def _ranks(title: str, note: str, stages: Mapping[str, Stage]) -> Table:
    rows = [
        (name, _rank_figures(stage, "share", exact=name.startswith(_CHANCE)))
        for name, stage in stages.items()
    ]
    return Table(title, note, _RANK_COLUMNS, rows)


def _differences(title: str, gains: Mapping[str, Stage]) -> Table:
    note = "In points, on the same targets. An interval that spans zero shows no clear difference."
    rows = [(name, _rank_figures(stage, "gain", exact=False)) for name, stage in gains.items()]
    return Table(title, note, _RANK_COLUMNS, rows)


def _rank_figures(stage: Stage, kind: Literal["share", "gain"], *, exact: bool) -> list[Figure]:
    spans = stage.intervals.rank_at
    ranks = [
        Figure(stage.rank_at[k], kind, None if exact else spans[k], stage.authors) for k in CUTOFFS
    ]
    return [
        Figure(stage.targets, "count"),
        *ranks,
        Figure(stage.miss_rate, kind),
        Figure(stage.mrr, "ratio" if kind == "share" else "ratio gain"),
    ]


def _precision(title: str, stages: Mapping[str, Stage]) -> Table:
    return Table(
        title,
        "The share of the k nearest that is by the target's author.",
        ["", *(f"@{k}" for k in CUTOFFS)],
        [(name, [Figure(one.precision_at[k]) for k in CUTOFFS]) for name, one in stages.items()],
    )
