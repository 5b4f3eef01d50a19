"""Makes a corpus anew from a backup, without what was erased after it."""

from dataclasses import dataclass

from das._client.client import Client
from das._types import Corpus, OnProgress
from das.backups.archives import Archive
from das.backups.erasures import Erasures, id_hash
from das.backups.folders import BackupFolder
from das.errors import InvalidInput, SetupError


class Declined(InvalidInput):
    """A restore would undo what was done to the corpus on purpose, and was not asked to."""


@dataclass(frozen=True)
class Consents:
    """What a restore may do, which by default it may not."""

    #: Replace a corpus that exists.
    replace: bool = False
    #: Bring back a corpus that was deleted after the backup.
    undelete: bool = False
    #: Use the deployment's encoder and style model, where the corpus had others.
    other_models: bool = False


@dataclass(frozen=True)
class Restored:
    """What a restore did."""

    corpus: Corpus
    #: How many of the backup's documents had been removed since, and stay so.
    left_out: int
    #: Whether the encoder or the style model differs from the one that the corpus had.
    has_other_models: bool


def restore(
    client: Client, archive: Archive, consents: Consents, on_progress: OnProgress | None = None
) -> Restored:
    """Index a backup's documents under its corpus's name: all of them, or nothing."""
    manifest = archive.manifest
    name = manifest.corpus
    erasures = _known_erasures(client, archive)
    if erasures.deletion(name, manifest.updated_unix_seconds) and not consents.undelete:
        raise Declined(
            f"The corpus {name} was deleted after this backup. --undelete brings it back, with any "
            "text that was removed between the last backup and the deletion."
        )
    if not consents.replace and any(corpus.name == name for corpus in client.corpora()):
        raise Declined(f"There is a corpus {name} already. --replace puts the backup in its place.")
    if not consents.other_models:
        _check_models(client, archive)

    removed = erasures.removals(name, manifest.updated_unix_seconds).keys()
    kept = (one for one in archive.documents() if id_hash(name, one.id) not in removed)
    summary = client.index(
        name, kept, replace=consents.replace, keep_alive=True, on_progress=on_progress
    )
    corpus = summary.corpus

    # A removal that was under way had its turn first, and has just been undone.
    late = (
        Erasures(client.erasures()).removals(name, manifest.updated_unix_seconds).keys() - removed
    )
    if late and (ids := [one.id for one in archive.documents() if id_hash(name, one.id) in late]):
        corpus = client.index(name, [], remove=ids).corpus
    models = (corpus.contents.recipe.encoder_fingerprint, corpus.contents.style_model)
    return Restored(
        corpus,
        left_out=manifest.documents - corpus.contents.documents,
        has_other_models=models != (manifest.encoder_fingerprint, manifest.style_model),
    )


def _known_erasures(client: Client, archive: Archive) -> Erasures:
    recorded = BackupFolder(archive.path.parent).read_erasures().erasures
    return Erasures([*recorded, *client.erasures()])


def _check_models(client: Client, archive: Archive) -> None:
    manifest, server = archive.manifest, client.info()
    if (manifest.encoder, manifest.style_model) != (server.encoder, server.style_model):
        raise SetupError(
            f"The corpus {manifest.corpus} had {_models(manifest.encoder, manifest.style_model)}, "
            f"and would get {_models(server.encoder, server.style_model)}. Start the services with "
            "its own, or accept these with --other-models. A backup is a zip file, which holds any "
            "style model."
        )


def _models(encoder: str, style_model: str) -> str:
    first = f"the encoder {encoder}" if encoder else "no encoder"
    second = f"the style model {style_model}" if style_model else "no style model"
    return f"{first} and {second}"
