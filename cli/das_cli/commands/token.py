"""`das token` makes a client's token, and adds its hash to the tokens file.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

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
    withhold: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RIGHT",
            help="outside-texts or metadata-filters, by which a search can probe stored documents. "
            "It may repeat.",
        ),
    ] = None,
    daily_judge_calls: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most judge calls in a day, by UTC.")
    ] = None,
) -> None:
    """Make a client's token and print it. The file gets only its hash."""
    from das_serving.auth.access import Action, Right, Token, new_token, token_hash
    from das_serving.auth.token_files import add_token

    if set(action).difference(Action):
        raise InvalidInput(f"The actions are: {', '.join(Action)}.")
    if set(withhold or ()).difference(Right):
        raise InvalidInput(f"The rights that can be withheld are: {', '.join(Right)}.")
    secret = new_token()
    made = Token(
        name=name,
        corpora=corpus,
        actions=list(map(Action, action)),
        withheld=list(map(Right, withhold or ())),
        daily_judge_calls=daily_judge_calls,
        sha256=token_hash(secret),
    )
    add_token(tokens, made)
    print(secret)
    note("Give it to its holder as DAS_TOKEN. It cannot be shown again.")
    if made.withheld and made.may(Action.READ):
        note("With the action read, it can still read every text and its metadata.")
    elif not made.may(Right.OUTSIDE_TEXTS) and made.may(Action.INDEX):
        note("With the action index, it can still add a text and then search with it.")
