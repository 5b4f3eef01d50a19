"""`das protect` writes a release of a corpus where that is safe, and refuses where it is not.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Annotated

import typer

import das
from das.errors import InvalidInput, Refused
from das.files import writing
from das.judges import pick_rewriting_judge
from das.wording import count
from das_cli import command_lines, flags, results
from das_cli.flags import option
from das_cli.loading import allow_modules_from_working_folder
from das_cli.optional_models import load_meaning_model, load_name_model
from das_cli.outputs import check_apart, check_folder, check_page, note_written, write_page
from das_cli.terminal import note, note_reading, print_json, progress_display, say


@dataclass(frozen=True)
class Gate:
    """The options that say what a release must pass."""

    max_named: Annotated[
        float, option("Gate", "How far above chance an outsider may name rows (0.1).", "SHARE")
    ] = 0.1
    max_linked: Annotated[
        float, option("Gate", "The share of rows that may stay linked (0.15).", "SHARE")
    ] = 0.15
    accept: Annotated[
        list[str] | None,
        option(
            "Gate",
            "Write in spite of: within, outside, unmeasured or columns. It may repeat.",
            "FINDING",
        ),
    ] = None
    allow: Annotated[
        list[str] | None,
        option("Gate", "Keep this kind of identifier, such as url. It may repeat.", "KIND"),
    ] = None
    sample: Annotated[
        int, option("Gate", "Measure the risk on authors with about so many texts (8000).", "N")
    ] = 8000
    seed: Annotated[
        int, option("Gate", "Fixes what is measured, but never the new ids (0).", "S")
    ] = 0


@dataclass(frozen=True)
class Cure:
    """The options that say what may be done to the texts, and what they should stay good for."""

    passages: Annotated[
        bool, option("Cure", "Release shuffled runs of whole sentences.", None, "--passages")
    ] = False
    passage_words: Annotated[
        int, option("Cure", "The most words in one, but for a long sentence (25).", "N")
    ] = 25
    max_change: Annotated[
        float | None,
        option(
            "Cure",
            "The share of its words that a text may lose (0.15, or 0 with --passages).",
            "SHARE",
        ),
    ] = None
    max_withheld: Annotated[
        float, option("Cure", "The share of rows that may be withheld (0.5).", "SHARE")
    ] = 0.5
    rewriter: Annotated[
        str | None,
        option("Cure", "Paraphrase sentences with this, and mask none.", "MODULE:FUNCTION"),
    ] = None
    compare: Annotated[
        bool, option("Cure", "Also measure every cure on a sample.", None, "--compare")
    ] = False
    task: Annotated[
        str, option("Cure", "Measure how well a classifier still learns this column.", "FIELD")
    ] = ""


@dataclass(frozen=True)
class Rewriting:
    """The options that have a judge rewrite passages, and limit what that costs."""

    judge: flags.Judge
    services: flags.Services
    rewrite: Annotated[
        bool,
        option("Cure", "Have a judge rewrite the most revealing passages.", None, "--rewrite"),
    ] = False
    max_calls: Annotated[
        int | None, option("Judge", "Stop after this many judge calls. Run again to go on.", "N")
    ] = None
    no_cache: Annotated[
        bool, option("Judge", "Neither use nor keep cached rewrites.", None, "--no-cache")
    ] = False

    def options(self, options: "das.ProtectOptions") -> "das.ProtectOptions":
        return replace(
            options,
            rewrite=self.rewrite,
            judge=self.judge.judge,
            max_calls=self.max_calls,
            no_cache=self.no_cache,
        )

    @contextmanager
    def connect(self) -> "Iterator[das.Client | None]":
        """Reach a judge that can rewrite, where one is needed, or fail before any work."""
        if not self.rewrite:
            self._refuse_unused_options()
            yield None
            return
        with self.services.connect(None, self.judge) as client:
            pick_rewriting_judge(self.judge.judge, client.info().judges)
            yield client

    def _refuse_unused_options(self) -> None:
        for name in ("max_calls", "no_cache", *(field.name for field in fields(flags.Judge))):
            source = self.services.context.get_parameter_source(name)
            if source and source.name == "COMMANDLINE":
                raise InvalidInput(f"--{name.replace('_', '-')} has no use without --rewrite.")


@dataclass(frozen=True)
class Known:
    """The options that name texts which anyone can read already."""

    outside: Annotated[
        list[Path] | None,
        option("Gate", "Labelled texts that are public already. It may repeat.", "PATH"),
    ] = None
    previous: Annotated[
        list[Path] | None, option("Gate", "An earlier release. It may repeat.", "FILE")
    ] = None
    previous_key: Annotated[
        list[Path] | None, option("Gate", "The key of each --previous, in turn.", "FILE.csv")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [*(self.outside or ()), *(self.previous or ()), *(self.previous_key or ())]

    def read_outside(self, reading: flags.Reading) -> "das.Dataset | None":
        if not self.outside:
            return None
        public = das.read_corpus(*self.outside, options=reading.options())
        note_reading(public, "public text")
        return public

    def read_previous(self, dataset: "das.Dataset") -> "list[das.Dataset]":
        releases = self.previous or []
        keys = self.previous_key or []
        if len(releases) != len(keys):
            raise InvalidInput("Each --previous needs its --previous-key, in the same order.")
        return [das.read_previous(*pair, dataset) for pair in zip(releases, keys, strict=True)]


@dataclass(frozen=True)
class Files:
    """The options that name the files to write."""

    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The release: .jsonl, .csv, .xlsx or .parquet.")
    ]
    key: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Write each new id's original. Keep it private."),
    ] = None
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with aggregates only.")
    ] = None
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Write a record for the data protection officer."),
    ] = None

    def check(self, inputs: Sequence[Path]) -> None:
        from das.releases import check_release_paths

        check_release_paths(self.out, self.key)
        if self.record and (self.record.suffix.lower() != ".json" or self.record.is_dir()):
            raise InvalidInput(
                f"{self.record}: the record goes in a file whose name ends in .json."
            )
        for path in filter(None, (self.out, self.key, self.report, self.record)):
            check_apart(path, inputs)
            check_folder(path.parent)
        check_page(self.report)

    def write(self, protected: "das.Protected", inputs: Sequence[Path]) -> "das.Protection":
        """Write the release where the gate allows it, and the report and the record in any case."""
        found = replace(protected.summary, written=not protected.summary.refusal)
        written: list[object] = []
        if found.written:
            earlier_key = das.write_release(protected, self.out, self.key, replace=True)
            rows = count(len(protected.rows), "passage" if found.passage_words else "row")
            written += [f"{self.out} ({rows})", self.key and f"{self.key} (keep it private)"]
            if earlier_key:
                note(f"The key that stood there is now {earlier_key}.")
        elif self.out.exists():
            note(f"{self.out} is from an earlier run, and was left as it is.")
        if self.report or self.record:
            record = das.make_record(found, inputs, self.out if found.written else None)
        if self.report:
            write_page(self.report, das.render_protection(found, record))
        if self.record:
            with writing(self.record):
                self.record.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        note_written([*written, self.report, self.record])
        return found


def protect(
    paths: flags.Paths,
    files: Files,
    gate: Gate,
    cure: Cure,
    known: Known,
    rewriting: Rewriting,
    reading: flags.Reading,
    examiners: flags.Embedding,
    keep_field: Annotated[
        list[str] | None,
        option(
            "Input",
            "Release this column too, or a coarser form. It may repeat.",
            "NAME[:year|month|STEP]",
        ),
    ] = None,
    name_model: flags.NameModel = "",
    meaning_model: Annotated[
        str,
        option(
            "Models", "The encoder that measures how near the meaning stayed, or none.", "MODEL"
        ),
    ] = "",
    dry_run: flags.DryRun = False,
    output: flags.OutputFormat = flags.Format.TABLE,
    verbose: flags.Verbose = False,
) -> None:
    """Write a release of a corpus that names no one and holds against an outsider, or refuse."""
    from das.releases import check_release_fits

    chosen = {
        name: value for name, value in (asdict(gate) | asdict(cure)).items() if value is not None
    }
    options = rewriting.options(das.ProtectOptions(**chosen, keep_fields=keep_field or ()))
    files.check([*paths, *known.paths])
    with rewriting.connect() as client:
        dataset = das.read_corpus(*paths, options=reading.options(options.fields))
        note_reading(dataset)
        check_release_fits(files.out, dataset)
        outside = known.read_outside(reading)
        previous = known.read_previous(dataset)
        if options.rewriter:
            allow_modules_from_working_folder()
        names = load_name_model(name_model)
        if dry_run:
            estimate = das.estimate_protect(
                dataset,
                options,
                client=client,
                outside=outside,
                previous=previous,
                name_model=names,
            )
            results.show_estimate(estimate, as_json=output == flags.Format.JSON)
            return
        with progress_display() as show:
            protected = das.protect(
                dataset,
                options,
                outside=outside,
                previous=previous,
                examiners=examiners.in_process(),
                meaning=load_meaning_model(meaning_model),
                name_model=names,
                client=client,
                on_progress=show,
                on_forecast=show.expect,
            )

    found = files.write(protected, [*paths, *(known.outside or ()), *(known.previous or ())])
    context = rewriting.services.context
    if output == flags.Format.JSON:
        for warning in found.warnings:
            note(f"Warning: {warning}")
        print_json(asdict(found))
        if found.refusal:
            raise Refused(f"{found.refusal}{_next_command(found, context)}")
        return
    from das.report.summaries import brief_refusal
    from das_cli.verdicts import show_protection

    show_protection(found, verbose=verbose)
    if found.refusal:
        raise Refused(f"{brief_refusal(found)}{_next_command(found, context)}")
    columns = protected.text_columns if len(protected.text_columns) > 1 else ()
    reading_it = [word for name in columns for word in ("--text-field", name)]
    say("Read it first: facts can name people.")
    say(
        f"Next: {shlex.join(['das', 'inspect', command_lines.as_argument(files.out), *reading_it])}"
    )


def _next_command(found: "das.Protection", context: typer.Context) -> str:
    """Spell out this command again, with the options that the refusal proposes."""
    if found.next_options is None:
        return ""
    replaced = []
    if "columns" in found.unmet and "columns" not in found.accepted:
        replaced.append("keep_field")
    if "--passages" in found.next_options:
        replaced += ["passages", "max_change", "rewriter"]
    return f" Next: {command_lines.repeated(context, replaced, found.next_options)}"
