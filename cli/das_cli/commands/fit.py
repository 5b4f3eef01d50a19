"""`das fit` learns a style model from labelled authors.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import das
from das_cli import flags
from das_cli.terminal import note, note_reading, print_table, progress_display, say

if TYPE_CHECKING:
    from das_local import HeldBack


def fit(
    paths: flags.Paths,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the model.")],
    reading: flags.Reading,
) -> None:
    """Learn a style model from labelled authors, for --style-model."""
    import das_local

    dataset = das.read_corpus(*paths, options=reading.options())
    note_reading(dataset)
    with progress_display() as show:
        fitted = das_local.fit(dataset, out, on_progress=show)
    for warning in fitted.warnings:
        note(f"Warning: {warning}")
    say(
        f"Wrote {fitted.path}: {fitted.dimensions} dimensions, from {fitted.documents:,} texts by "
        f"{fitted.authors:,} authors."
    )
    if fitted.held_back:
        _show(fitted.held_back)
    say("Audit it on other authors: on these it would look better than it is.")


def _show(held: "HeldBack") -> None:
    low, high = held.interval
    say(
        f"On {held.documents:,} texts by {held.authors:,} authors who were held back, it changes "
        f"Rank@10 by {100 * held.gain:+.1f} points (95% interval {100 * low:+.1f} to "
        f"{100 * high:+.1f}). Chance is {held.chance:.1%}."
    )
    base = held.without_model
    rows = [[base.name, f"{base.first:.1%}", f"{base.linked:.1%}", ""]]
    for part in held.parts:
        fate = "kept" if part.kept else "dropped"
        rows.append([f"with the {part.name}", f"{part.first:.1%}", f"{part.linked:.1%}", fate])
    print_table(["", "Rank@1", "Rank@10", ""], rows)
