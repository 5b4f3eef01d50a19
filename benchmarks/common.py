"""What the benchmarks share: their data, their processes and their output."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import das
from das.errors import Refused

#: Holds what takes long to make and is no part of a measurement, such as the dense index.
WORK = Path(os.environ.get("DAS_BENCH_WORK", "build/bench"))
DAS = (sys.executable, "-m", "das_cli")


def data(name: str) -> Path:
    path = Path(os.environ.get("DAS_BENCH_DATA", "data"), f"{name}.jsonl.gz")
    if not path.exists():
        sys.exit(f"{path}: no such file. Name the corpora's folder: make bench DATA=FOLDER")
    return path


def dataset(name: str) -> das.Dataset:
    return das.read_corpus(data(name))


@dataclass(frozen=True)
class Run:
    """One command's output and its cost, with that of the processes that it started."""

    output: str
    messages: str
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float


def timed(*command: object, may_refuse: bool = False) -> Run:
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as messages,
        subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=messages, text=True
        ) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        assert process.stdout
        together = thread.submit(_peak_with_workers, psutil.Process(process.pid))
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        messages.seek(0)
        said = messages.read()
    if os.waitstatus_to_exitcode(status) not in (0, Refused.exit_code if may_refuse else 0):
        sys.exit(f"Failed: {command}\n{said}")
    alone = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    peak = max(alone, together.result())
    return Run(output, said, seconds, usage.ru_utime + usage.ru_stime, peak / 1e9)


def _peak_with_workers(process: psutil.Process) -> int:
    peak = 0
    while process.is_running():
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
        time.sleep(0.5)
    return peak


@contextmanager
def server(*command: object) -> Iterator[str]:
    """Run a process that prints its address last on its first line."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            if not line:
                sys.exit(f"Did not start: {command}")
            yield line.split()[-1]
        finally:
            process.terminate()


def report(what: str, figures: str, target: str = "", met: bool = True) -> None:
    verdict = f"  [target {target}: {'met' if met else 'MISSED'}]" if target else ""
    print(f"{what}: {figures}{verdict}", flush=True)


def percentages(shares: list[float]) -> str:
    return "/".join(f"{100 * share:.1f}" for share in shares)
