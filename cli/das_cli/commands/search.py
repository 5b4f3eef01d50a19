"""`das search` ranks a corpus for one target or several."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import das
from das.errors import InvalidInput, PermissionDenied
from das_cli import flags, results
from das_cli.terminal import note, note_encoding, progress_display

_EXCERPT_CHARACTERS = 200


@dataclass(frozen=True)
class SearchFlags:
    """The options that say what to search for, and how. `das jobs submit` shares them."""

    corpus: flags.CorpusName
    ranking: flags.Ranking
    judge: flags.Judge
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="A stored target. It may repeat.")
    ] = None
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--file", metavar="PATH", help="A text, document or message as target. It may repeat."
        ),
    ] = None
    top_k: Annotated[int, typer.Option(metavar="K", help="How many matches to show.")] = 20
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the habits that each match shares.")
    ] = False
    min_score: Annotated[
        float | None,
        typer.Option(
            metavar="SCORE", help="The least first-stage score, from this corpus's audit."
        ),
    ] = None
    encoding: flags.Encoding = "utf-8"

    def targets(self) -> list[das.Target]:
        targets = [das.Target(id=name) for name in self.ids or ()]
        for file in self.files or ():
            text = das.read_text(file, self.encoding, on_guess=partial(note_encoding, file))
            targets.append(das.Target(id=str(file), text=text.rstrip()))
        if not targets:
            raise InvalidInput("Name a target with --id or --file.")
        return targets

    def options(self) -> das.SearchOptions:
        return replace(
            self.ranking.options(self.judge),
            top_k=self.top_k,
            explain=self.explain,
            min_score=self.min_score,
        )


def search(
    request: SearchFlags,
    services: flags.Services,
    dry_run: flags.DryRun = False,
    output: results.FormatFlag = results.Format.TABLE,
) -> None:
    """Rank a corpus by how likely each document is to share a target's author."""
    targets = request.targets()
    options = request.options()
    with (
        services.connect(None, request.judge, request.ranking.preset) as client,
        progress_display() as on_progress,
    ):
        if dry_run:
            results.show_estimate(
                client.estimate(request.corpus, targets, options),
                as_json=output == results.Format.JSON,
            )
            return
        if output == results.Format.TABLE and _may_read(client, request.corpus):
            options = replace(options, excerpt_characters=_EXCERPT_CHARACTERS)
        results.show_all(
            client.search_many(request.corpus, targets, options, on_progress=on_progress), output
        )
    if request.min_score is not None:
        note(
            "A threshold holds only for the corpus whose audit gave it: scores grow with a corpus."
        )


def _may_read(client: "das.Client", corpus: str) -> bool:
    """A token that may search and not read still gets its table, without excerpts."""
    try:
        list(client.documents(corpus, ids=[]))
    except PermissionDenied:
        return False
    return True
