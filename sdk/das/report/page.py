"""An audit as one self-contained HTML page."""

from das._audit.outcome import Audit
from das.report import tables, words
from das.report.drawings import draw_charts
from das.report.templates import fill_template
from das.wording import model_name


def render_report(audit: Audit, command: str = "") -> str:
    """The page holds no text, id or label. `command` is shown as the way to reproduce it."""
    return fill_template(
        "report.html",
        audit=audit,
        level=words.LEVELS[audit.verdict.level],
        caution=words.CAUTION,
        read=words.what_was_read(audit),
        brackets=words.BRACKETS,
        defence=list(words.defence_result(audit)),
        findings=words.findings(audit),
        adversaries=tables.adversaries(audit),
        charts=draw_charts(audit),
        tables=tables.details(audit),
        command=command,
        settings=_settings(audit),
    )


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
