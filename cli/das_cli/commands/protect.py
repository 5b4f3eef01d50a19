"""`das protect` writes a copy of a corpus that is safer to release.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import das
from das.errors import SetupError
from das.wording import count
from das_cli import flags
from das_cli.flags import option
from das_cli.loading import allow_modules_from_working_folder, load_encoder
from das_cli.outputs import check_apart, check_folder, check_page, write_page
from das_cli.terminal import note, note_reading, print_json, progress_display

if TYPE_CHECKING:
    from das_embedder.encoder import Encoder

_MEANING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Limits:
    """The options that say when a protection stops, and what it may do."""

    max_linked: Annotated[
        float, option("Protection", "The share of texts that may stay linked (0.15).", "SHARE")
    ] = 0.15
    max_change: Annotated[
        float, option("Protection", "The share of its words that a text may lose (0.15).", "SHARE")
    ] = 0.15
    max_withheld: Annotated[
        float, option("Protection", "The share of rows that may be withheld (0.5).", "SHARE")
    ] = 0.5
    rewriter: Annotated[
        str | None,
        option("Protection", "Paraphrase sentences with this, and mask none.", "MODULE:FUNCTION"),
    ] = None
    seed: Annotated[
        int, option("Protection", "Fixes what is measured, but never the new ids (0).", "S")
    ] = 0


def protect(
    paths: flags.Paths,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The release: .jsonl or .csv.")],
    limits: Limits,
    reading: flags.Reading,
    examiners: flags.Embedding,
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write each new id's original. Keep it private."),
    ] = None,
    outside: Annotated[
        list[Path] | None,
        option("Protection", "Labelled texts that are public already. It may repeat.", "PATH"),
    ] = None,
    keep_field: Annotated[
        list[str] | None, option("Input", "Release this column too. It may repeat.", "NAME")
    ] = None,
    meaning_model: Annotated[
        str,
        option(
            "Models", "The encoder that measures how near the meaning stayed, or none.", "MODEL"
        ),
    ] = "",
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with aggregates only.")
    ] = None,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Write a copy of a labelled corpus that is harder to link, and measure what remains."""
    from das.releases import check_release_paths

    options = das.ProtectOptions(**asdict(limits))
    check_release_paths(out, key)
    for path in filter(None, (out, key, report)):
        check_apart(path, [*paths, *(outside or ())])
        check_folder(path.parent)
    check_page(report)

    dataset = das.read_corpus(*paths, options=reading.options(keep_field))
    note_reading(dataset)
    public = None
    if outside:
        public = das.read_corpus(*outside, options=reading.options())
        note_reading(public, "public text")
    if options.rewriter:
        allow_modules_from_working_folder()
    with progress_display() as show:
        protected = das.protect(
            dataset,
            options,
            outside=public,
            examiners=examiners.in_process(),
            meaning=_load_meaning_model(meaning_model),
            on_progress=show,
        )

    earlier_key = das.write_release(protected, out, key, replace=True)
    note(f"Wrote {count(len(protected.documents), 'text')} to {out}.")
    if key:
        note(f"Wrote {key}. It undoes the protection, so keep it private.")
    if earlier_key:
        note(f"The key that stood there is now {earlier_key}.")
    if report:
        write_page(report, das.render_protection(protected.summary))
    for warning in protected.summary.warnings:
        note(f"Warning: {warning}")
    if output == flags.Format.JSON:
        print_json(asdict(protected.summary))
    else:
        from das_cli.protections import show_protection

        show_protection(protected, dataset)


def _load_meaning_model(name: str) -> "Encoder | None":
    """A model that was named must load. The default one is a nicety, and a release does without."""
    from das_serving.extras import has_extra

    if name == "none":
        return None
    if not name and not has_extra("models"):
        note("Meaning is not measured: that needs the `models` extra.")
        return None
    try:
        return load_encoder(name or _MEANING_MODEL, "--meaning-model")
    except SetupError as error:
        if name:
            raise
        note(f"Meaning is not measured. {error}")
        return None
