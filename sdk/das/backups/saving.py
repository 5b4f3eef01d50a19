"""Backs up each corpus that has changed, and deletes the backups whose time is up."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from das._client.client import Client
from das._types import Corpus
from das.backups.archives import Archive, read_archive
from das.backups.erasures import Erasures
from das.backups.folders import BackupFolder, ErasureRecord
from das.errors import DasError, SetupError

_DAY = 86_400


@dataclass
class Saved:
    """What a backup did."""

    written: list[Path] = field(default_factory=list)
    #: The backups that already held a corpus as it is, and were read back.
    current: list[Path] = field(default_factory=list)
    deleted: list[Path] = field(default_factory=list)
    #: Each corpus that has no current backup, and each file that no time limit reaches, with why.
    faults: list[str] = field(default_factory=list)

    @contextmanager
    def noting_faults(self, subject: str) -> Iterator[None]:
        """Note a failure and go on, so that one corpus or file does not hold up the others."""
        try:
            yield
        except DasError as error:
            if (fault := f"{subject}{error}") not in self.faults:
                self.faults.append(fault)


def back_up(client: Client, folder: BackupFolder, keep_days: float) -> Saved:
    """Bring the folder up to date. A backup goes `keep_days` after it ceased to be current."""
    saved = Saved()
    with folder.held():
        # First too, so that neither a full disk nor a server that is away prolongs a backup's life.
        recorded = folder.read_erasures().erasures
        _delete_expired(folder, Erasures(recorded), keep_days, saved)

        # In this order, so that a corpus that is deleted meanwhile is not taken for lost.
        corpora = client.corpora()
        now = time.time()
        erasures = Erasures([*recorded, *client.erasures()])
        folder.write_erasures(ErasureRecord(now, list(erasures)))
        for corpus in corpora:
            with saved.noting_faults(f"The corpus {corpus.name} was not backed up. "):
                _back_up_corpus(client, folder, corpus, saved)
        _delete_expired(folder, erasures, keep_days, saved)

        files = folder.files()
        for name in sorted(files.keys() - {corpus.name for corpus in corpora}):
            _report_if_lost(files[name][-1], erasures, saved)
        # The hash of an id can confirm a guess, so it goes with the corpus's last backup.
        needed = [one for one in erasures if one.corpus in files or not one.id_hash]
        folder.write_erasures(ErasureRecord(now, needed))
    return saved


def _back_up_corpus(client: Client, folder: BackupFolder, corpus: Corpus, saved: Saved) -> None:
    paths = folder.files().get(corpus.name)
    newest = _if_whole(paths[-1]) if paths else None
    if newest and newest.manifest.generation == corpus.generation:
        saved.current.append(newest.path)
    else:
        saved.written.append(folder.add(client.export(corpus.name), time.time()))


def _delete_expired(
    folder: BackupFolder, erasures: Erasures, keep_days: float, saved: Saved
) -> None:
    limit = time.time() - keep_days * _DAY
    for paths in folder.files().values():
        archives = []
        for path in paths:
            with saved.noting_faults("This file is kept, and may hold erased texts: "):
                archives.append(read_archive(path))
        for archive in _expired(archives, erasures, limit):
            folder.delete(archive)
            saved.deleted.append(archive.path)


def _expired(archives: Sequence[Archive], erasures: Erasures, limit: float) -> Iterator[Archive]:
    """Yield those of a corpus's backups, oldest first, that ceased to be current before `limit`.

    The last whole backup of a corpus stays until the corpus is recorded as deleted.
    """
    for position, archive in enumerate(archives, 1):
        name, updated = archive.manifest.corpus, archive.manifest.updated_unix_seconds
        deleted = erasures.deletion(name, updated)
        if deleted is not None and deleted <= limit:
            yield archive
        elif later := archives[position:]:
            ends = [later[0].manifest.made_unix_seconds, *erasures.removals(name, updated).values()]
            if min(ends) <= limit and _if_whole(later[-1].path):
                yield archive


def _report_if_lost(newest: Path, erasures: Erasures, saved: Saved) -> None:
    """Report a corpus that the deployment does not list, unless it is recorded as deleted."""
    with suppress(SetupError):
        manifest = read_archive(newest).manifest
        if erasures.deletion(manifest.corpus, manifest.updated_unix_seconds) is None:
            saved.faults.append(
                f"The deployment has no corpus {manifest.corpus}, and no record of deleting it, so "
                f"{newest} is kept. Restore it, or delete its backups."
            )


def _if_whole(path: Path) -> Archive | None:
    try:
        archive = read_archive(path)
        archive.check()
    except SetupError:
        return None
    return archive
