"""The templates, and the operator's page of totals, which needs no web server."""

import jinja2

from das_study.totals import COLUMNS, Totals

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("das_study"), autoescape=True, undefined=jinja2.StrictUndefined
)


def totals_page(totals: Totals) -> str:
    # Imported late: matplotlib is slow to load, and only this page has a chart.
    from das.report.charts import rank_curves

    chart = rank_curves({"Volunteers": totals.rank_at}, totals.chance_at)
    return TEMPLATES.get_template("totals.html").render(totals=totals, columns=COLUMNS, chart=chart)
