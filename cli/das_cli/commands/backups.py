"""`das corpus backup` and `das corpus restore` keep the corpora in a folder, and bring them back.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from das.errors import DasError, InvalidInput, NotFound, SetupError
from das.wording import count
from das_cli import flags
from das_cli.terminal import complain, note, progress_display, say

if TYPE_CHECKING:
    from das.backups.archives import Archive
    from das.backups.restoring import Consents, Restored


def backup(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="This deployment's folder of backups.")
    ],
    services: flags.Services,
    keep_days: Annotated[
        float,
        typer.Option(
            metavar="N",
            min=0,
            envvar="DAS_KEEP_DAYS",
            help="Delete a backup this long after its corpus changed or was deleted.",
        ),
    ] = 7.0,
) -> None:
    """Back up every corpus that has changed, and delete the backups whose time is up."""
    from das.backups.folders import BackupFolder
    from das.backups.saving import back_up

    with services.connect() as client:
        saved = back_up(client, BackupFolder(folder), keep_days)
    done = {"Wrote": saved.written, "Still current:": saved.current, "Deleted": saved.deleted}
    for verb, paths in done.items():
        for path in paths:
            say(f"{verb} {path}")
    for fault in saved.faults:
        complain(fault)
    if saved.faults:
        raise typer.Exit(SetupError.exit_code)
    if not (saved.written or saved.current):
        say("There is no corpus to back up.")


def restore(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", help="A folder of backups, for each corpus's newest. Or one backup."
        ),
    ],
    services: flags.Services,
    embedding: flags.Embedding,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Restore this corpus. It may repeat.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Restore every corpus that is missing, and not deleted.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Put a backup in the place of a corpus that exists.")
    ] = False,
    undelete: Annotated[
        bool, typer.Option("--undelete", help="Bring back a corpus that was deleted since.")
    ] = False,
    other_models: Annotated[
        bool,
        typer.Option(
            "--other-models", help="Use the deployment's models, though the corpus had others."
        ),
    ] = False,
) -> None:
    """Make corpora anew from their backups, without the documents that were removed since."""
    from das.backups.archives import read_archive
    from das.backups.restoring import Consents, Declined

    if everything and (corpus or undelete):
        raise InvalidInput("--all goes with neither --corpus nor --undelete. Name each corpus.")
    consents = Consents(replace, undelete, other_models)
    files = _chosen_files(path, corpus or [], everything=everything)
    status = 0
    for file in files:
        try:
            archive = read_archive(file)
            _say_restored(archive, _restore(archive, services, embedding, consents))
        except DasError as error:
            if everything and isinstance(error, Declined):
                note(f"Passed over: {error}")
            else:
                complain(str(error))
                status = status or error.exit_code
    _say_what_is_unknown(files[0].parent)
    raise typer.Exit(status)


def _chosen_files(path: Path, names: list[str], *, everything: bool) -> list[Path]:
    from das.backups.folders import BackupFolder

    if path.is_file():
        if names or everything:
            raise InvalidInput(f"{path} holds one corpus. --corpus and --all go with a folder.")
        return [path]
    newest = {name: paths[-1] for name, paths in BackupFolder(path).files().items()}
    if not newest:
        raise NotFound(f"{path} holds no backup. Make one with `das corpus backup`.")
    holds = f"{path} holds backups of: {', '.join(newest)}."
    if unknown := set(names) - newest.keys():
        raise NotFound(f"There is no backup of {min(unknown)}. {holds}")
    if not (names or everything):
        raise InvalidInput(f"{holds} Choose with --corpus NAME, or --all.")
    return [file for name, file in newest.items() if everything or name in names]


def _restore(
    archive: "Archive", services: flags.Services, given: flags.Embedding, consents: "Consents"
) -> "Restored":
    """Restore one backup. Services that start in this process get the corpus's own models."""
    from das.backups import restoring

    with tempfile.TemporaryDirectory(prefix="das-") as folder:
        models = given
        if not consents.other_models:
            style_model = archive.extract_style_model(Path(folder))
            models = flags.Embedding(archive.manifest.encoder, style_model)
        with services.connect(models) as client, progress_display() as on_progress:
            return restoring.restore(client, archive, consents, on_progress)


def _say_restored(archive: "Archive", restored: "Restored") -> None:
    size = count(restored.corpus.contents.documents, "document")
    made = _time(archive.manifest.made_unix_seconds)
    say(f"The corpus {restored.corpus.name} has {size}, from its backup of {made}.")
    if restored.left_out:
        say(f"Left out, as removed since: {restored.left_out:,}.")
    if restored.has_other_models:
        note("Warning: its encoder or style model is not the one it had, so its scores differ.")


def _say_what_is_unknown(folder: Path) -> None:
    from das.backups.folders import BackupFolder

    as_of = BackupFolder(folder).read_erasures().as_of_unix_seconds
    when = _time(as_of) if as_of else "the backup"
    note(
        f"Only the catalog knows of erasures after {when}. "
        "If it was lost or restored since, repeat them."
    )


def _time(unix_seconds: float) -> str:
    return f"{datetime.fromtimestamp(unix_seconds, UTC):%Y-%m-%d %H:%M} UTC"
