"""`das token` makes a client's token, and adds its hash to the tokens file.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import json
import secrets
from pathlib import Path
from typing import Annotated

import typer

from das.errors import InvalidInput
from das_cli.terminal import note


def token(
    name: Annotated[
        str, typer.Argument(help="Who will hold it. Jobs and the access log go by this name.")
    ],
    tokens: Annotated[
        Path,
        typer.Option(metavar="FILE", envvar="DAS_TOKENS", help="The orchestrator's tokens file."),
    ],
    corpus: Annotated[
        list[str],
        typer.Option(
            metavar="PATTERN", help="A corpus, or a pattern such as 'audit-*'. It may repeat."
        ),
    ],
    action: Annotated[
        list[str],
        typer.Option(metavar="NAME", help="search, read, index, delete or admin. It may repeat."),
    ],
) -> None:
    """Make a client's token and print it. The file gets only its hash."""
    from das_serving.access import Action, Token, token_hash
    from das_serving.settings_files import read_named_tables

    if set(action).difference(Action):
        raise InvalidInput(f"The actions are: {', '.join(Action)}.")
    secret = f"das_{secrets.token_urlsafe(32)}"
    made = Token(
        name=name, corpora=corpus, actions=list(map(Action, action)), sha256=token_hash(secret)
    )
    fresh = not (tokens.exists() and tokens.stat().st_size)
    if not fresh and name in [known.name for known in read_named_tables(tokens, "tokens", Token)]:
        raise InvalidInput(
            f"{tokens} has a token named {name}. To replace it, delete its table first."
        )
    header = "version = 1\n" if fresh else ""
    table = (
        f'\n[tokens."{made.name}"]\n'
        f"corpora = {json.dumps(made.corpora, ensure_ascii=False)}\n"
        f"actions = {json.dumps(made.actions)}\n"
        f'sha256 = "{made.sha256}"\n'
    )
    try:
        if fresh:
            tokens.touch(mode=0o600)
        with tokens.open("a", encoding="utf-8") as file:
            file.write(header + table)
    except OSError as error:
        raise InvalidInput(f"{tokens}: {error.strerror}.") from None
    print(secret)
    note("Give it to its holder as DAS_TOKEN. It cannot be shown again.")
