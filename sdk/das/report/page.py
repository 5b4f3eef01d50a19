"""An audit or a protection as one self-contained HTML page."""

from collections.abc import Mapping
from typing import Any

from das._audit.outcome import Audit
from das._protect.outcome import Protection
from das.record import make_record
from das.report import protection_figures, tables, words
from das.report.drawings import audit_charts, protection_charts
from das.report.summaries import audit_summary, has_figures, protection_summary
from das.report.templates import fill_template
from das.wording import model_name


def render_report(audit: Audit, command: str = "") -> str:
    """Make an audit's page. It holds no text, id or label. `command` is shown as the way to repeat it."""
    return fill_template(
        "audit.html",
        summary=audit_summary(audit),
        charts=audit_charts(audit),
        advice=audit.verdict.advice,
        has_figures=has_figures(audit),
        brackets=words.BRACKETS,
        defence=list(words.defence_result(audit)),
        findings=words.findings(audit),
        adversaries=tables.adversaries(audit),
        tables=tables.details(audit),
        command=command,
        settings=_settings(audit),
    )


def render_protection(found: Protection, record: Mapping[str, Any] | None = None) -> str:
    """Make a protection's page. It holds no text, id or label. `record` is from `make_record`."""
    record = record or make_record(found)
    return fill_template(
        "protection.html",
        summary=protection_summary(found),
        charts=protection_charts(found),
        advice=found.verdict.advice,
        costs=list(protection_figures.costs(found)),
        alternatives=protection_figures.alternatives(found),
        tables=protection_figures.details(found),
        record=record,
        run=_run(record),
    )


def _run(record: Mapping[str, Any]) -> list[tuple[str, object]]:
    rows = [
        ("date", record["date"]),
        ("version", record["version"]),
        *(("input's SHA-256", digest) for digest in record["input_sha256"]),
        ("release's SHA-256", record["release_sha256"]),
        *(
            (name.replace("_", "-"), ", ".join(value) if isinstance(value, list) else value)
            for name, value in record["settings"].items()
        ),
    ]
    return [(name, value) for name, value in rows if value not in (None, "")]


def _settings(audit: Audit) -> dict[str, str]:
    shown = {}
    for name, value in audit.settings.items():
        if isinstance(value, list | tuple):
            shown[name] = ", ".join(map(str, value))
        elif value != "":
            shown[name] = "all" if value is None else str(value)
    if "encoder" in shown:
        shown["encoder"] = model_name(shown["encoder"])
    if audit.judged:
        shown["judge's model"] = words.judge_name(audit)
    return shown
