"""Writes and reads one backup: a zip file with one state of one corpus. docs/backups.md has the format."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import TypeAdapter

from das._types import Document, Export
from das.errors import SetupError
from das.style_models import FILE_NAME as STYLE_MODEL_FILE

FORMAT_VERSION = 1

_MANIFEST_FILE = "manifest.json"
_DOCUMENTS_FILE = "documents.jsonl"
_DOCUMENT = TypeAdapter(Document)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Says what a backup holds."""

    corpus: str
    generation: str
    documents: int
    #: When the corpus came into this state, by the clock that also dates its erasures.
    updated_unix_seconds: float
    #: When the backup was made.
    made_unix_seconds: float
    encoder: str
    encoder_fingerprint: str
    style_model: str


@dataclass(frozen=True)
class Archive:
    """A backup on disk. Whatever reads it raises `SetupError` if it is damaged."""

    path: Path
    manifest: Manifest

    def documents(self) -> Iterator[Document]:
        """Yield the documents. Damage may show only after the last, so use none until then."""
        found = 0
        with _opened(self.path) as archive, archive.open(_DOCUMENTS_FILE) as lines:
            for line in lines:
                found += 1
                yield _DOCUMENT.validate_json(line)
        if found != self.manifest.documents:
            raise SetupError(
                f"{self.path} holds {found:,} of {self.manifest.documents:,} documents."
            )

    def extract_style_model(self, folder: Path) -> Path | None:
        """Put the corpus's style model in `folder` and return that, or None if it had none."""
        if not self.manifest.style_model:
            return None
        (folder / STYLE_MODEL_FILE).write_bytes(self._style_model())
        return folder

    def check(self) -> None:
        """Read all of it back."""
        for _ in self.documents():
            pass
        if self.manifest.style_model:
            self._style_model()

    def _style_model(self) -> bytes:
        with _opened(self.path) as archive:
            return archive.read(STYLE_MODEL_FILE)


def read_archive(path: Path) -> Archive:
    with _opened(path) as archive:
        fields = json.loads(archive.read(_MANIFEST_FILE))
        check_format(path, fields["format"])
        return Archive(path, TypeAdapter(Manifest).validate_python(fields))


def write_archive(path: Path, export: Export, made_unix_seconds: float) -> None:
    corpus, recipe = export.corpus, export.corpus.contents.recipe
    manifest = Manifest(
        corpus=corpus.name,
        generation=corpus.generation,
        documents=corpus.contents.documents,
        updated_unix_seconds=corpus.updated_unix_seconds,
        made_unix_seconds=made_unix_seconds,
        encoder=recipe.encoder,
        encoder_fingerprint=recipe.encoder_fingerprint,
        style_model=corpus.contents.style_model,
    )
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        fields = {"format": FORMAT_VERSION, **asdict(manifest)}
        archive.writestr(_MANIFEST_FILE, json.dumps(fields, indent=1))
        if export.style_model:
            archive.writestr(STYLE_MODEL_FILE, export.style_model)
        with archive.open(_DOCUMENTS_FILE, "w", force_zip64=True) as lines:
            for document in export.documents:
                lines.write(_DOCUMENT.dump_json(document) + b"\n")


def check_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise SetupError(
            f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade DAS."
        )


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror or 'it cannot be read'}.") from None
    # zipfile takes some damaged headers for encryption or an unknown method: a RuntimeError.
    except (BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, TypeError, ValueError):
        raise SetupError(f"{path} is damaged, or is no backup of a corpus.") from None
