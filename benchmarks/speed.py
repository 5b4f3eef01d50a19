"""Whole commands from a cold start. The audit is timed against scikit-learn on as many targets."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import DAS, Run, data, dataset, report, timed

TARGETS = 3000
REPEATS = 3


def _seconds(runs: list[Run]) -> float:
    return median(run.seconds for run in runs)


def main() -> None:
    blogs = data("blog_dev")
    corpus = dataset("blog_dev")
    with tempfile.TemporaryDirectory() as home:
        audit = (*DAS, "audit", blogs, "--judge", "none", "--home", home)
        # The first run after an installation compiles the kernels.
        timed(*audit, "--authors", 50)
        alone = []
        default = []
        theirs = []
        for _ in range(REPEATS):
            alone.append(timed(*audit, "--queries", TARGETS, "--adversary", "text"))
            default.append(timed(*audit))
            theirs.append(timed(sys.executable, "-m", "benchmarks.tfidf", blogs, TARGETS))
        for what, ours, most in (("Text adversary", alone, 0.7), ("Default audit", default, 1.0)):
            ratio = _seconds(ours) / _seconds(theirs)
            report(
                f"{what} against TF-IDF",
                f"{_seconds(ours):.1f} s against {_seconds(theirs):.1f} s, {ratio:.2f} times, "
                f"in {ours[0].peak_gigabytes:.1f} GB",
                str(most),
                ratio <= most,
            )

        where = ("--corpus", "blogs", "--home", home)
        timed(*DAS, "index", blogs, *where)
        draft, *others = dataset("blog_train").documents[:10]
        Path(home, "mine").mkdir()
        for document in (draft, *others):
            Path(home, "mine", f"{document.id}.txt").write_text(document.text, encoding="utf-8")
        check = ("check", f"{home}/mine/{draft.id}.txt", "--mine", f"{home}/mine")
        search = ("search", "--id", corpus.documents[0].id, "--no-cache")
        bare = _seconds([timed(*DAS, "--version") for _ in range(REPEATS)])
        for what, command, most in (
            ("Search without a judge", (*search, "--judge", "none"), 2),
            ("Check without a judge", (*check, "--judge", "none"), 3),
            ("Search with the likelihood judge", (*search, "--judge", "likelihood"), 30),
        ):
            seconds = _seconds([timed(*DAS, *command, *where) for _ in range(REPEATS)])
            report(
                what,
                f"{seconds:.1f} s, where `das --version` takes {bare:.2f} s",
                f"{most} s",
                seconds <= most,
            )


if __name__ == "__main__":
    main()
