"""How indexing and retrieval grow from 15,000 documents to 106,384."""

import random
import tempfile
import time

import das_local
from benchmarks.common import DAS, data, dataset, report, timed

TARGETS = 300


def measure(name: str) -> tuple[float, float, float]:
    """Seconds to index, gigabytes at the peak, and seconds to retrieve for one target."""
    targets = random.Random(0).sample(sorted(dataset(name).authors), TARGETS + 1)
    with tempfile.TemporaryDirectory() as home:
        run = timed(*DAS, "index", data(name), "--corpus", "c", "--home", home)
        with das_local.start(home, judge="none") as client:
            client.search("c", targets.pop())
            started = time.perf_counter()
            list(client.search_many("c", targets))
            return run.seconds, run.peak_gigabytes, (time.perf_counter() - started) / TARGETS


def main() -> None:
    (small, _, quick), (large, memory, slow) = measure("blog_dev"), measure("blog_train")
    report(
        "Indexing",
        f"{large:.0f} s against {small:.1f} s, {large / small:.1f} times",
        "9",
        large <= 9 * small,
    )
    report("Memory to index blog_train", f"{memory:.1f} GB", "6", memory <= 6)
    report(
        "Retrieving",
        f"{slow * 1000:.0f} ms against {quick * 1000:.1f} ms, {slow / quick:.1f} times",
        "9",
        slow <= 9 * quick,
    )


if __name__ == "__main__":
    main()
