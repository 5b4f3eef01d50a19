"""`das corpus` lists, inspects, changes, exports and deletes corpora."""

import json
import sys
from contextlib import nullcontext
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import das
from das.files import private_file
from das.wording import count
from das_cli import flags
from das_cli.commands.backups import backup, restore
from das_cli.commands.index import say_summary
from das_cli.commands.recover import recover
from das_cli.groups import grouped
from das_cli.terminal import note, print_json, print_table, progress_display, say

app = typer.Typer(help="List, change, export, back up and recover corpora.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The corpus.")]


@app.command("list")
@grouped
def list_corpora(services: flags.Services, output: flags.OutputFormat = flags.Format.TABLE) -> None:
    """List the corpora."""
    with services.connect() as client:
        corpora = client.corpora()
    if output == flags.Format.JSON:
        print_json([asdict(corpus) for corpus in corpora])
    elif corpora:
        columns = ("Name", "Documents", "Encoder", "Changed")
        print_table(columns, [[_facts(corpus)[column] for column in columns] for corpus in corpora])
    else:
        say("There are no corpora. Make one with `das index`.")


@app.command()
@grouped
def show(
    name: Name,
    services: flags.Services,
    ids: Annotated[bool, typer.Option("--ids", help="List the documents' ids instead.")] = False,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Describe a corpus."""
    with services.connect() as client:
        corpus = client.corpus(name)
        names = sorted(document.id for document in client.documents(name)) if ids else []
    if output == flags.Format.JSON:
        print_json(names or asdict(corpus))
        return
    for line in names or [f"{fact}: {value}" for fact, value in _facts(corpus).items()]:
        say(line)


@app.command()
@grouped
def delete(
    name: Name,
    services: flags.Services,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask on a terminal.")] = False,
) -> None:
    """Delete a corpus with all of its text."""
    with services.connect() as client:
        if sys.stdin.isatty() and not yes:
            documents = client.corpus(name).contents.documents
            typer.confirm(f"Delete {name}, with its {documents:,} documents?", abort=True)
        client.delete_corpus(name)
    say(f"Deleted {name}.")


@app.command()
@grouped
def remove(
    name: Name,
    ids: Annotated[
        list[str], typer.Option("--id", metavar="ID", help="A document. It may repeat.")
    ],
    services: flags.Services,
) -> None:
    """Erase documents from a corpus and from the results of its jobs. Waiting jobs end."""
    _change(name, ids, services)


@app.command()
@grouped
def rebuild(name: Name, services: flags.Services) -> None:
    """Index a corpus anew from its stored texts: to mend damage, to upgrade, or to refit it."""
    _change(name, [], services)


@app.command()
@grouped
def export(
    name: Name,
    services: flags.Services,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Write a corpus's documents as JSON Lines, each with its id, text and metadata."""
    written = 0
    output = private_file(out) if out else nullcontext(sys.stdout)
    with services.connect() as client, output as lines:
        for document in client.documents(name):
            lines.write(json.dumps(asdict(document)) + "\n")
            written += 1
    note(f"Wrote {count(written, 'document')}.")


for command in (backup, restore, recover):
    app.command()(grouped(command))


def _change(name: str, removed: list[str], services: flags.Services) -> None:
    with services.connect() as client, progress_display() as on_progress:
        client.corpus(name)
        summary = client.index(name, [], remove=removed, on_progress=on_progress)
    say_summary(summary)


def _facts(corpus: das.Corpus) -> dict[str, str]:
    contents = corpus.contents
    return {
        "Name": corpus.name,
        "Documents": f"{contents.documents:,}",
        "Added since the last fit": f"{contents.added_since_fit:,}",
        "Duplicates": f"{contents.duplicates:,}",
        "Very short": f"{contents.short:,}",
        "Metadata": ", ".join(contents.metadata_fields) or "none",
        "Encoder": contents.recipe.encoder or "none",
        "Style model": contents.style_model or "none",
        "Format version": str(contents.format_version),
        "Feature version": str(contents.recipe.feature_version),
        "Generation": corpus.generation,
        "Changed": f"{datetime.fromtimestamp(corpus.updated_unix_seconds):%Y-%m-%d %H:%M}",
    }
