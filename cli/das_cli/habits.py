"""Puts habits into words that a writer can follow, and marks where they stand in a text."""

from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

from das import Habit, Span
from das_cli.terminal import printable

if TYPE_CHECKING:
    from rich.text import Text

_LEADS = {
    "word": "the word",
    "phrase": "the phrase",
    "punctuation": "the punctuation",
    "opening": "opening with",
    "ending": "ending with",
}
_CONTEXT_WORDS = 3
_CONTEXT_CHARACTERS = 60


def describe_habit(habit: Habit) -> str:
    """What it is, with an example. Where the target's is a lone mark, the candidate's has words."""
    if not habit.description:
        return name_habit(habit)
    example = habit.in_target if len(habit.in_target.strip()) > 1 else habit.in_candidate
    return f"{name_habit(habit)}, as in {quoted(example)}"


def name_habit(habit: Habit) -> str:
    if habit.description:
        return printable(habit.description)
    if habit.kind == "spacing":
        return _name_spacing(habit.in_target)
    return f"{_LEADS.get(habit.kind, '')} {quoted(habit.in_target)}".lstrip()


def in_context(text: str, span: Span) -> str:
    """The span with a few whole words on each side."""
    before = text[max(span.start - _CONTEXT_CHARACTERS, 0) : span.start].split(" ")
    after = text[span.end : span.end + _CONTEXT_CHARACTERS].split(" ")
    opening = " ".join(before[-_CONTEXT_WORDS - 1 :])
    closing = " ".join(after[: _CONTEXT_WORDS + 1])
    return quoted(f"{opening}{text[span.start : span.end]}{closing}".strip())


def quoted(text: str) -> str:
    shown = printable(text.replace("\n", "\u21b5"))
    return f"\u201c{shown}\u201d"


def marked(text: str, spans: Iterable[Span]) -> "Text":
    """With brackets as well as colour, so that it reads in a file or a screen reader too."""
    from rich.text import Text

    places = {place for span in spans for place in range(span.start, span.end)}
    shown = Text()
    for inside, run in groupby(enumerate(text), key=lambda pair: pair[0] in places):
        lines = "".join(character for _, character in run).split("\n")
        piece = "\n".join(map(printable, lines))
        shown.append(f"[{piece}]" if inside else piece, "bold yellow" if inside else "")
    return shown


def _name_spacing(spacing: str) -> str:
    if "\n" in spacing:
        breaks = spacing.count("\n")
        return {1: "line breaks", 2: "blank lines"}.get(breaks, "several blank lines in a row")
    if set(spacing) == {" "}:
        return f"{len(spacing)} spaces in a row"
    return "tabs" if "\t" in spacing else "special space characters"
