"""`das corpus` lists, inspects, changes and deletes corpora."""

import sys
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

import das
from das_cli import flags
from das_cli.commands.index import say_summary
from das_cli.groups import grouped
from das_cli.terminal import print_json, print_table, progress_display, say

app = typer.Typer(help="List, inspect and delete corpora.", no_args_is_help=True)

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
        documents = client.corpus(name).contents.documents
        if sys.stdin.isatty() and not yes:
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
    """Remove documents from a corpus, with all of their text."""
    _change(name, ids, services)


@app.command()
@grouped
def rebuild(name: Name, services: flags.Services) -> None:
    """Make a corpus's style features anew from its stored texts, as an upgrade may ask."""
    _change(name, [], services)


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
