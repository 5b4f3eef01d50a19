"""`das secrets` makes what a deployment on Compose or Kubernetes needs to keep secret.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from pathlib import Path
from typing import Annotated

import typer

from das_cli.terminal import note


def secrets(
    folder: Annotated[Path, typer.Argument(help="A new folder, such as deploy/secrets.")],
    host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A further name or IP address of the orchestrator. It may repeat."
        ),
    ] = None,
    renew: Annotated[
        bool,
        typer.Option(
            "--renew",
            help="Renew its certificates, add what a later release needs, and keep all else.",
        ),
    ] = False,
) -> None:
    """Make a deployment's authority, certificates, passwords and tokens."""
    from das_cli import secret_folder
    from das_cli.certificates import DAYS

    if renew:
        secret_folder.renew(folder, host or ())
        note(
            f"Renewed the certificates in {folder} for {DAYS} days. "
            "Restart every part with them, and give clients the new ca.crt."
        )
    else:
        secret_folder.create(folder, host or ())
        note(
            f"Wrote {folder}. Its certificates last {DAYS} days. "
            "Clients need ca.crt, and your own DAS_TOKEN is in operator.token."
        )
