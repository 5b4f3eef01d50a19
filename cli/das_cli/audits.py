"""Prints an audit. It loads the audit's classes, so the command imports it late."""

from das import Audit
from das.report import tables, words
from das.report.cells import Figure, Table
from das_cli.terminal import console, print_table, printable


def show_audit(audit: Audit) -> None:
    screen = console()
    screen.print(f"{words.LEVELS[audit.verdict.level]}. {audit.verdict.sentence}", style="bold")
    for title, lines in (
        ("What to do", list(audit.verdict.advice)),
        ("What the defence achieved", list(words.defence_result(audit))),
        ("Findings", [*words.findings(audit), words.BRACKETS]),
    ):
        if lines:
            screen.print(f"\n{title}", style="bold")
        for line in lines:
            screen.print(f"- {printable(line)}")
    for table in tables.details(audit):
        screen.print(f"\n{table.title}", style="bold")
        screen.print(table.note, style="dim")
        _show_table(table)
    screen.print(f"\n{words.CAUTION}")


def _show_table(table: Table) -> None:
    rows = [[name, *map(_cell, figures)] for name, figures in table.rows]
    print_table(table.columns, rows, lines=True)


def _cell(figure: Figure | None) -> str:
    """Intervals would not fit a terminal beside every share, but a difference means little without."""
    if figure is None:
        return ""
    if figure.kind == "gain" and figure.interval:
        return f"{figure.text}\n{figure.interval_text}"
    return figure.text
