"""How indexing and retrieval grow from 15,000 documents to 106,384."""

import random
import tempfile
import time
from pathlib import Path

import das_local
from benchmarks.common import DAS, Run, data, dataset, report, timed

TARGETS = 300


def measure(name: str) -> tuple[Run, float]:
    """The indexing, and the seconds to retrieve for one target."""
    targets = random.Random(0).sample(sorted(dataset(name).authors), TARGETS + 1)
    with tempfile.TemporaryDirectory() as home:
        run = timed(*DAS, "index", data(name), "--corpus", "c", "--home", home)
        disk = sum(path.stat().st_blocks for path in Path(home).rglob("*")) * 512 / 1e9
        with das_local.start(home, judge="none") as client:
            client.search("c", targets.pop())
            started = time.perf_counter()
            list(client.search_many("c", targets))
            each = (time.perf_counter() - started) / TARGETS
    report(
        name,
        f"indexed in {run.seconds:.0f} s and {run.peak_gigabytes:.1f} GB, {disk:.1f} GB on disk, "
        f"{each * 1000:.0f} ms a target",
    )
    return run, each


def main() -> None:
    (small, quick), (large, slow) = measure("blog_dev"), measure("blog_train")
    growth, memory = large.seconds / small.seconds, large.peak_gigabytes
    report("Indexing", f"{growth:.1f} times as long", "9", growth <= 9)
    report("Memory to index blog_train", f"{memory:.1f} GB", "6", memory <= 6)
    report("Retrieving", f"{slow / quick:.1f} times as long", "9", slow <= 9 * quick)


if __name__ == "__main__":
    main()
