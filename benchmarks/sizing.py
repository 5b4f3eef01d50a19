"""Indexes a file and searches it, and measures time, memory and disk."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import das
from benchmarks.common import DAS, WORK, report, server

_SAMPLE_SECONDS = 0.1


@dataclass
class Peak:
    """The most resident memory of this process's descendants together, mapped files included."""

    gigabytes: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Sizing:
    """What one corpus took."""

    indexing_seconds: float
    indexing_cpu_seconds: float
    target_seconds: float
    gigabytes: float
    disk_ratio: float
    results: Sequence[das.SearchResult]


@contextmanager
def peak_memory() -> Iterator[Peak]:
    peak = Peak()
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process().children(recursive=True)
                resident = sum(child.memory_info().rss for child in children)
                peak.gigabytes = max(peak.gigabytes, resident / 1e9)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        ended.set()
        watcher.join()


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(title: str, path: Path, text_bytes: int, targets: Sequence[str]) -> Sizing:
    """The first of `targets` opens the corpus, and the others are timed."""
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as home:
        started = time.perf_counter()
        cpu_before = _children_cpu_seconds()
        with peak_memory() as indexing:
            subprocess.run([*DAS, "index", path, "--corpus", "c", "--home", home], check=True)
        indexing_seconds = time.perf_counter() - started
        cpu_seconds = _children_cpu_seconds() - cpu_before
        disk = sum(file.stat().st_blocks for file in Path(home).rglob("*")) * 512

        serve = ("serve", "all", "--home", home, "--listen", "127.0.0.1:0", "--judge", "none")
        with (
            peak_memory() as searching,
            server(*DAS, *serve, "--log-level", "error") as address,
            das.Client(address) as client,
        ):
            started = time.perf_counter()
            client.search("c", targets[0])
            opened = time.perf_counter()
            results = list(client.search_many("c", targets[1:]))
            target_seconds = (time.perf_counter() - opened) / len(results)
    report(
        title,
        f"indexed in {indexing_seconds:.0f} s ({cpu_seconds:.0f} s of CPU) and "
        f"{indexing.gigabytes:.1f} GB; "
        f"{disk / 1e9:.2f} GB on disk, {disk / text_bytes:.1f} times the text; "
        f"opened in {opened - started:.1f} s, and searched in {target_seconds * 1000:.0f} ms a target "
        f"and {searching.gigabytes:.1f} GB",
    )
    return Sizing(
        indexing_seconds=indexing_seconds,
        indexing_cpu_seconds=cpu_seconds,
        target_seconds=target_seconds,
        gigabytes=max(indexing.gigabytes, searching.gigabytes),
        disk_ratio=disk / text_bytes,
        results=results,
    )
