"""Starts the processes in which Edge writes, or reads what no checksum vouches for.

Edge writes through memory maps, so a full disk kills its process with SIGBUS. It also holds the GIL
for seconds while it builds an index, and for ever on some damaged files.
"""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def start_child(module: str, folder: Path, *arguments: object) -> "subprocess.Popen[bytes]":
    """Run a module of this package. It holds the folder for as long as it lives."""
    command = [sys.executable, "-P", "-m", f"{__package__}.{module}", folder, *arguments]
    with held(folder) as descriptor:
        return subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.PIPE,
            # Edge's own messages can quote a payload.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            pass_fds=[descriptor],
            # Ctrl-C is for the parent, which then ends the child.
            start_new_session=True,
        )


@contextmanager
def held(folder: Path) -> Iterator[int]:
    """Wait until no child holds the folder.

    One whose parent was killed may go on for some seconds.
    """
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)
