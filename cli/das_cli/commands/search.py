from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import das
from das.errors import InvalidInput
from das_cli import flags, results
from das_cli.terminal import note, progress_display

_EXCERPT_CHARACTERS = 200


class SearchFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    TREC = "trec"


def search(
    corpus: flags.CorpusName,
    ranking: flags.Ranking,
    judge: flags.Judge,
    services: flags.Services,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="A stored target. It may repeat.")
    ] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option("--file", metavar="PATH", help="A text file as target. It may repeat."),
    ] = None,
    top_k: Annotated[int, typer.Option(metavar="K", help="How many matches to show.")] = 20,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the habits that each match shares.")
    ] = False,
    min_score: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="The least retrieval score, from this corpus's audit."),
    ] = None,
    dry_run: flags.DryRun = False,
    encoding: flags.Encoding = "utf-8",
    output: Annotated[
        SearchFormat, typer.Option("--format", help="How to print the results.")
    ] = SearchFormat.TABLE,
) -> None:
    """Rank a corpus by how likely each document is to share a target's author."""
    targets = [das.Target(id=name) for name in ids or ()]
    targets += [
        das.Target(id=str(file), text=das.read_text(file, encoding).rstrip())
        for file in files or ()
    ]
    if not targets:
        raise InvalidInput("Name a target with --id or --file.")
    excerpt = _EXCERPT_CHARACTERS if output == SearchFormat.TABLE else 0
    options = replace(
        ranking.options(judge),
        top_k=top_k,
        explain=explain,
        min_score=min_score,
        excerpt_characters=excerpt,
    )
    show = {"table": results.show_table, "json": results.show_json, "trec": results.show_trec}[
        output
    ]
    with services.connect(None, judge, ranking.preset) as client, progress_display() as on_progress:
        if dry_run:
            results.show_estimate(
                client.estimate(corpus, targets, options), as_json=output == SearchFormat.JSON
            )
            return
        for result in client.search_many(corpus, targets, options, on_progress=on_progress):
            show(result)
            for warning in result.warnings:
                note(f"Warning for {result.target}: {warning}")
    if min_score is not None:
        note(
            "A threshold holds only for the corpus whose audit gave it: scores grow with a corpus."
        )
    services.note_missing_models(judge)
    (print if output == SearchFormat.TABLE else note)(results.CAUTION)
