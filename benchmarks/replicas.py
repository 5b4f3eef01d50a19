"""The throughput of two judge replicas against one, each capped and waiting on a slow endpoint."""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import das
from benchmarks.common import DAS, dataset, report, server

SECONDS = 0.2
CAP = 4
CLIENTS = 8
# The endpoint guesses, and the adaptive tournament would soon stop calling it.
# Two trials are about its most calls. In one, starting up would be a tenth of the time.
OPTIONS = das.SearchOptions(tournament=das.Tournament.PAPER, trials=2)


def main() -> None:
    documents = dataset("blog_dev").documents[:500]
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:

        def serve(service: str, *options: object) -> str:
            return stack.enter_context(
                server(
                    *DAS,
                    "serve",
                    service,
                    "--listen",
                    "127.0.0.1:0",
                    "--log-level",
                    "error",
                    *options,
                )
            )

        url = stack.enter_context(server(sys.executable, "-m", "benchmarks.endpoint", SECONDS))
        judges = [serve("judge", "--judge-url", url, "--judge-concurrency", CAP) for _ in range(2)]
        embedder = serve("embedder")
        rates = []
        for count in (1, 2):
            # A store belongs to one catalog, so each orchestrator has a retriever of its own.
            own_home = f"{home}/{count}"
            address = serve(
                "orchestrator",
                "--home",
                own_home,
                "--judge-address",
                ",".join(judges[:count]),
                "--embedder-address",
                embedder,
                "--retriever-address",
                serve("retriever", "--home", own_home),
            )
            with das.Client(address) as client, ThreadPoolExecutor(CLIENTS) as threads:
                client.index("blogs", documents)
                started = time.perf_counter()
                searches = [
                    threads.submit(client.search, "blogs", target.id, OPTIONS)
                    for target in documents[:CLIENTS]
                ]
                rates.append(
                    sum(search.result().judge_calls for search in searches)
                    / (time.perf_counter() - started)
                )
    one, two = rates
    report(
        "Two judge replicas",
        f"{two:.1f} calls a second against {one:.1f}, {two / one:.2f} times",
        "1.8",
        two >= 1.8 * one,
    )


if __name__ == "__main__":
    main()
