"""The templates, and the operator's page of totals, which needs no web server."""

import jinja2

from das.wording import count
from das_study.totals import COLUMNS, Totals

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("das_study"), autoescape=True, undefined=jinja2.StrictUndefined
)
TEMPLATES.globals["count"] = count


def totals_page(totals: Totals) -> str:
    # Imported late: matplotlib is slow to load, and only this page has a chart.
    from das.report.charts import rank_curves

    chart = rank_curves({"Volunteers": totals.rank_at}, totals.chance_at)
    # Turned on its side, the table fits a phone.
    header, *rows = zip(COLUMNS, *totals.rows, strict=True)
    template = TEMPLATES.get_template("totals.html")
    return template.render(totals=totals, header=header, rows=rows, chart=chart)
