"""Keeps data folders private to their owner, and open in one process at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import platformdirs

from das.errors import SetupError


def default_home() -> Path:
    return Path(os.environ.get("DAS_HOME") or platformdirs.user_data_dir("das")).expanduser()


@contextmanager
def claimed(home: Path, name: str) -> Iterator[Path]:
    """Make the folder `name` under `home` if need be, and hold it until the block ends."""
    folder = home / name
    # The operating system frees the lock when its process dies, however it dies.
    lock = filelock.FileLock(folder / ".lock", blocking=False, thread_local=False)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise SetupError(
            f"Another process is using {home}. Wait for it to end, or share the folder: "
            "run `das serve all`, and give other commands its address with --server."
        ) from None
    except OSError as error:
        raise SetupError(
            f"Cannot use {folder}: {error.strerror}. Set DAS_HOME to a folder that you can write."
        ) from None
    try:
        yield folder
    finally:
        lock.release()
