"""What this machine offers a long run: its memory and its pace."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from das.errors import InvalidInput
from das_linking.features.counts import count_features

_MEMORY_VARIABLE = "DAS_MEMORY_GB"
_GROUPS = Path("/sys/fs/cgroup")
_OWN_GROUPS = Path("/proc/self/cgroup")
# What the probe takes on a core that has the pace of the forecasts' constants.
_PROBE_SECONDS = 0.0048


def memory_bytes() -> float:
    """Find the memory that this process may use: the machine's, or less under a container's limit."""
    if stated := os.environ.get(_MEMORY_VARIABLE):
        if not stated.replace(".", "", 1).isdecimal():
            raise InvalidInput(f"{_MEMORY_VARIABLE} takes a number of gigabytes, such as 12.")
        return float(stated) * 1e9
    return min([psutil.virtual_memory().total, *_linux_limits()])


def slowness() -> float:
    """Time a small piece of the real work. It gives 2 on a core of half the forecasts' pace."""
    texts = [" ".join(f"{n * (text + 7919) % 4999:x}" for n in range(250)) for text in range(50)]
    seconds = []
    for _ in range(5):
        started = time.thread_time()
        count_features(texts)
        seconds.append(time.thread_time() - started)
    return max(min(seconds) / _PROBE_SECONDS, 0.25)


def _linux_limits() -> Iterator[int]:
    """Yield the limits of `ulimit -v`, and of each control group that this process is within."""
    if sys.platform != "linux":
        return
    address_space, _ = psutil.Process().rlimit(psutil.RLIMIT_AS)
    if address_space != psutil.RLIM_INFINITY:
        yield address_space
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        # Version 2 names no controller, and has one tree for them all.
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            file = _GROUPS / controllers / folder / name
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdecimal():
                yield int(limit)
