"""Chooses an audit's charts."""

from das._audit.outcome import Audit, Stage
from das.report import charts, tables


def draw_charts(audit: Audit) -> dict[str, str]:
    """Each as SVG, by its title."""
    drawn = {}
    if audit.adversaries:
        adversaries = audit.adversaries.values()
        drawn["Each adversary against chance"] = charts.bars(
            ("Adversary", "First guess right"),
            {name: one.first for name, one in audit.adversaries.items()},
            [one.interval for one in adversaries],
            [one.chance for one in adversaries],
        )
    if audit.defence:
        defended = audit.defence.retrieval
        stages = tables.defence_stages(defended)
        drawn["With the defence"] = _curves(stages, defended.chance or audit.chance)
    stages = {"Retrieval": audit.retrieval} | _variants(audit, audit.queries)
    if audit.style_model:
        stages["Without the style model"] = audit.style_model.without
    drawn["Texts linked"] = _curves(stages, audit.chance)
    if audit.retrieval_on_judged:
        stages = {"Retrieval": audit.retrieval_on_judged, "Judged": audit.final}
        stages |= _variants(audit, audit.judged)
        drawn["With the judge"] = _curves(stages, audit.chance_on_judged or audit.chance)
    for title, label, bands in (
        ("By length", "Characters in the text", audit.by_length),
        ("By the author's number of texts", "Texts by the author", audit.by_author_texts),
    ):
        if len(bands) > 1:
            drawn[title] = charts.bars(
                (label, "Texts linked"),
                {tables.band_name(band): band.linked.value for band in bands},
                [band.linked.interval for band in bands],
                [band.chance for band in bands],
            )
    if ranks := audit.mean_ranks:
        drawn["Mean rank of same-author texts"] = charts.mean_ranks(
            {"By round": ranks.by_round, "By trial": ranks.by_trial}
        )
    return drawn


def _curves(stages: dict[str, Stage], chance: Stage) -> str:
    spans = {name: list(stage.intervals.rank_at.values()) for name, stage in stages.items()}
    curves = {name: stage.rank_at for name, stage in stages.items()}
    return charts.rank_curves(curves, chance.rank_at, spans)


def _variants(audit: Audit, targets: int) -> dict[str, Stage]:
    return {name: one.stage for name, one in audit.variants.items() if one.stage.targets == targets}
