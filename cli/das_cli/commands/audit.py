"""`das audit` measures how linkable a labelled corpus is."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import das
from das.errors import InvalidInput, Refused
from das.wording import count
from das_cli import command_lines, flags, results
from das_cli.flags import option
from das_cli.loading import allow_modules_from_working_folder
from das_cli.outputs import (
    check_apart,
    check_folder,
    check_page,
    check_rows,
    note_written,
    write_page,
)
from das_cli.terminal import note, note_reading, print_json, progress_display, say


class Level(StrEnum):
    """The verdict's level at which an audit fails."""

    WEAK = "weak"
    STRONG = "strong"


_PASSING = {Level.WEAK: ("chance",), Level.STRONG: ("chance", "weak")}


@dataclass(frozen=True)
class Experiment:
    """The options that say what an audit samples, compares and defends."""

    adversary: Annotated[
        list[str] | None,
        option(
            "Experiment",
            "text, profile, trained or account. It may repeat (all but account).",
            "NAME",
        ),
    ] = None
    known: Annotated[
        list[str] | None,
        option(
            "Experiment",
            "The adversary holds these rows, and the others are the targets. It may repeat.",
            "FIELD=VALUE",
        ),
    ] = None
    queries: Annotated[
        str, option("Experiment", "How many targets to retrieve for (2000).", "N|all")
    ] = "2000"
    judged: Annotated[int, option("Experiment", "How many of them the judge sees (25).", "N")] = 25
    authors: Annotated[
        int | None, option("Experiment", "Audit a sample of this many authors.", "N")
    ] = None
    per_author: Annotated[
        int | None, option("Experiment", "Sample this many texts of each.", "M")
    ] = None
    one_to_many: Annotated[
        list[int] | None,
        option("Experiment", "Search among the texts of N authors only. It may repeat.", "N"),
    ] = None
    compare: Annotated[
        list[str] | None,
        option(
            "Experiment", "Also run a retrieval or a tournament, by name. It may repeat.", "NAME"
        ),
    ] = None
    exclude_same: Annotated[
        list[str] | None,
        option(
            "Experiment", "Leave out candidates with the target's value. It may repeat.", "FIELD"
        ),
    ] = None
    defence: Annotated[
        str,
        option("Experiment", "Measure a defence: normalise, or your own MODULE:FUNCTION.", "NAME"),
    ] = ""
    rewritten: Annotated[
        Path | None,
        option(
            "Experiment", "Measure these rewritten texts, by id. A blank one is withheld.", "FILE"
        ),
    ] = None

    rewritten_field: Annotated[str, option("Experiment", "Their column in that file.", "NAME")] = ""
    rewritten_id_field: Annotated[str, option("Experiment", "Their ids' column.", "NAME")] = ""
    key: Annotated[
        Path | None, option("Experiment", "Their key, if `das protect` wrote them.", "FILE.csv")
    ] = None

    def options(self, search: das.SearchOptions, reading: flags.Reading) -> "das.AuditOptions":
        if self.queries != "all" and not self.queries.isdecimal():
            raise InvalidInput("--queries takes a number, or all.")
        rewritten = None
        if self.key and not self.rewritten:
            raise InvalidInput(
                "--key goes with --rewritten, which names the release that it opens."
            )
        if self.rewritten and self.key:
            rewritten = das.read_release(self.rewritten, self.key)
        elif self.rewritten:
            rewritten = _read_rewritten(
                self.rewritten, reading.options(), self.rewritten_field, self.rewritten_id_field
            )
        return das.AuditOptions(
            queries=None if self.queries == "all" else int(self.queries),
            judged=self.judged,
            seed=search.seed,
            search=search,
            authors=self.authors,
            per_author=self.per_author,
            one_to_many=self.one_to_many or (),
            compare=self.compare or (),
            exclude_same=self.exclude_same or (),
            defence=self.defence,
            rewritten=rewritten,
            adversaries=list(dict.fromkeys(self.adversary or das.AuditOptions().adversaries)),
            known=self.known or (),
        )


def audit(
    paths: flags.Paths,
    experiment: Experiment,
    reading: flags.Reading,
    ranking: flags.Ranking,
    embedding: flags.Embedding,
    judge: flags.Judge,
    services: flags.Services,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with aggregates only.")
    ] = None,
    trec: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write TREC run and qrels files, under random ids."),
    ] = None,
    rows: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write each row's own risk.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write each table as CSV, and each chart as SVG."),
    ] = None,
    run: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score this TREC run on the same targets.")
    ] = None,
    fail_on: Annotated[
        Level | None,
        typer.Option(help="Exit with 8 at this level or a worse one, or where DAS cannot tell."),
    ] = None,
    dry_run: flags.DryRun = False,
    output: flags.OutputFormat = flags.Format.TABLE,
    verbose: flags.Verbose = False,
) -> None:
    """Measure how linkable a corpus is, from its author labels."""
    check_page(report)
    check_folder(trec)
    check_rows(rows, [*paths, *filter(None, [experiment.rewritten, experiment.key, run])])
    check_apart(export, paths)
    check_folder(export)
    options = experiment.options(ranking.options(judge), reading)
    fields = [*options.exclude_same, *(field for field, _ in options.known_values)]
    dataset = das.read_corpus(*paths, options=reading.options(list(dict.fromkeys(fields))))
    note_reading(dataset)
    if ":" in options.defence:
        allow_modules_from_working_folder()
    ranker = services.for_audit(embedding, judge, ranking.preset, needs_judge=options.needs_judge)
    with ranker as client, progress_display() as show:
        if dry_run:
            estimate = das.estimate_audit(client, dataset, options, on_progress=show)
            results.show_estimate(estimate, as_json=output == flags.Format.JSON)
            return
        embedded = not (services.server or isinstance(client, das.InProcess))
        outcome = das.audit(
            client,
            dataset,
            options,
            trec=trec,
            rows=rows,
            run=run,
            models=embedding.with_preset(ranking.preset).in_process() if embedded else None,
            on_progress=show,
            on_forecast=show.expect,
            on_estimate=lambda cost: note(results.describe_estimate(cost)),
        )
    if report:
        write_page(report, das.render_report(outcome, command_lines.for_report(services.context)))
    exported = export and f"{count(len(das.export_audit(outcome, export)), 'file')} in {export}"
    note_written([report, rows and f"{rows} (keep it private)", exported])
    verdict = outcome.verdict
    if output == flags.Format.JSON:
        for warning in outcome.warnings:
            note(f"Warning: {warning}")
        print_json(asdict(outcome))
    else:
        from das_cli.verdicts import show_audit

        show_audit(outcome, verbose=verbose)
        _say_what_next(outcome, paths, services.context)
    if fail_on and (verdict.cannot_tell or verdict.level not in _PASSING[fail_on]):
        found = "DAS cannot tell" if verdict.cannot_tell else f"The verdict is {verdict.level!r}"
        raise Refused(f"{found}, which fails --fail-on {fail_on}.")


def _say_what_next(found: "das.Audit", paths: list[Path], context: typer.Context) -> None:
    verdict = found.verdict
    if verdict.cannot_tell:
        say("Check the author column." if verdict.labels_in_doubt else verdict.advice[0])
        say(f"Next: {command_lines.on_same_corpus(context, 'inspect')}")
        return
    out, report = command_lines.unused_paths(paths, "release.csv", "protection.html")
    # Whole texts that are strongly linkable hardly ever pass.
    cure = ["--passages"] if verdict.level == "strong" else []
    options = ("--out", out, *cure, "--report", report)
    say(f"Next: {command_lines.on_same_corpus(context, 'protect', *options)}")


def _read_rewritten(
    path: Path, corpus: das.ReadOptions, text_field: str, id_field: str
) -> dict[str, str]:
    """Read rewritten texts by id. A column that is not named is chosen as the corpus's was."""
    options = replace(
        corpus,
        author_field="",
        include=(),
        exclude=(),
        text_fields=[text_field] if text_field else corpus.text_fields,
        id_field=id_field or corpus.id_field,
    )
    try:
        dataset = das.read_corpus(path, options=options, labelled=False)
    except InvalidInput as error:
        raise InvalidInput(
            f"{error} If its columns are not the corpus's, name them with --rewritten-field and "
            "--rewritten-id-field."
        ) from None
    note_reading(dataset, "rewritten text")
    return dict.fromkeys(dataset.blank, "") | {document.id: document.text for document in dataset}
