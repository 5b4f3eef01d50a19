"""Prints a check: the verdict, then the worst leak, then what to change."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from das.notices import BACKGROUND_KIND, CHECK_CAUTION, CHECK_HEADLINES
from das.wording import count, percent
from das_cli.habits import in_context, marked, name_habit, quoted
from das_cli.terminal import console, print_table, printable, shortened

if TYPE_CHECKING:
    from das import Check, Passage, Suggestion

_SUGGESTION_HEADLINES = {
    "linked": "The suggestion failed: it still points to you",
    "not linked": "No link was found from the suggestion",
    "cannot tell": "Cannot tell whether the suggestion is safer",
}
_SHOWN = 10
_PASSAGE_CHARACTERS = 300


def show_check(outcome: "Check", draft: str, before: "Check | None") -> None:
    screen = console()
    headline = CHECK_HEADLINES[outcome.verdict]
    rank = outcome.mine[0].rank or 1001
    is_by_rank = outcome.verdict == "not linked" or rank <= (outcome.within or 0)
    if outcome.passages or outcome.verdict == "cannot tell" or not is_by_rank:
        screen.print(f"{headline}. {outcome.reason}", style="bold")
    else:
        screen.print(f"{headline}: your nearest text {_place(outcome)}.", style="bold")
        screen.print(
            f"By chance it would rank about {outcome.chance_rank:,.0f}, and be in the top "
            f"{outcome.within} for {percent(outcome.chance or 0)} of drafts."
        )
    if outcome.points is not None:
        screen.print(
            f"Shared rare words and habits give it {_points(outcome)}. From "
            f"{outcome.linking_points:.0f} on it counts as linked, which about 1 stranger's draft in "
            "100 reaches, and more on your own subject."
        )
    if outcome.identifiers:
        screen.print("\nDetails that name someone. Remove those that lead to you.", style="bold")
        for (kind, text), uses in Counter((i.kind, i.text) for i in outcome.identifiers).items():
            times = f", {uses} times" if uses > 1 else ""
            screen.print(f"- {kind}: {quoted(shortened(text, _PASSAGE_CHARACTERS))}{times}")
    if outcome.passages:
        screen.print("\nPassages to remove or rewrite first", style="bold")
        _show_passages(outcome.passages)
        screen.print(
            "If that text is only an unpublished version of the draft, add --ignore-versions."
        )
    if before:
        _show_change(before, outcome)
    if outcome.candidates is not None:
        _show_ranks(outcome)
    _show_habits(outcome, draft)


def _show_ranks(outcome: "Check") -> None:
    screen = console()
    screen.print()
    ranks = [[f"{p.rank:,}" if p.rank else "over 1,000", p.id] for p in outcome.mine[:_SHOWN]]
    print_table((f"Rank of {outcome.candidates:,}", "Your text"), ranks)
    if len(outcome.mine) > _SHOWN:
        screen.print(f"and {len(outcome.mine) - _SHOWN:,} more, lower down.")


def show_suggestion(suggestion: "Suggestion", original: "Check") -> None:
    screen = console()
    screen.print(
        f"\n{_SUGGESTION_HEADLINES[suggestion.verdict]}. {suggestion.reason}", style="bold"
    )
    if original.verdict == "not linked" != suggestion.verdict:
        screen.print("No link was found from your own draft, so keep that one.")
    screen.print(
        f"It is evened out, and {percent(suggestion.changed)} of its words changed. For someone who "
        "makes the same changes in all texts, your nearest text "
        f"{_ranking(suggestion.rank)} of {suggestion.candidates:,}."
    )
    if suggestion.unseen:
        screen.print(
            f"Of the {count(suggestion.unseen, 'text')} of yours that guided no change, the nearest "
            f"{_ranking(suggestion.unseen_rank)}."
        )
    else:
        screen.print(
            "The changes were chosen against these very texts, so others of yours may be nearer. "
            "Give three or more to have that measured."
        )
    if suggestion.rewriting:
        screen.print(suggestion.rewriting.in_words())
    if suggestion.changes:
        screen.print("\nWhat changed. Read it before you use it.", style="bold")
    for change in suggestion.changes:
        new = f"became {quoted(change.new)}" if change.new else "was dropped"
        times = f", {change.times:,} times" if change.times > 1 else ""
        screen.print(f"- {quoted(change.old)} {new}{times}")
    if suggestion.to_reword or suggestion.passages:
        screen.print("\nWhat you must still reword, worst first", style="bold")
    _show_passages(suggestion.passages)
    for giveaway in suggestion.to_reword:
        words = f" Above all: {', '.join(map(quoted, giveaway.words))}." if giveaway.words else ""
        screen.print(f"- {quoted(shortened(giveaway.sentence, _PASSAGE_CHARACTERS))}{words}")


def show_caution(outcome: "Check") -> None:
    judged = f"Judged by {printable(outcome.judge_model)}. " if outcome.judge_model else ""
    console().print(f"\n{judged}{caution(outcome)}")


def caution(outcome: "Check") -> str:
    if outcome.candidates is not None:
        return CHECK_CAUTION
    return f"To learn whether your style gives you away, add --background PATH. {BACKGROUND_KIND}"


def _points(outcome: "Check") -> str:
    return count(max(int(outcome.points or 0), 0), "point")


def _place(outcome: "Check") -> str:
    return f"{_ranking(outcome.mine[0].rank)} of {outcome.candidates:,}"


def _ranking(rank: int | None) -> str:
    return f"ranks {rank:,}" if rank else "is not in the first 1,000"


def _show_passages(passages: Sequence["Passage"]) -> None:
    for passage in passages[:_SHOWN]:
        text = shortened(passage.text, _PASSAGE_CHARACTERS)
        console().print(f"- Also in {printable(passage.id)}: {quoted(text)}")
    if len(passages) > _SHOWN:
        console().print(f"and {len(passages) - _SHOWN:,} more.")


def _show_change(before: "Check", after: "Check") -> None:
    screen = console()
    screen.print("\nWhat your edit changed", style="bold")
    for title, one in (("Before", before), ("Now", after)):
        figure = f"Your nearest text {_place(one)}" if one.candidates else f"It has {_points(one)}"
        screen.print(
            f"- {title}: {one.verdict}. {figure}, with {count(len(one.passages), 'shared passage')}."
        )
    old = list(map(name_habit, before.habits))
    new = list(map(name_habit, after.habits))
    for title, names in (
        ("No longer among the strongest habits", [name for name in old if name not in new]),
        ("New among them", [name for name in new if name not in old]),
    ):
        if names:
            screen.print(f"- {title}: {'; '.join(names)}.")


def _show_habits(outcome: "Check", draft: str) -> None:
    screen = console()
    if outcome.habits:
        which = "nearest" if outcome.candidates else "earlier"
        screen.print(
            f"\nWhat the draft shares with your {which} texts, strongest first", style="bold"
        )
    for number, habit in enumerate(outcome.habits, start=1):
        times = count(len(habit.spans), "time")
        screen.print(
            f"{number:3}. {name_habit(habit)}, {times}: {in_context(draft, habit.spans[0])}"
        )
    spans = [passage.span for passage in outcome.passages]
    spans += [span for habit in outcome.habits for span in habit.spans]
    if spans:
        screen.print("\nWhere they stand. Change them, and check again.", style="bold")
        screen.print(marked(draft, spans))
