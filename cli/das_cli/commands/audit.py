from dataclasses import asdict
from typing import Annotated

import typer

import das
from das_cli import flags
from das_cli.terminal import console, note_reading, print_json, progress_display


def audit(
    paths: flags.Paths,
    reading: flags.Reading,
    ranking: flags.Ranking,
    embedding: flags.Embedding,
    judge: flags.Judge,
    services: flags.Services,
    queries: Annotated[
        str, typer.Option(metavar="N|all", help="How many targets to retrieve for.")
    ] = "2000",
    judged: Annotated[
        int, typer.Option(metavar="N", min=0, help="How many of them the judge sees.")
    ] = 25,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Measure how linkable a corpus is, from its author labels."""
    from rich.table import Table

    if queries != "all" and not (queries.isdecimal() and int(queries)):
        raise typer.BadParameter("give a number from 1, or all.", param_hint="--queries")
    options = das.AuditOptions(
        queries=None if queries == "all" else int(queries),
        judged=judged,
        seed=ranking.seed,
        search=ranking.options(judge),
    )
    dataset = das.read_corpus(*paths, options=reading.options())
    note_reading(dataset)
    with services.connect(embedding, judge) as client, progress_display() as show:
        outcome = das.audit(client, dataset, options, on_progress=show)
    if output == flags.Format.JSON:
        print_json(asdict(outcome))
        return
    stages = {
        "Chance": outcome.chance,
        f"Retrieval, {outcome.queries:,} targets": outcome.retrieval,
    }
    if outcome.judged:
        stages |= {
            f"Retrieval, {outcome.judged} targets": outcome.retrieval_on_judged,
            "The same, judged": outcome.final,
        }
    for title, metric in (("Rank", "rank_at"), ("Precision", "precision_at")):
        table = Table(title, *(f"@{k}" for k in outcome.chance.rank_at), box=None)
        for name, stage in stages.items():
            table.add_row(name, *(f"{share:.1%}" for share in getattr(stage, metric).values()))
        console().print(table, "")
