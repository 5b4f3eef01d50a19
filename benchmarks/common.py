"""What the benchmarks share: their data, their processes and their output."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import das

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
    output: str
    seconds: float
    peak_gigabytes: float


def timed(*command: object) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(output, time.perf_counter() - started, usage.ru_maxrss * unit / 1e9)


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
