"""The entry point."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from das import DasError, __version__
from das_cli.commands import (
    audit,
    check,
    corpus,
    doctor,
    fit,
    index,
    inspect,
    jobs,
    protect,
    search,
    secrets,
    serve,
    study,
    token,
)
from das_cli.groups import grouped
from das_cli.terminal import complain

app = typer.Typer(
    help="Measure how easily anonymous texts can be linked by authorship.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables would show documents and keys.
    pretty_exceptions_enable=False,
)
for command in (
    inspect.inspect,
    index.index,
    search.search,
    audit.audit,
    protect.protect,
    check.check,
    fit.fit,
    doctor.doctor,
    token.token,
    secrets.secrets,
):
    app.command()(grouped(command))
app.add_typer(corpus.app, name="corpus")
app.add_typer(jobs.app, name="jobs")
app.add_typer(study.app, name="study")
serve.app.command("study")(grouped(study.serve))
app.add_typer(serve.app, name="serve")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"das {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def run() -> None:
    # gRPC's own log would repeat, less clearly, what the error line says.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # At the default, importing torch or reading a corpus spends a fifth of its time collecting.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="das")
    except DasError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Spares the interpreter a last, slow collection.
