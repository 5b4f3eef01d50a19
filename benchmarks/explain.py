"""Explaining the matches of a text of the largest size, against indexing that text. Both in CPU time."""

import tempfile
import time
from collections.abc import Callable
from statistics import median

import das
import das_local
from benchmarks.common import dataset, report
from das.limits import MAX_DOCUMENT_BYTES

REPEATS = 3
OTHER_TEXTS = 100


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process, which holds all the services."""
    seconds = []
    for _ in range(REPEATS):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return median(seconds)


def main() -> None:
    posts = dataset("blog_dev").documents
    joined = "\n\n".join(post.text for post in posts[OTHER_TEXTS:]).encode()
    large = das.Document("large", joined[:MAX_DOCUMENT_BYTES].decode(errors="ignore"))
    options = das.SearchOptions(explain=True)
    with tempfile.TemporaryDirectory() as home, das_local.start(home, judge="none") as client:
        indexing = cpu_seconds(lambda: client.index("alone", [large], replace=True))
        client.index("posts", [large, *posts[:OTHER_TEXTS]])
        explaining = cpu_seconds(lambda: client.search("posts", large.id, options))
    ratio = explaining / indexing
    report(
        "Explaining 20 matches of a 4 MiB text, against indexing it",
        f"{explaining:.1f} s against {indexing:.1f} s, {ratio:.2f} times",
        "3",
        ratio <= 3,
    )


if __name__ == "__main__":
    main()
