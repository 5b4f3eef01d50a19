"""Real processes and a real PostgreSQL, disturbed."""

import asyncio
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest

from benchmarks.endpoint import completion, listening, ranked
from das import Client, SearchOptions, Tournament
from das.errors import DeadlineExceeded, Overloaded, Unavailable
from das_local._loop import entered
from tests.support import speeches
from tests.support.commands import Command, eventually, free_port
from tests.support.endpoint import Endpoint
from tests.support.speeches import ranking

pytestmark = pytest.mark.slow

IDS = [document.id for document in speeches.documents()]
IN_FLIGHT = 2
# A tournament whose calls are known beforehand: eight groups, twice.
FIXED = SearchOptions(tournament=Tournament.PAPER, trials=2)
CALLS = 16
STATUS = {"DAS_STATUS_LISTEN": "127.0.0.1:0"}


class Cluster:
    def __init__(self, das, endpoint, url, database):
        self.das, self.endpoint = das, endpoint
        self.settings = {
            "DAS_JUDGE_URL": url,
            "DAS_JUDGE_CONCURRENCY": IN_FLIGHT,
            "DAS_DATABASE_URL": database,
            "DAS_LEASE_SECONDS": 4,
            **STATUS,
        }
        self.servers = {}
        for name in ("embedder", "retriever", "judge", "orchestrator"):
            self.servers[name] = self.another(name)
            self.settings[f"DAS_{name.upper()}_ADDRESS"] = self.servers[name].address
        self.client = Client(self.servers["orchestrator"].address)
        self.client.index("c", speeches.dataset())

    def another(self, name, **changes):
        return self.das.serve(name, **self.settings | changes)

    def restart(self, name):
        self.servers[name] = self.another(name, listen=self.servers[name].address)

    def stall_after(self, calls):
        """Answer so many calls, and hold the others until `go_on`."""
        self.endpoint.reset()
        self.open = False
        self.stored_before = self.stored_verdicts()

        async def answer(body):
            held = len(self.endpoint.bodies) > calls
            while held and not self.open:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            return completion(ranked(body))

        self.endpoint.default = answer

    def wait_until_stalled(self, calls):
        eventually(lambda: len(self.endpoint.bodies) == calls + IN_FLIGHT)
        # The judge sends its next calls before the orchestrator has stored the last answers.
        eventually(lambda: self.stored_verdicts() >= self.stored_before + calls)

    def stored_verdicts(self):
        with psycopg.connect(self.settings["DAS_DATABASE_URL"]) as connection:
            query = "SELECT count(*) FROM verdicts WHERE value -> 'order' IS NOT NULL"
            return connection.execute(query).fetchone()[0]

    def go_on(self):
        self.open = True


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres_server):
    endpoint = Endpoint()
    with (
        entered(listening(endpoint.handle)) as url,
        Command(tmp_path_factory.mktemp("cluster")) as das,
    ):
        yield Cluster(das, endpoint, url, postgres_server.database())


@pytest.mark.parametrize(
    ("seed", "victim", "as_job"),
    [
        (1, "judge", True),
        (2, "retriever", True),
        (3, "orchestrator", True),
        (4, "orchestrator", False),
    ],
)
def test_kill_9_in_mid_search_gives_the_same_ranking_and_repeats_only_calls_in_flight(
    cluster, seed, victim, as_job
):
    options, targets = replace(FIXED, seed=seed, excerpt_characters=20), IDS[:2]
    cluster.stall_after(8)
    with ThreadPoolExecutor() as threads:
        stream = (
            cluster.client.watch(cluster.client.submit("c", targets, options).id)
            if as_job
            else cluster.client.search_many("c", targets, options)
        )
        results = threads.submit(list, stream)
        cluster.wait_until_stalled(8)
        cluster.servers[victim].kill()
        if victim == "orchestrator":
            eventually(lambda: cluster.endpoint.in_flight == 0)
        cluster.go_on()
        cluster.restart(victim)
        disturbed = results.result(timeout=120)
    calls = [json.dumps(body) for body in cluster.endpoint.bodies]
    assert len(set(calls)) == 2 * CALLS
    assert len(calls) == 2 * CALLS + IN_FLIGHT * (victim != "retriever")
    undisturbed = cluster.client.search_many("c", targets, replace(options, no_cache=True))
    assert list(map(ranking, disturbed)) == list(map(ranking, undisturbed))


def test_another_replica_takes_over_a_dead_ones_job(cluster):
    cluster.stall_after(8)
    job = cluster.client.submit("c", IDS[:1], replace(FIXED, seed=5))
    cluster.wait_until_stalled(8)
    other = cluster.another("orchestrator")
    cluster.servers["orchestrator"].kill()
    eventually(lambda: cluster.endpoint.in_flight == 0)
    cluster.go_on()
    with Client(other.address) as client:
        (result,) = client.watch(job.id)
    assert (result.cached_calls, result.judge_calls) == (8, CALLS - 8)
    other.kill()
    cluster.restart("orchestrator")
    cluster.client = Client(cluster.servers["orchestrator"].address)


def test_a_deadline_cancels_the_calls_to_the_endpoint(cluster):
    cluster.stall_after(0)
    # On a busy machine, a short deadline passes before the first call.
    for seconds in (2, 10, 50):
        client = Client(cluster.client.address, timeout=seconds)
        with client, pytest.raises(DeadlineExceeded):
            client.search("c", IDS[0], SearchOptions(seed=6))
        if cluster.endpoint.bodies:
            break
    assert cluster.endpoint.bodies
    eventually(lambda: cluster.endpoint.in_flight == 0)


def test_two_judges_behind_one_address_both_get_calls_and_sigterm_drains(cluster):
    second = cluster.another("judge")
    front = cluster.another(
        "orchestrator", DAS_JUDGE_ADDRESS=f"{cluster.servers['judge'].address},{second.address}"
    )
    # Ten groups, and then five.
    options = replace(FIXED, seed=7, pool=40, group_size=4, trials=1, top_k=10)
    cluster.stall_after(10)
    with Client(front.address) as client, ThreadPoolExecutor() as threads:
        result = threads.submit(client.search, "c", IDS[0], options)
        eventually(lambda: len(cluster.endpoint.bodies) == 10 + 2 * IN_FLIGHT)
        assert "das_judge_answers_total 0.0" not in second.page("/metrics")
        front.process.send_signal(signal.SIGTERM)
        eventually(lambda: not front.page("/ready"))
        cluster.go_on()
        assert result.result().judge_calls == 15
    assert front.process.wait(30) == 0


def test_fifty_clients_each_get_a_right_result_or_a_clean_refusal(cluster):
    options = SearchOptions(pool=10, trials=1, no_cache=True)
    front = cluster.another("orchestrator", DAS_MAX_ACTIVE=4, DAS_MAX_QUEUED=16)
    cluster.stall_after(0)

    def search(name):
        with Client(front.address) as client:
            try:
                return ranking(client.search("c", name, options))
            except Overloaded:
                return None

    with ThreadPoolExecutor(50) as threads:
        answers = [threads.submit(search, name) for name in IDS[:50]]
        eventually(lambda: sum(answer.done() for answer in answers) == 30)
        assert "das_calls_queued 16.0" in front.page("/metrics")
        cluster.go_on()
    served = {
        name: answer.result() for name, answer in zip(IDS, answers, strict=False) if answer.result()
    }
    assert len(served) == 20
    assert list(served.values()) == list(
        map(ranking, cluster.client.search_many("c", served, options))
    )
    front.kill()


def test_two_orchestrators_share_the_calls_of_identical_searches(cluster):
    other = cluster.another("orchestrator")
    options = replace(FIXED, seed=10)
    cluster.stall_after(0)
    begun = [[] for _ in range(4)]
    with Client(other.address) as second, ThreadPoolExecutor() as threads:
        searches = [
            threads.submit(client.search, "c", IDS[0], options, on_progress=news.append)
            for client, news in zip([cluster.client, second] * 2, begun, strict=True)
        ]
        eventually(lambda: all(begun))
        cluster.go_on()
        assert sum(search.result().judge_calls for search in searches) == CALLS
    assert len(cluster.endpoint.bodies) == CALLS
    other.kill()


def test_health_and_the_doctor_follow_a_service_down_and_up(cluster):
    orchestrator = cluster.servers["orchestrator"]
    cluster.endpoint.reset()
    eventually(lambda: orchestrator.page("/ready"))
    assert all(
        finding["ok"] for finding in cluster.das.json("doctor", "--server", orchestrator.address)
    )
    cluster.servers["embedder"].kill()
    eventually(lambda: not orchestrator.page("/ready"))
    assert orchestrator.page("/live")
    shown = cluster.das(
        "doctor", "--server", orchestrator.address, status=5, DAS_JUDGE_MODLE="x"
    ).stdout
    assert "FAIL  embedder: Cannot reach" in shown
    assert "Rename it to DAS_JUDGE_MODEL" in shown
    assert "ok    judge remote" in shown
    cluster.restart("embedder")
    eventually(lambda: orchestrator.page("/ready"))


def test_the_jobs_commands(cluster):
    das, server = cluster.das, {"DAS_SERVER": cluster.client.address}
    cluster.endpoint.reset()
    job = das("jobs", "submit", "--corpus", "c", "--id", IDS[9], **server).stdout.strip()
    assert das.json("jobs", "watch", job, **server)["target"] == IDS[9]
    assert das.json("jobs", "cancel", job, **server)["state"] == "succeeded"
    assert job in das("jobs", "list", **server).stdout
    das("jobs", "purge", **server)
    das("jobs", "get", job, status=3, **server)


def test_a_replica_without_its_endpoint_fails_no_search_and_a_job_outwaits_an_outage(cluster):
    cluster.endpoint.reset()
    sick = cluster.another("judge", DAS_JUDGE_URL=f"http://127.0.0.1:{free_port()}/v1")
    front = cluster.another(
        "orchestrator",
        DAS_JUDGE_ADDRESS=f"{cluster.servers['judge'].address},{sick.address}",
        DAS_JOB_WORKERS=0,
    )
    with Client(front.address) as client:
        assert client.search("c", IDS[0], SearchOptions(seed=8, trials=1)).failed_calls == 0
    assert "Cannot reach" in sick.log_file.read_text()

    cluster.servers["orchestrator"].kill()
    front = cluster.another("orchestrator", DAS_PATIENCE_SECONDS=0, DAS_LEASE_SECONDS=3)
    cluster.stall_after(0)
    with Client(front.address) as client:
        job = client.submit("c", IDS[:1], SearchOptions(seed=9))
        cluster.wait_until_stalled(0)
        cluster.servers["judge"].kill()
        eventually(lambda: client.job(job.id).progress.stage == "waiting for a service")
        cluster.go_on()
        cluster.restart("judge")
        assert len(list(client.watch(job.id))) == 1


def test_a_new_client_does_not_wait_out_an_earlier_ones_back_off(cluster):
    address = f"127.0.0.1:{free_port()}"
    with Client(address) as early:
        with pytest.raises(Unavailable):
            early.info()
        cluster.another("orchestrator", listen=address)
        assert Client(address).info().judges
