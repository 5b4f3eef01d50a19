"""`das fit` learns a style model from labelled authors.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from pathlib import Path
from typing import Annotated

import typer

import das
from das_cli import flags
from das_cli.terminal import note, note_reading, progress_display, say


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
    say("Measure it on other authors: on these it would look better than it is.")
