"""One client's searches while another token floods `das serve all`, against their usual time.

python -m benchmarks.flood [KIND...]

For each kind of flood, quiet and flooded spells alternate. The flooder is a process of its own, at
the lowest priority, since a real one would not use the server's cores.
"""

import math
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import das
from benchmarks.common import DAS, dataset, report, server
from das.errors import Overloaded

CORPUS = "blogs"
DOCUMENTS = 3000
ENDPOINT_SECONDS = 0.2
SPELLS = 2
SPELL_SECONDS = 2.0
RAMP_SECONDS = 1.5
# Between two searches, in multiples of the usual time. Without a pause, the fair share is a half.
PAUSE = 3
PLAIN = das.SearchOptions(judge="none")
# Two rounds, of six groups and of two.
JUDGED = das.SearchOptions(
    tournament=das.Tournament.PAPER, pool=60, top_k=5, trials=1, no_cache=True
)

Documents = Sequence[das.Document]


def ids(documents: Documents, count: int) -> list[str]:
    return [document.id for document in random.sample(documents, count)]


def search(client: das.Client, documents: Documents) -> Iterator[object]:
    return client.search_many(CORPUS, ids(documents, 1), PLAIN)


def search_in_bulk(client: das.Client, documents: Documents) -> Iterator[object]:
    return client.search_many(CORPUS, ids(documents, 100), PLAIN)


def search_with_judge(client: das.Client, documents: Documents) -> Iterator[object]:
    return client.search_many(CORPUS, ids(documents, 1), JUDGED)


def submit(client: das.Client, documents: Documents) -> Iterator[object]:
    yield client.submit(CORPUS, ids(documents, 100), PLAIN)


def upload(client: das.Client, documents: Documents) -> Iterator[object]:
    yield client.index(f"flood-{threading.get_ident()}", documents[:500], replace=True)


def upload_nothing(client: das.Client, documents: Documents) -> Iterator[object]:
    never: Iterator[das.Document] = iter(threading.Event().wait, True)  # type: ignore[arg-type]
    yield client.index(f"flood-{threading.get_ident()}", never)


def list_corpora(client: das.Client, documents: Documents) -> Iterator[object]:
    yield client.corpora()


@dataclass(frozen=True)
class Flood:
    """Threads that each repeat one call without a pause, even when it is refused."""

    description: str
    threads: int
    call: Callable[[das.Client, Documents], Iterator[object]]
    #: Of the searches that are timed.
    options: das.SearchOptions = PLAIN


FLOODS = {
    "searches": Flood("100 searches at once", 100, search),
    "bulk": Flood("16 searches of 100 targets", 16, search_in_bulk),
    "jobs": Flood("Jobs of 100 targets", 4, submit),
    "uploads": Flood("16 uploads of 500 texts", 16, upload),
    "idle": Flood("16 idle uploads", 16, upload_nothing),
    "listings": Flood("100 listings at once", 100, list_corpora),
    "judged": Flood("16 judged searches", 16, search_with_judge, JUDGED),
}


def flood(kind: str, address: str, token: str, documents: Documents, begun: Any) -> None:
    os.nice(19)
    client = das.Client(address, token=token)

    def repeat() -> None:
        while True:
            with begun.get_lock():
                begun.value += 1
            try:
                with suppress(Overloaded):
                    list(FLOODS[kind].call(client, documents))
            except das.DasError as error:
                print(f"The flood failed: {error}", file=sys.stderr)
                os._exit(1)

    for _ in range(FLOODS[kind].threads):
        threading.Thread(target=repeat).start()


@contextmanager
def flooding(kind: str, address: str, token: str, documents: Documents) -> Iterator[None]:
    processes = multiprocessing.get_context("spawn")
    begun = processes.Value("q", 0)
    flooder = processes.Process(target=flood, args=(kind, address, token, documents, begun))
    flooder.start()
    try:
        while flooder.is_alive() and begun.value < FLOODS[kind].threads:
            time.sleep(0.05)
        time.sleep(RAMP_SECONDS)
        yield
        if not flooder.is_alive():
            sys.exit("The flood ended early, so these times would prove nothing.")
    finally:
        flooder.kill()
        flooder.join()
    with das.Client(address, token=token) as client:
        for job in client.jobs():
            client.delete_job(job.id)
    # Jobs and builds take a moment to stop, and must not slow the next quiet spell.
    time.sleep(2 if kind in ("jobs", "uploads") else 0.5)


def search_seconds(client: das.Client, target: str, options: das.SearchOptions) -> float:
    started = time.perf_counter()
    try:
        client.search(CORPUS, target, options)
    except das.DasError:
        return math.inf
    return time.perf_counter() - started


def measure(kind: str, client: das.Client, flooder_token: str, documents: Documents) -> None:
    options = FLOODS[kind].options
    targets = (document.id for document in random.Random(kind).sample(documents, len(documents)))
    quiet: list[float] = []
    flooded: list[float] = []
    for _ in range(SPELLS):
        spell: list[str] = []
        ends = time.monotonic() + SPELL_SECONDS
        while time.monotonic() < ends or len(spell) < 3:
            spell.append(next(targets))
            quiet.append(search_seconds(client, spell[-1], options))
            time.sleep(PAUSE * statistics.median(quiet))
        with flooding(kind, client.address, flooder_token, documents):
            for target in spell:
                flooded.append(search_seconds(client, target, options))
                time.sleep(PAUSE * statistics.median(quiet))
    usual = statistics.median(quiet)
    median = statistics.median(flooded)
    report(
        FLOODS[kind].description,
        f"a search takes {1000 * median:.0f} ms against {1000 * usual:.0f}, {median / usual:.2f} "
        f"times. The slowest of {len(flooded)}: {1000 * max(flooded):.0f} ms against "
        f"{1000 * max(quiet):.0f}",
        "2, and no failure",
        median <= 2 * usual and max(flooded) < math.inf,
    )


def make_token(name: str, file: str) -> str:
    actions = ["--action=search", "--action=index", "--action=delete"]
    command = [*DAS, "token", name, "--tokens", file, "--corpus", "*", *actions]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def main(kinds: Sequence[str]) -> None:
    if set(kinds) - FLOODS.keys():
        sys.exit(f"The kinds of flood are: {', '.join(FLOODS)}.")
    documents = list(dataset("blog_dev").documents[:DOCUMENTS])
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        tokens = f"{home}/tokens.toml"
        token = make_token("searcher", tokens)
        flooder_token = make_token("flooder", tokens)
        url = stack.enter_context(
            server(sys.executable, "-m", "benchmarks.endpoint", ENDPOINT_SECONDS)
        )
        options = ("--home", home, "--tokens", tokens, "--judge-url", url, "--log-level", "error")
        address = stack.enter_context(
            server(*DAS, "serve", "all", "--listen", "127.0.0.1:0", *options)
        )
        with das.Client(address, token=flooder_token) as client:
            client.index(CORPUS, documents)
            client.search(CORPUS, documents[0].id, JUDGED)
        with das.Client(address, token=token, timeout=20) as client:
            for kind in kinds or FLOODS:
                measure(kind, client, flooder_token, documents)


if __name__ == "__main__":
    main(sys.argv[1:])
