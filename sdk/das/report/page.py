"""An audit as one self-contained HTML page."""

import jinja2

from das._audit.outcome import Audit, Stage
from das.report import charts, tables


def render_report(audit: Audit, command: str = "") -> str:
    """The page holds no text, id or label. `command` is shown as the way to reproduce it."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("das.report", "."), autoescape=True
    )
    return environment.get_template("report.html").render(
        audit=audit,
        opening=tables.opening(audit),
        findings=tables.findings(audit),
        caution=tables.CAUTION,
        charts=_charts(audit),
        tables=tables.tables(audit),
        command=command,
    )


def _charts(audit: Audit) -> dict[str, str]:
    def curves(stages: dict[str, Stage]) -> str:
        spans = {name: list(stage.intervals.rank_at.values()) for name, stage in stages.items()}
        return charts.rank_curves(
            {name: stage.rank_at for name, stage in stages.items()}, audit.chance.rank_at, spans
        )

    def variants(targets: int) -> dict[str, Stage]:
        return {
            name: one.stage for name, one in audit.variants.items() if one.stage.targets == targets
        }

    drawn = {
        f"Texts linked, of {audit.queries:,} targets": curves(
            {"Retrieval": audit.retrieval} | variants(audit.queries)
        )
    }
    if audit.judged:
        judged = {"Retrieval": audit.retrieval_on_judged, "Judged": audit.final} | variants(
            audit.judged
        )
        drawn[f"With the judge, on {audit.judged:,} targets"] = curves(judged)
    if audit.defence:
        drawn["With the defence"] = curves(tables.defence_stages(audit.defence.retrieval))
    for title, label, bands in (
        ("By length", "Characters in the text", audit.by_length),
        ("By the author's number of texts", "Texts by the author", audit.by_author_texts),
    ):
        if len(bands) > 1:
            values = {tables.band_name(band): band.linked.value for band in bands}
            drawn[title] = charts.bars(label, values, [band.linked.interval for band in bands])
    if ranks := audit.mean_ranks:
        drawn["Mean rank of same-author texts"] = charts.mean_ranks(
            {"By round": ranks.by_round, "By trial": ranks.by_trial}
        )
    return drawn
