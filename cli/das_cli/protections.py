"""Prints a protection. It loads the protector's classes, so the command imports it late."""

from das import Dataset, Protected
from das.report import protection
from das.report.cells import Figure
from das_cli.terminal import console, print_table, printable

_EXAMPLE_CHARACTERS = 260
# From the least changed text to the most: a usual one, a heavy one, and the worst.
_EXAMPLE_PLACES = (0.5, 0.9, 1.0)


def show_protection(protected: Protected, originals: Dataset) -> None:
    found = protected.summary
    screen = console()
    screen.print(printable(found.verdict.sentence), style="bold")
    for title, lines in (
        ("What it cost", protection.costs(found)),
        ("What to do", found.verdict.advice),
    ):
        screen.print(f"\n{title}", style="bold")
        for line in lines:
            screen.print(f"- {printable(line)}")
    for table in protection.tables(found):
        screen.print(f"\n{table.title}", style="bold")
        screen.print(table.note, style="dim")
        print_table(table.columns, [[name, *map(_cell, figures)] for name, figures in table.rows])
    _show_examples(protected, originals)
    screen.print(f"\n{protection.CAUTION}")


def _cell(figure: Figure | None) -> str:
    return figure.in_words if figure else ""


def _show_examples(protected: Protected, originals: Dataset) -> None:
    changed = protected.changed
    edited = [one for one in protected.documents if changed[one.id]] or list(protected.documents)
    edited.sort(key=lambda one: (changed[one.id], one.text))
    texts = {document.id: document.text for document in originals}
    screen = console()
    screen.print("\nHow texts open, before and after", style="bold")
    for place in sorted({round(share * (len(edited) - 1)) for share in _EXAMPLE_PLACES}):
        after = edited[place]
        screen.print(f"{changed[after.id]:.0%} of this one's words changed:", style="dim")
        for title, text in (("Before", texts[protected.key[after.id]]), ("After", after.text)):
            opening = " ".join(text[: 4 * _EXAMPLE_CHARACTERS].split())
            cut = "\u2026" if len(opening) > _EXAMPLE_CHARACTERS else ""
            screen.print(f"  {title:6}  {printable(opening[:_EXAMPLE_CHARACTERS])}{cut}")
