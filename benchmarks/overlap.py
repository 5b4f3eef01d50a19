"""How much longer a paper-sized search takes than its endpoint makes it wait."""

import sys
import tempfile
import time
from statistics import median

import das
import das_local
from benchmarks.common import dataset, report, server

SECONDS = 0.1
IN_FLIGHT = 32


def main() -> None:
    documents = dataset("blog_dev").documents[:2001]
    with (
        server(sys.executable, "-m", "benchmarks.endpoint", SECONDS) as url,
        tempfile.TemporaryDirectory() as home,
    ):
        judge = das_local.JudgeSpec(name="slow", kind="remote", url=url, concurrency=IN_FLIGHT)
        with das_local.start(home, judges=[judge]) as client:
            client.index("blogs", documents)
            ratios = []
            for target in documents[:3]:
                started = time.perf_counter()
                result = client.search(
                    "blogs", target.id, das.SearchOptions(tournament=das.Tournament.PAPER)
                )
                waiting = result.judge_calls * SECONDS / IN_FLIGHT
                ratios.append((time.perf_counter() - started) / waiting)
    figures = (
        f"{median(ratios):.2f} times the {waiting:.2f} s that {result.judge_calls} calls must wait "
        f"(worst {max(ratios):.2f})"
    )
    report("Paper-sized search", figures, "1.5", median(ratios) <= 1.5)


if __name__ == "__main__":
    main()
