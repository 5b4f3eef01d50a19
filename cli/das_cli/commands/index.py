"""`das index` adds documents to a corpus."""

from dataclasses import asdict
from typing import Annotated

import typer

import das
from das.limits import check_corpus_name
from das.notices import UNLIKE_STYLE_MODEL
from das.wording import count
from das_cli import flags
from das_cli.terminal import note, note_reading, print_json, progress_display, say


def index(
    paths: flags.Paths,
    corpus: flags.CorpusName,
    reading: flags.Reading,
    embedding: flags.Embedding,
    services: flags.Services,
    keep_field: Annotated[
        list[str] | None,
        flags.option("Input", "Keep this column as metadata. It may repeat.", "NAME"),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Start from nothing, not from what is stored.")
    ] = False,
    preset: flags.PresetFlag = None,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Add documents to a corpus, or replace them by id. Author labels are never stored."""
    check_corpus_name(corpus)
    documents = das.stream_corpus(*paths, options=reading.options(keep_field))
    with services.connect(embedding, preset=preset) as client, progress_display() as show:
        summary = client.index(
            corpus, documents, replace=replace, keep_alive=True, on_progress=show
        )
    note_reading(documents)
    if summary.corpus.contents.unlike_style_model:
        note(f"Warning: {UNLIKE_STYLE_MODEL}")
    if output == flags.Format.JSON:
        skipped = summary.skipped + sum(documents.skipped.values())
        print_json(asdict(summary) | {"skipped": skipped, "read": asdict(documents.summary())})
    else:
        say_summary(summary)


def say_summary(summary: das.IndexSummary) -> None:
    contents = summary.corpus.contents
    changes = {"added": summary.added, "replaced": summary.replaced, "removed": summary.removed}
    changed = ", ".join(f"{number:,} {what}" for what, number in changes.items() if number)
    size = count(contents.documents, "document")
    say(f"The corpus {summary.corpus.name} has {size} ({changed or 'none changed'}).")
    if contents.duplicates:
        say(f"Kept and flagged, as copies of another text: {contents.duplicates:,}.")
    if contents.short:
        say(f"Kept and flagged, as too short to link with confidence: {contents.short:,}.")
