"""Prints an audit or a protection: in brief, or with every finding and table.

It loads their classes, so the commands import it late.
"""

from collections.abc import Callable, Iterable

from das import Audit, Protection
from das.report import protection_figures, summaries, tables, words
from das.report.cells import Figure, Summary, Table
from das_cli.terminal import console, note, print_table, printable, say

_WARNINGS_IN_BRIEF = 2
_COLOURS = {"alarm": "red", "caution": "yellow", "unknown": "", "calm": ""}


def show_audit(audit: Audit, *, verbose: bool) -> None:
    summary = summaries.audit_summary(audit)
    headline = "" if summary.headline.lower() in summary.opening else f"{summary.headline}. "
    _show_summary(summary, headline + summary.opening, verbose=verbose)
    if not verbose:
        return
    _show_list("What to do", audit.verdict.advice)
    if summaries.has_figures(audit):
        _show_list("What the defence achieved", words.defence_result(audit))
        _show_list("Findings", [*words.findings(audit), words.BRACKETS])
        for table in tables.details(audit):
            _show_table(table, _with_interval_if_gain)
    say("")


def show_protection(found: Protection, *, verbose: bool) -> None:
    summary = summaries.protection_summary(found, every_risk=verbose)
    _show_summary(summary, summary.opening, verbose=verbose)
    if not verbose:
        if summary.table and found.alternatives and found.alternatives[0].options is None:
            # Only --compare has a baseline, and this table is what it asks for.
            _show_table(protection_figures.alternatives(found), _with_interval_if_gain)
        return
    for table in (protection_figures.alternatives(found), *protection_figures.details(found)):
        if table.rows:
            _show_table(table, lambda figure: figure.in_words)
    _show_list("What it cost", protection_figures.costs(found))
    _show_list("What to do", found.verdict.advice)
    _show_list("Not looked for", found.not_found)
    say("")


def _show_summary(summary: Summary, opening: str, *, verbose: bool) -> None:
    screen = console()
    # In a log, the verdict stays on one line.
    style = f"bold {_COLOURS[summary.tone]}"
    screen.print(printable(opening), style=style, soft_wrap=not screen.is_terminal)
    for line in filter(None, [*(summary.more if verbose else ()), summary.sample]):
        screen.print(printable(line))
    if verbose:
        if summary.table:
            _show_table(summary.table, lambda figure: figure.in_words)
        screen.print(f"\n{summary.caution}")
        for warning in summary.warnings:
            note(f"Warning: {warning}")
        return
    if summary.table:
        say("")
        _print_rows(summary.table, lambda figure: figure.text)
        say("")
    for warning in summary.warnings[:_WARNINGS_IN_BRIEF]:
        first, stop, _ = warning.partition(". ")
        note(f"Warning: {first}{stop.rstrip()}")
    rest = len(summary.warnings) - _WARNINGS_IN_BRIEF
    more = f"{rest} more warning{'s' * (rest > 1)}, and the details" if rest > 0 else "more"
    screen.print(f"{'These are lower bounds. ' if summary.table else ''}--verbose shows {more}.")


def _show_list(title: str, lines: Iterable[str]) -> None:
    screen = console()
    for number, line in enumerate(lines):
        if not number:
            screen.print(f"\n{title}", style="bold")
        screen.print(f"- {printable(line)}")


def _show_table(table: Table, cell: Callable[[Figure], str]) -> None:
    """`cell` words a figure, in one line or several."""
    screen = console()
    when = f" ({table.when.lower()})" if table.when else ""
    screen.print(f"\n{table.title}{when}", style="bold")
    screen.print(table.note, style="dim")
    _print_rows(table, cell)


def _print_rows(table: Table, cell: Callable[[Figure], str]) -> None:
    rows = [
        [name, *(cell(figure) if figure else "" for figure in figures)]
        for name, figures in table.rows
    ]
    print_table(table.columns, rows, lines=True)


def _with_interval_if_gain(figure: Figure) -> str:
    """Intervals would not fit a terminal beside every share, but a difference means little without."""
    if figure.kind == "gain" and figure.interval:
        return f"{figure.text}\n{figure.interval_text}"
    return figure.text
