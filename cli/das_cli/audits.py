"""Prints an audit. It loads the audit's classes, so the command imports it late."""

from das import Audit
from das.report import tables, words
from das.report.cells import Figure
from das_cli.sections import show_list, show_table
from das_cli.terminal import console


def show_audit(audit: Audit) -> None:
    screen = console()
    screen.print(f"{words.LEVELS[audit.verdict.level]}. {audit.verdict.sentence}", style="bold")
    for title, lines in (
        ("What to do", list(audit.verdict.advice)),
        ("What the defence achieved", list(words.defence_result(audit))),
        ("Findings", [*words.findings(audit), words.BRACKETS]),
    ):
        if lines:
            show_list(title, lines)
    for table in tables.details(audit):
        show_table(table, _cell)
    screen.print(f"\n{words.CAUTION}")


def _cell(figure: Figure) -> str:
    """Intervals would not fit a terminal beside every share, but a difference means little without."""
    if figure.kind == "gain" and figure.interval:
        return f"{figure.text}\n{figure.interval_text}"
    return figure.text
