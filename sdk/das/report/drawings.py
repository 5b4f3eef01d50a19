"""Chooses the charts of an audit and of a protection. The first is for the first screen."""

from collections.abc import Sequence

from das._audit.outcome import Audit, Stage
from das._measure.adversaries import ADVERSARIES
from das._protect.outcome import Protection, Step
from das.report import charts, protection_figures, tables
from das.report.cells import BEFORE, Chart
from das.report.charts import Bar

_MEASURES = {"named": "Named by an outsider", "within": "Linked within the release"}


def audit_charts(audit: Audit) -> list[Chart]:
    """There are none where the texts are too few to tell."""
    if audit.verdict.level == "unmeasured":
        return []
    drawn = [_adversaries(audit)]
    when = BEFORE if audit.defence else ""
    linked = f"Texts linked {when.lower()}".rstrip()
    if audit.defence:
        defended = audit.defence.retrieval
        svg = _curves(tables.defence_stages(defended), defended.chance or audit.chance)
        drawn.append(Chart("With the defence", svg))
    stages = {"By style": audit.retrieval} | _variants(audit, audit.queries)
    if audit.style_model:
        stages["Without the style model"] = audit.style_model.without
    drawn.append(Chart("Texts linked", _curves(stages, audit.chance, linked), when=when))
    if audit.retrieval_on_judged:
        stages = {"By style": audit.retrieval_on_judged, "Judged": audit.final}
        stages |= _variants(audit, audit.judged)
        svg = _curves(stages, audit.chance_on_judged or audit.chance, linked)
        drawn.append(Chart("With the judge", svg, when=when))
    for title, label, bands in (
        ("By length", "Characters in the text", audit.by_length),
        ("By the author's number of texts", "Texts by the author", audit.by_author_texts),
    ):
        if len(bands) > 1:
            svg = charts.bars(
                (label, linked),
                {tables.band_name(band): band.linked.value for band in bands},
                [band.linked.interval for band in bands],
                [band.chance for band in bands],
            )
            drawn.append(Chart(title, svg, when=when))
    if ranks := audit.mean_ranks:
        svg = charts.mean_ranks({"By round": ranks.by_round, "By trial": ranks.by_trial})
        drawn.append(Chart("Mean rank of same-author texts", svg, when=when))
    return drawn


def _adversaries(audit: Audit) -> Chart:
    before = audit.defence.adversaries if audit.defence else {}
    bars = [
        Bar(
            name=ADVERSARIES[name].holds,
            value=one.first,
            chance=one.chance,
            earlier=before[name].before.first if name in before else None,
        )
        for name, one in audit.adversaries.items()
    ]
    title = "Right first guesses, after the defence" if audit.defence else "Right first guesses"
    return Chart("Each adversary against chance", charts.named_bars({title: bars}, BEFORE))


def protection_charts(found: Protection) -> list[Chart]:
    """There are none where the texts are too few to tell."""
    if not protection_figures.has_figures(found):
        return []
    panels = {title: bars for name, title in _MEASURES.items() if (bars := _falls(found, name))}
    note = "Brackets hold each step's change in points."
    drawn = [Chart("What each step achieved", charts.named_bars(panels, "The step before"), note)]
    cures = {
        one.name: (one.words_kept, one.risk.named)
        for one in found.alternatives
        if one.risk.named is not None
    }
    if len(cures) > 1:
        svg = charts.risk_against_use(cures, found.max_named)
        drawn.append(Chart("Risk against usefulness", svg))
    return drawn


def _falls(found: Protection, measure: str) -> list[Bar]:
    """Make a bar for each stage after which a share was measured. It names all stages since the last."""
    bars: list[Bar] = []
    since: list[Step] = []
    # Of several rounds of one stage, the last shows its part.
    for step in {step.stage: step for step in found.steps}.values():
        since.append(step)
        if (value := getattr(step, measure)) is not None:
            risk = found.after if bars else found.before
            is_last = step.stage == found.steps[-1].stage
            bars.append(
                Bar(
                    name=_name_of(since, found),
                    value=value,
                    chance=risk.chance.get(measure) if is_last or not bars else None,
                    earlier=bars[-1].value if bars else None,
                )
            )
            since = []
    return bars


def _name_of(steps: Sequence[Step], found: Protection) -> str:
    if len(steps) == 1:
        return protection_figures.stage_name(steps[0].stage, found)
    if steps[0].stage == found.steps[1].stage and steps[-1] == found.steps[-1]:
        return "All steps together"
    verbs = {"edited": "paraphrased" if found.rewriter else "masked", "original": "as given"}
    return ", ".join(verbs.get(step.stage, step.stage) for step in steps).capitalize()


def _curves(stages: dict[str, Stage], chance: Stage, label: str = "Texts linked") -> str:
    spans = {name: list(stage.intervals.rank_at.values()) for name, stage in stages.items()}
    curves = {name: stage.rank_at for name, stage in stages.items()}
    return charts.rank_curves(curves, chance.rank_at, spans, label)


def _variants(audit: Audit, targets: int) -> dict[str, Stage]:
    return {name: one.stage for name, one in audit.variants.items() if one.stage.targets == targets}
