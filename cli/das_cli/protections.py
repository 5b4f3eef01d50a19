"""Prints a protection. It loads the protector's classes, so the command imports it late."""

from das import Dataset, Protected
from das.report import protection
from das_cli.sections import show_list, show_table
from das_cli.terminal import console, printable, shortened

_EXAMPLE_CHARACTERS = 260
# From the least changed text to the most: a usual one, a heavy one, and the worst.
_EXAMPLE_PLACES = (0.5, 0.9, 1.0)


def show_protection(protected: Protected, originals: Dataset) -> None:
    found = protected.summary
    screen = console()
    screen.print(printable(found.verdict.sentence), style="bold")
    show_list("What it cost", protection.costs(found))
    show_list("What to do", found.verdict.advice)
    for table in protection.tables(found):
        show_table(table, lambda figure: figure.in_words)
    _show_examples(protected, originals)
    screen.print(f"\n{protection.CAUTION}")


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
            opening = shortened(text[: 4 * _EXAMPLE_CHARACTERS], _EXAMPLE_CHARACTERS)
            screen.print(f"  {title:6}  {printable(opening)}")
