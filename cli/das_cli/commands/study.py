"""`das study` and `das serve study` run the study with volunteers.

The study is imported where it is used: it is slow to load, and its server needs an optional extra.
"""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import das
from das.errors import InvalidInput, NotFound, SetupError
from das_cli import flags
from das_cli.flags import env_option
from das_cli.outputs import check_page, write_page
from das_cli.server_flags import data_folder, number, switch
from das_cli.terminal import note, print_json, print_table, say

if TYPE_CHECKING:
    from das_study.ledger import Ledger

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
    from das_serving.listening import is_loopback
    from das_serving.logs import log_to_stderr

    require_extra("study", "The study")
    from das_study.app import serve_study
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
    if services.server and not services.certificates.tls_ca:
        # The certificate is for the volunteers. Only an authority says that the orchestrator has TLS.
        services = replace(services, certificates=flags.Certificates())
        for name in ("DAS_TLS_CERT", "DAS_TLS_KEY"):
            os.environ.pop(name, None)
    with services.connect(judge=judge, uses_home=True) as client:
        log_to_stderr(services.log_level)
        study = Study(client, _ledger(services.home), settings)
        serve_study(
            study, listen, tls, lambda address: print(f"Listening on {address}", flush=True)
        )


@app.command()
def invite(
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
    home: flags.Home = None,
) -> None:
    """Print a new invitation code. Only its hash is stored."""
    if bool(document) == unbound:
        raise InvalidInput(
            "Bind the code to the volunteer's texts with --document, or else choose --unbound."
        )
    print(_ledger(home).invite(quota, document or None))
    if unbound:
        note("Whoever holds this code can search from anyone's text: ownership is unverified.")


@app.command()
def revoke(
    code: Annotated[str, typer.Argument(help="An invitation code.")], home: flags.Home = None
) -> None:
    """Delete an invitation code."""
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
        note("No batch of answers is complete yet.")
    elif report:
        write_page(report, totals_page(found))


def _ledger(home: Path | None) -> "Ledger":
    from das_study.ledger import Ledger

    return Ledger(data_folder(home))
