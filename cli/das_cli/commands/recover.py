"""`das corpus recover` rebuilds the catalog from the store.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Annotated

import typer

import das
from das.errors import InvalidInput
from das.wording import count
from das_cli import flags
from das_cli.server_flags import DatabaseUrl, QdrantUrl, Store, data_folder
from das_cli.terminal import print_json, say


def recover(
    services: flags.Services,
    name: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[GENERATION=]NAME",
            help="Make a corpus of a generation that has none. It may repeat.",
        ),
    ] = None,
    discard: Annotated[
        list[str] | None,
        typer.Option(metavar="GENERATION", help="Delete one that has no corpus. It may repeat."),
    ] = None,
    database_url: DatabaseUrl = "",
    qdrant_url: QdrantUrl = "",
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Rebuild the list of corpora from the store, after its database was lost or restored."""
    with _connect(services, database_url, qdrant_url) as client:
        names = dict(_generation_and_name(client, given) for given in name or ())
        recovered = client.recover(names=names, discard=discard or ())
    if output == flags.Format.JSON:
        print_json(asdict(recovered))
    else:
        _say_recovered(recovered)


def _connect(
    services: flags.Services, database_url: str, qdrant_url: str
) -> "AbstractContextManager[das.Client]":
    if services.server:
        return services.connect()
    from das_embedder.embedder import EmbedderSettings
    from das_local.stack import connected
    from das_orchestrator.app import OrchestratorSettings
    from das_serving.server.logs import log_to_stderr

    log_to_stderr(services.log_level, for_people=True)
    home = data_folder(services.home)
    orchestrator = OrchestratorSettings(home=home, database_url=database_url, recovering=True)
    return connected(EmbedderSettings(), Store(home, qdrant_url).settings(), [], orchestrator)


def _generation_and_name(client: "das.Client", given: str) -> tuple[str, str]:
    generation, _, name = given.rpartition("=")
    if generation:
        return generation, name
    readable = [one.generation for one in client.recover().unclaimed if one.documents]
    if len(readable) != 1:
        raise InvalidInput(
            f"The store holds {count(len(readable), 'readable generation')} without a corpus. "
            f"`das corpus recover` lists them: say which is meant, as --name GENERATION={name}."
        )
    return readable[0], name


def _say_recovered(recovered: das.Recovered) -> None:
    for corpus in recovered.corpora:
        say(f"The corpus {corpus.name} has {count(corpus.contents.documents, 'document')}.")
    if not recovered.corpora:
        say("The store holds no corpus with a name.")
    for name in recovered.lost:
        say(f"The corpus {name} is not in this store, and is no longer listed.")
    if recovered.unclaimed:
        say("Kept, and in no corpus:")
        for one in recovered.unclaimed:
            holds = f", with {count(one.documents, 'document')}" if one.documents else ""
            sample = f", such as {', '.join(one.sample_ids)}" if one.sample_ids else ""
            say(f"  {one.generation}: {one.reason}{holds}{sample}")
        say(
            "Make a corpus of one with --name GENERATION=NAME, or delete it with --discard GENERATION."
        )
