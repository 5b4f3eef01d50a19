"""Prints a protection. It loads the protector's classes, so the command imports it late."""

from das import Protection
from das.report import protection
from das_cli.sections import show_list, show_table
from das_cli.terminal import console, printable


def show_protection(found: Protection) -> None:
    """Print aggregates alone: a terminal's output ends up in logs."""
    screen = console()
    screen.print(printable(found.verdict.sentence), style="bold")
    for table in (protection.risks(found, every=False), protection.alternatives(found)):
        if table.rows:
            show_table(table, lambda figure: figure.in_words)
    if costs := list(protection.costs(found)):
        show_list("What it cost", costs)
    show_list("What to do", found.verdict.advice)
    screen.print(f"\nNot looked for: {'; '.join(found.not_found)}. {protection.CAUTION}")
