"""`das audit` measures how linkable a labelled corpus is."""

import shlex
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

import das
from das.errors import InvalidInput
from das_cli import flags, results
from das_cli.flags import option
from das_cli.outputs import check_folder, check_page, write_page
from das_cli.terminal import (
    console,
    note,
    note_reading,
    print_json,
    print_table,
    printable,
    progress_display,
)

# Where things are says nothing of the result, and a path can name a person.
_PLACES = ("rewritten", "encoder", "style_model", "judge_model", "prompts", "judges")
_UNSHOWN = ("paths", "report", "trec", "output", "home", "server", "log_level")


@dataclass(frozen=True)
class Experiment:
    """The options that say what an audit samples, compares and defends."""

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
        str, option("Experiment", "Measure a built-in defence: normalise.", "NAME")
    ] = ""
    rewritten: Annotated[
        Path | None, option("Experiment", "Measure these rewritten texts, matched by id.", "FILE")
    ] = None

    rewritten_field: Annotated[str, option("Experiment", "Their column in that file.", "NAME")] = ""

    def options(self, search: das.SearchOptions, reading: flags.Reading) -> "das.AuditOptions":
        if self.queries != "all" and not self.queries.isdecimal():
            raise InvalidInput("--queries takes a number, or all.")
        rewritten = None
        if self.rewritten:
            rewritten = _read_rewritten(self.rewritten, reading, self.rewritten_field)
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
    dry_run: flags.DryRun = False,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Measure how linkable a corpus is, from its author labels."""
    check_page(report)
    check_folder(trec)
    options = experiment.options(ranking.options(judge), reading)
    dataset = das.read_corpus(*paths, options=reading.options(experiment.exclude_same))
    note_reading(dataset)
    with services.for_audit(embedding, judge, ranking.preset) as client, progress_display() as show:
        if dry_run:
            estimate = das.estimate_audit(client, dataset, options, on_progress=show)
            results.show_estimate(estimate, as_json=output == flags.Format.JSON)
            return
        outcome = das.audit(
            client,
            dataset,
            options,
            trec=trec,
            on_progress=show,
            on_estimate=lambda cost: note(results.describe_estimate(cost)),
        )
    if report:
        write_page(report, das.render_report(outcome, _command(services.context)))
    services.note_missing_models(judge)
    for warning in outcome.warnings:
        note(f"Warning: {warning}")
    if output == flags.Format.JSON:
        print_json(asdict(outcome))
    else:
        _show(outcome)


def _read_rewritten(path: Path, reading: flags.Reading, field: str) -> dict[str, str]:
    """A rewriting tool may keep the corpus's columns, or write just `id` and `text`."""
    options = replace(
        reading.options(),
        author_field="",
        text_fields=[field] if field else reading.text_field or (),
    )
    try:
        dataset = das.read_corpus(path, options=options, labelled=False)
    except InvalidInput:
        dataset = das.read_corpus(
            path,
            options=das.ReadOptions(
                encoding=reading.encoding, text_fields=[field] if field else ()
            ),
            labelled=False,
        )
    note_reading(dataset, "rewritten text")
    return {document.id: document.text for document in dataset}


def _command(context: typer.Context) -> str:
    words = ["das", "audit", "CORPUS"]
    for parameter in context.command.params:
        name = parameter.name or ""
        source = context.get_parameter_source(name)
        value = context.params.get(name)
        if name in _UNSHOWN or not source or source.name == "DEFAULT":
            continue
        for one in value if isinstance(value, list | tuple) else [value]:
            shown = (
                name.upper() if name in _PLACES and one and Path(str(one)).exists() else str(one)
            )
            words += [parameter.opts[0]] if one is True else [parameter.opts[0], shown]
    return shlex.join(words)


def _show(outcome: "das.Audit") -> None:
    # Imported late, so that the other commands start without the audit's classes.
    from das.report import tables

    screen = console()
    screen.print(tables.opening(outcome) + "\n", style="bold")
    for finding in tables.findings(outcome):
        screen.print(f"- {printable(finding)}")
    for table in tables.tables(outcome):
        screen.print(f"\n{table.title}", style="bold")
        rows = table.rows
        if not table.intervals_in_terminal:
            rows = [[cell.partition("\n")[0] for cell in row] for row in rows]
        # A note may speak of the intervals, so it is left out with them.
        if rows == table.rows:
            screen.print(table.note, style="dim")
        print_table(table.columns, rows, lines=True)
    if outcome.judged:
        screen.print(
            f"\nThe judge made {outcome.judge_calls:,} calls, and read {outcome.input_tokens:,} "
            f"tokens.{results.describe_cost(outcome.cost)}"
        )
    screen.print(f"\n{tables.CAUTION}")
