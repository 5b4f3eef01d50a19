"""A private folder for the services' sockets. One that a killed process left is cleared by the next."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Short, since a socket's path may have about a hundred bytes.
_PREFIX = "das-run-"


@contextmanager
def socket_folder() -> Iterator[Path]:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        # Another user's, in use, or being cleared by another process.
        with suppress(OSError):
            _clear_if_abandoned(folder)
    # Only its owner can enter it.
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as name, _locked(Path(name), fcntl.LOCK_EX):
        yield Path(name)


def _clear_if_abandoned(folder: Path) -> None:
    """An empty one stays: its process may be about to lock it."""
    entries = list(folder.iterdir())
    if entries and not folder.is_symlink() and all(entry.is_socket() for entry in entries):
        with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            for entry in entries:
                entry.unlink()
            folder.rmdir()


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    """The operating system frees the lock when its process dies, however it dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
