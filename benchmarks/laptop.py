"""The audit and `das protect` on 100,000 posts, as ratios against smaller runs of the same commands.

Name some of the parts as arguments: audit, protect, growth, server. Memory is that of a command and
its workers together. The protection finds names by its rules, as on a bare install.
"""

import json
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmarks.common import DAS, Run, data, dataset, report, server, timed

SMALL_TEXTS = 1000
_FORECAST = re.compile(r"Expect about ([\d.]+) (s|min|h) and ([\d.]+) GB")
_SECONDS = {"s": 1, "min": 60, "h": 3600}


def _describe(run: Run) -> str:
    return f"{run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU and {run.peak_gigabytes:.1f} GB"


def _check_forecast(what: str, run: Run) -> None:
    if found := _FORECAST.search(run.messages):
        times = float(found[1]) * _SECONDS[found[2]] / run.seconds
        memory = float(found[3]) / run.peak_gigabytes
        figures = f"{times:.2f} times the time, and {memory:.2f} times the memory"
        is_near = all(0.5 <= ratio <= 2 for ratio in (times, memory))
        report(f"{what}, its forecast", figures, "a factor of two", is_near)


@cache
def _audit(name: str) -> Run:
    run = timed(*DAS, "audit", data(name))
    report(f"Audit of {name}", _describe(run))
    _check_forecast(f"Audit of {name}", run)
    return run


def _protect(what: str, corpus: Path, folder: Path, *options: str) -> Run:
    bare = ("--name-model", "none", "--meaning-model", "none", "--format", "json")
    out = ("--out", folder / "release.jsonl")
    run = timed(*DAS, "protect", corpus, *out, *bare, *options, may_refuse=True)
    found = json.loads(run.output)
    outcome = f"{'passes' if found['met'] else 'refused'}, sample {found['sample']}"
    low, high = found["after"]["intervals"]["named"]
    named = f"named {found['after']['named']:.1%} ({low:.1%} to {high:.1%})"
    report(what, f"{_describe(run)}; {outcome}, {named}, {found['words_kept']:.1%} of the words")
    _check_forecast(what, run)
    return run


def _first_authors(texts: int, folder: Path) -> Path:
    """Write whole authors of `blog_dev`, who have ten posts each."""
    blogs = dataset("blog_dev")
    ordered = sorted(blogs, key=lambda one: sorted(blogs.authors[one.id]))[:texts]
    rows = ({"text": one.text, "author": min(blogs.authors[one.id])} for one in ordered)
    path = folder / f"{texts}.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return path


def audit(folder: Path) -> None:
    small, large = _audit("blog_dev"), _audit("blog_train")
    ratio = large.seconds / small.seconds
    figures = f"{ratio:.1f} times as long, in {large.peak_gigabytes:.1f} GB"
    is_met = ratio <= 8 and large.peak_gigabytes <= 6
    report("Audit of blog_train against blog_dev", figures, "8, in 6 GB", is_met)


def protect(folder: Path) -> None:
    audited = _audit("blog_train")
    run = _protect("Passages of blog_train", data("blog_train"), folder, "--passages")
    ratio = run.seconds / audited.seconds
    figures = f"{ratio:.1f} times as long, in {run.peak_gigabytes:.1f} GB"
    report("Against its audit", figures, "10, in 8 GB", ratio <= 10 and run.peak_gigabytes <= 8)


def growth(folder: Path) -> None:
    for cure, options in (("Passages", ["--passages"]), ("Whole texts", [])):
        small, large = (
            _protect(f"{cure}, {texts:,} posts", _first_authors(texts, folder), folder, *options)
            for texts in (SMALL_TEXTS, 10 * SMALL_TEXTS)
        )
        ratio = large.cpu_seconds / small.cpu_seconds
        report(f"{cure}, ten times the texts", f"{ratio:.1f} times the CPU", "13", ratio <= 13)


def beside_a_server(folder: Path) -> None:
    """Compare how the client's memory grows with the texts, with a server and without."""
    serve = ("serve", "all", "--home", folder / "home", "--listen", "127.0.0.1:0")
    corpora = ("blog_dev", "blog_train")
    with server(*DAS, *serve, "--judge", "none", "--log-level", "error") as address:
        small, large = (timed(*DAS, "audit", data(one), "--server", address) for one in corpora)
    report("The client of a server", f"{_describe(small)}, and {_describe(large)}")
    alone = _audit("blog_train").peak_gigabytes - _audit("blog_dev").peak_gigabytes
    ratio = (large.peak_gigabytes - small.peak_gigabytes) / alone
    report("Its growth in memory", f"{ratio:.2f} of that without a server", "0.5", ratio <= 0.5)


PARTS: dict[str, Callable[[Path], None]] = {
    "audit": audit,
    "protect": protect,
    "growth": growth,
    "server": beside_a_server,
}


def main() -> None:
    # The first run after an installation compiles the kernels.
    timed(*DAS, "audit", data("blog_dev"), "--authors", 50)
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
