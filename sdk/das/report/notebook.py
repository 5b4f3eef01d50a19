"""A result's verdict and chart as a fragment of HTML, whose styles reach nothing around it."""

from das._audit.outcome import Audit
from das._protect.outcome import Protection
from das.report.drawings import audit_charts, protection_charts
from das.report.summaries import audit_summary, protection_summary
from das.report.templates import fill_template


def audit_html(audit: Audit) -> str:
    return fill_template("notebook.html", summary=audit_summary(audit), charts=audit_charts(audit))


def protection_html(protection: Protection) -> str:
    summary = protection_summary(protection)
    return fill_template("notebook.html", summary=summary, charts=protection_charts(protection))
