"""`das inspect` from a cold start, against a script that only parses the same file."""

import sys
from statistics import median

from benchmarks.common import DAS, data, report, timed

REPEATS = 5
_PARSE = "import gzip, json, sys; print(sum(1 for _ in map(json.loads, gzip.open(sys.argv[1]))))"


def main() -> None:
    for name in ("email", "blog_dev", "blog_train"):
        ours = []
        theirs = []
        for _ in range(REPEATS):
            ours.append(timed(*DAS, "inspect", data(name)))
            theirs.append(timed(sys.executable, "-c", _PARSE, data(name)))
        seconds = median(run.seconds for run in ours)
        parsing = median(run.seconds for run in theirs)
        report(
            f"Inspecting {name}, {int(theirs[0].output):,} texts",
            f"{seconds:.1f} s, {seconds / parsing:.1f} times parsing alone, "
            f"in {ours[0].peak_gigabytes:.2f} GB",
        )


if __name__ == "__main__":
    main()
