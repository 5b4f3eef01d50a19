"""Prints the titled lists and tables of an audit or a protection."""

from collections.abc import Callable, Sequence

from das.report.cells import Figure, Table
from das_cli.terminal import console, print_table, printable


def show_list(title: str, lines: Sequence[str]) -> None:
    screen = console()
    screen.print(f"\n{title}", style="bold")
    for line in lines:
        screen.print(f"- {printable(line)}")


def show_table(table: Table, cell: Callable[[Figure], str]) -> None:
    """`cell` words a figure, in one line or several."""
    screen = console()
    screen.print(f"\n{table.title}", style="bold")
    screen.print(table.note, style="dim")
    rows = [
        [name, *(cell(figure) if figure else "" for figure in figures)]
        for name, figures in table.rows
    ]
    print_table(table.columns, rows, lines=True)
