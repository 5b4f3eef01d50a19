"""`das study` and `das serve study` run the study with volunteers.

The study is imported where it is used: it is slow to load, and its server needs an optional extra.
"""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import das
from das.errors import DasError, InvalidInput, NotFound, SetupError, Unavailable
from das_cli import flags
from das_cli.flags import env_option
from das_cli.groups import grouped
from das_cli.outputs import check_page, note_written, write_page
from das_cli.server_flags import data_folder, number, switch
from das_cli.terminal import note, print_json, print_table, say

if TYPE_CHECKING:
    from das_study.ledger import Ledger, Source

_CHECK_SECONDS = 30

app = typer.Typer(help="Invite volunteers, and read the study's totals.", no_args_is_help=True)


def serve(
    corpus: Annotated[str, env_option("Study", "study_corpus", "The corpus.", "NAME")],
    field: Annotated[
        list[str],
        env_option(
            "Study",
            "study_fields",
            "A field by which volunteers pick a text. It may repeat.",
            "NAME",
        ),
    ],
    judge: flags.Judge,
    services: flags.Services,
    contact: Annotated[
        str, env_option("Study", "study_contact", "Whom volunteers can ask.", "TEXT")
    ] = "",
    domain: Annotated[str, env_option("Study", "study_domain", "The judge's prompt.", "NAME")] = "",
    keep_minutes: Annotated[
        float, number("study_keep_minutes", "How long a search may exist.", 0.01)
    ] = 60,
    batch_size: Annotated[
        int,
        number("study_batch_size", "How many volunteers must answer for the totals to move.", 3),
    ] = 5,
    listen: Annotated[
        str, env_option("Services", "listen", "Where to listen.", "HOST:PORT")
    ] = "127.0.0.1:7710",
    insecure: Annotated[
        bool, switch("insecure", "Listen beyond loopback without TLS, as behind a proxy.")
    ] = False,
) -> None:
    """Run the volunteers' web page."""
    from das_serving.extras import require_extra
    from das_serving.server.listening import is_loopback
    from das_serving.server.logs import log_to_stderr

    require_extra("study", "The study")
    from das_study.app import serve_study
    from das_study.ledger import Source
    from das_study.study import Study, StudySettings

    tls = services.certificates.tls if services.certificates.tls_cert else None
    if not (tls or insecure or is_loopback(listen)):
        raise SetupError(
            "Codes and texts would cross the network unencrypted. "
            "Give --tls-cert, or --insecure behind a proxy that has TLS."
        )
    search = das.SearchOptions(judge=judge.judge, domain=domain)
    settings = StudySettings(
        corpus=corpus,
        fields=field,
        search=search,
        keep_minutes=keep_minutes,
        batch_size=batch_size,
        contact=contact,
    )
    with _for_orchestrator(services).connect(judge=judge, uses_home=True) as client:
        log_to_stderr(services.log_level)
        ledger = _ledger(services.home)
        authority = services.certificates.tls_ca if services.server else ""

        def on_listening(address: str) -> None:
            # It tells `das study invite` where to look up a text's id.
            absolute = str(Path(authority).absolute()) if authority else ""
            ledger.set_source(Source(corpus, client.address, absolute))
            print(f"Listening on {address}", flush=True)

        serve_study(Study(client, ledger, settings), listen, tls, on_listening)


@app.command()
@grouped
def invite(
    services: flags.Services,
    document: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A text that the code may use. It may repeat."),
    ] = None,
    unbound: Annotated[
        bool,
        typer.Option("--unbound", help="Let the code use any text. Ownership is then unverified."),
    ] = False,
    quota: Annotated[
        int, typer.Option(metavar="N", min=1, max=20, help="How many searches it allows.")
    ] = 3,
    corpus: Annotated[
        str,
        typer.Option(metavar="NAME", help="The corpus of the ids, if not the one last served."),
    ] = "",
) -> None:
    """Print a new invitation code. Only its hash is stored."""
    if bool(document) == unbound:
        raise InvalidInput(
            "Bind the code to the volunteer's texts with --document, or else choose --unbound."
        )
    ledger = _ledger(services.home)
    if document:
        _check_ids(services, ledger.source(), corpus, document)
    print(ledger.invite(quota, document or None))
    if unbound:
        note("Whoever holds this code can search from anyone's text: ownership is unverified.")


@app.command()
def revoke(
    code: Annotated[str, typer.Argument(help="An invitation code.")], home: flags.Home = None
) -> None:
    """Revoke an invitation code, and end its visit."""
    if not _ledger(home).revoke(code):
        raise NotFound("There is no such code.")
    say("Revoked.")


@app.command()
def totals(
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page with a plot.")
    ] = None,
    home: flags.Home = None,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Show Rank@k and misses against chance. They move in batches."""
    from das_study.rendering import totals_page
    from das_study.totals import COLUMNS

    check_page(report)
    found = _ledger(home).totals()
    if output == flags.Format.JSON:
        print_json(asdict(found) | {"miss_rate": 1 - found.rank_at[20] if found.searches else None})
    elif found.searches:
        say(
            f"Searches: {found.searches:,}. Left out, for having no other text to find: {found.only_text:,}."
        )
        print_table(COLUMNS, found.rows)
    if not found.searches:
        note(
            "No batch of answers is complete yet. Codes used in one browser count as one volunteer."
        )
    elif report:
        write_page(report, totals_page(found))
        note_written([report])


def _check_ids(
    services: flags.Services, source: "Source | None", named: str, ids: Sequence[str]
) -> None:
    from das_study.binding import unknown_ids

    corpus = named or (source.corpus if source else "")
    try:
        with _connect(services, source) as client:
            unknown = unknown_ids(client, corpus, ids)
    except DasError as error:
        if named:
            raise
        # Codes may be made before the corpus is, or while its server is down.
        note(f"The ids were not checked, and a wrong one will find no text. {error}")
        return
    if unknown:
        where = f"The corpus {corpus} has no" if corpus else "No corpus has a"
        raise NotFound(
            f"{where} document with the id {' or '.join(map(repr, unknown))}. "
            "No code was made. Correct the id, or index its text first."
        )


def _connect(
    services: flags.Services, source: "Source | None"
) -> "AbstractContextManager[das.Client]":
    """A client of the orchestrator that the options name, or else of the study's own."""
    if services.server or source is None:
        return _for_orchestrator(services).connect(uses_home=True)
    if not source.address.startswith("unix:"):
        certificates = services.certificates
        certificates = replace(certificates, tls_ca=certificates.tls_ca or source.tls_ca)
        remote = replace(services, server=source.address, certificates=certificates)
        return _for_orchestrator(remote).connect(uses_home=True)
    # While the study runs its own services, it holds the data folder, and they must be asked.
    client = das.Client(source.address, token="", timeout=_CHECK_SECONDS)
    with suppress(Unavailable):
        client.corpora()
        return client
    client.close()
    return services.connect()


def _for_orchestrator(services: flags.Services) -> flags.Services:
    """The certificate is for the volunteers. Only an authority says that the orchestrator has TLS."""
    if services.certificates.tls_ca or not services.server:
        return services
    for name in ("DAS_TLS_CERT", "DAS_TLS_KEY"):
        os.environ.pop(name, None)
    return replace(services, certificates=flags.Certificates())


def _ledger(home: Path | None) -> "Ledger":
    from das_study.ledger import Ledger

    return Ledger(data_folder(home))
