"""`das check` says whether a draft points to its writer's earlier texts.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

import das
from das.wording import count
from das_cli import flags, results
from das_cli.terminal import (
    console,
    note,
    note_reading,
    print_json,
    print_table,
    printable,
    progress_display,
)

CAUTION = (
    "Passing is no guarantee: a stronger method, a smaller crowd, or what the draft says can still "
    "give you away. The background must be the same kind of text as yours: "
    "among another kind, anyone stands out."
)
_TEXTS_SHOWN = 10


def check(
    draft: Annotated[Path, typer.Argument(metavar="DRAFT", help="A text file.")],
    mine: Annotated[
        list[Path], typer.Option(metavar="PATH...", help="Your earlier texts: files and folders.")
    ],
    corpus: flags.CorpusName,
    reading: flags.Reading,
    ranking: flags.Ranking,
    judge: flags.Judge,
    services: flags.Services,
    # An option takes one value, so the rest of `--mine a b c` arrives here.
    more: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="More of your texts, as in --mine a b c."),
    ] = None,
    dry_run: flags.DryRun = False,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """See whether a draft points to your earlier texts. Neither is stored."""
    text = das.read_text(draft, reading.encoding).rstrip()
    options = ranking.options(judge)
    own = das.read_corpus(*mine, *more or (), options=reading.options(), labelled=False)
    note_reading(own, "text")
    with services.connect(None, judge, ranking.preset) as client, progress_display() as show:
        if dry_run:
            results.show_estimate(
                das.estimate_check(client, corpus, text, own, options),
                as_json=output == flags.Format.JSON,
            )
            return
        outcome = das.check(client, corpus, text, own, options, on_progress=show)
    for warning in outcome.warnings:
        note(f"Warning: {warning}")
    if output == flags.Format.JSON:
        print_json(asdict(outcome))
        note(CAUTION)
    else:
        _show(outcome, text)


def _show(outcome: "das.Check", draft: str) -> None:
    screen = console()
    best = outcome.mine[0].rank
    verdict = (
        "This draft points to you"
        if outcome.linked
        else f"None of your texts is in this draft's top {outcome.within}"
    )
    place = f"ranks {best:,}" if best else "is not in the first 1,000"
    screen.print(f"{verdict}: your nearest text {place} of {outcome.candidates:,}.", style="bold")
    screen.print(
        f"By chance it would rank about {outcome.chance_rank:,.0f}, and be in the top "
        f"{outcome.within} for {outcome.chance:.1%} of drafts.\n"
    )
    print_table(
        ("Rank", "Your text"),
        [[f"{p.rank:,}" if p.rank else "over 1,000", p.id] for p in outcome.mine[:_TEXTS_SHOWN]],
    )
    if len(outcome.mine) > _TEXTS_SHOWN:
        screen.print(f"and {len(outcome.mine) - _TEXTS_SHOWN:,} more, lower down.")
    if outcome.habits:
        screen.print(
            "\nWhat the draft shares with your nearest texts, strongest first", style="bold"
        )
        for number, habit in enumerate(outcome.habits, start=1):
            screen.print(
                f"{number:3}. {results.explain_habit(habit)}, {count(len(habit.spans), 'time')}"
            )
        screen.print("\nWhere they stand. Change them, and check again.", style="bold")
        screen.print(_highlighted(draft, outcome.habits))
    judged = f"Judged by {printable(outcome.judge_model)}. " if outcome.judge_model else ""
    screen.print(f"\n{judged}{CAUTION}")


def _highlighted(draft: str, habits: Sequence[das.Habit]) -> object:
    from rich.text import Text

    places = {
        place for habit in habits for span in habit.spans for place in range(span.start, span.end)
    }
    highlighted = Text()
    for inside, run in groupby(enumerate(draft), key=lambda pair: pair[0] in places):
        piece = "\n".join(map(printable, "".join(character for _, character in run).split("\n")))
        # Brackets as well as colour, so that it reads in a file or a screen reader too.
        highlighted.append(f"[{piece}]" if inside else piece, "bold yellow" if inside else "")
    return highlighted
