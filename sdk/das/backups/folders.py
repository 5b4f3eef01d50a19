"""Reads and writes a folder of backups. It passes over every file that it did not name itself."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter

from das._types import Erasure, Export
from das.backups.archives import FORMAT_VERSION, Archive, check_format, read_archive, write_archive
from das.errors import Conflict, SetupError
from das.files import writing

_ERASURES_FILE = "erasures.json"
_LOCK_FILE = ".das-backup.lock"
_UNFINISHED_FOLDER = ".das-backup.unfinished"
_ARCHIVE_NAME = re.compile(r"(?P<corpus>.+)-(?P<time>\d{8}T\d{6}\.\d{6}Z)\.zip")


@dataclass(frozen=True)
class ErasureRecord:
    """What a folder knows of erasures, so that it outlives the catalog."""

    #: When the catalog was last asked. None where the folder has no record.
    as_of_unix_seconds: float | None = None
    erasures: Sequence[Erasure] = ()


@dataclass(frozen=True)
class BackupFolder:
    """The backups of one deployment."""

    path: Path

    def files(self) -> dict[str, list[Path]]:
        """Return each corpus's backups, oldest first."""
        found: dict[str, list[Path]] = {}
        with writing(self.path):
            for path in sorted(self.path.iterdir()):
                if name := _ARCHIVE_NAME.fullmatch(path.name):
                    found.setdefault(name["corpus"], []).append(path)
        return found

    def read_erasures(self) -> ErasureRecord:
        path = self.path / _ERASURES_FILE
        if not path.exists():
            return ErasureRecord()
        try:
            with writing(path):
                fields = json.loads(path.read_bytes())
            check_format(path, fields["format"])
            return TypeAdapter(ErasureRecord).validate_python(fields)
        except (KeyError, TypeError, ValueError):
            raise SetupError(
                f"{path} is damaged. Put a copy in its place, or delete it. Without it, only the "
                "catalog keeps a restore from bringing back what was erased."
            ) from None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Make the folder if need be, and keep other backups out of it. Every write needs this."""
        with writing(self.path):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (self.path / _LOCK_FILE).open("w")
        with lock, writing(self.path):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict(f"Another backup is writing to {self.path}.") from None
            # What a killed backup left holds texts too.
            shutil.rmtree(self.path / _UNFINISHED_FOLDER, ignore_errors=True)
            yield

    def write_erasures(self, record: ErasureRecord) -> None:
        content = json.dumps({"format": FORMAT_VERSION, **asdict(record)})
        self._write(_ERASURES_FILE, lambda path: path.write_text(content))

    def add(self, export: Export, now: float) -> Path:
        """Write a backup. It takes its name once it has been read back."""

        def fill(path: Path) -> None:
            write_archive(path, export, now)
            read_archive(path).check()

        time = f"{datetime.fromtimestamp(now, UTC):%Y%m%dT%H%M%S.%fZ}"
        return self._write(f"{export.corpus.name}-{time}.zip", fill)

    def delete(self, archive: Archive) -> None:
        with writing(archive.path):
            archive.path.unlink()

    def _write(self, name: str, fill: Callable[[Path], object]) -> Path:
        """Write a private file whole, and wait until it is on the disk, since older ones may go next."""
        unfinished = self.path / _UNFINISHED_FOLDER / name
        with writing(self.path / name):
            unfinished.parent.mkdir(mode=0o700)
            try:
                unfinished.touch(mode=0o600)
                fill(unfinished)
                _sync(unfinished)
                unfinished.replace(self.path / name)
                _sync(self.path)
            finally:
                shutil.rmtree(unfinished.parent)
        return self.path / name


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
