"""One client cannot stall the others. `benchmarks/flood.py` measures how well."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import grpc
import pytest

from das import JobState, SearchOptions, Tournament, errors
from das.transport.conversion import encode
from das.v1 import orchestrator_pb2 as pb
from das.v1.orchestrator_pb2_grpc import OrchestratorStub
from tests.support.commands import eventually
from tests.support.deployments import Deployment
from tests.support.sites import DOCUMENTS, IDS, IN_FLIGHT, running_site

pytestmark = pytest.mark.slow

PLAIN = SearchOptions(judge="none")
# Five groups, and so five calls.
JUDGED = SearchOptions(tournament=Tournament.PAPER, group_size=4, trials=1, no_cache=True)
IDLE_SECONDS = 2.5


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("site") / "home")
    limits = {"max_active": 4, "max_queued": 16}
    with running_site(deployment, limits=limits, upload_idle_seconds=IDLE_SECONDS) as site:
        yield site


@pytest.fixture
def site(shared_site):
    shared_site.reset()
    yield shared_site
    shared_site.is_held = False


@pytest.fixture
def threads():
    with ThreadPoolExecutor(40) as started:
        yield started


def test_sixteen_idle_uploads_hold_up_no_search_and_time_out_wherever_they_wait(site):
    secret = site.token("idler", ["index", "search"])
    header = pb.IndexRequest(corpus="c")
    batch = encode({"corpus": "half", "documents": DOCUMENTS[:2]}, pb.IndexRequest)
    ended = threading.Event()

    def then_nothing(messages):
        yield from messages
        ended.wait()

    with grpc.insecure_channel(site.address) as channel:
        uploads = [
            OrchestratorStub(channel).Index(
                then_nothing(messages), metadata=[("authorization", f"Bearer {secret}")], timeout=20
            )
            for messages in [[batch], *[[], [header], [header]] * 5]
        ]
        try:
            assert site.connect(secret).search("c", IDS[0], PLAIN).matches
            assert not any(upload.done() for upload in uploads)
            for upload in uploads:
                with pytest.raises(grpc.RpcError, match=r"sent nothing for 2\.5 seconds") as raised:
                    list(upload)
                assert raised.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        finally:
            ended.set()
    assert [corpus.name for corpus in site.admin.corpora()] == ["c"]
    assert site.admin.index("c", DOCUMENTS[:1]).replaced == 1


def test_a_source_that_is_slow_but_goes_on_is_not_taken_for_idle(site):
    def slowly():
        for document in DOCUMENTS[:10]:
            time.sleep(IDLE_SECONDS / 6)
            yield document

    assert site.admin.index("slow", slowly()).added == 10
    site.admin.delete_corpus("slow")


def test_a_source_that_pauses_needs_keep_alive_and_its_errors_still_arrive(site):
    def pausing(seconds=IDLE_SECONDS + 1):
        time.sleep(seconds)
        yield from DOCUMENTS

    def failing():
        yield from pausing(0)
        raise OSError("The disk is gone.")

    with pytest.raises(errors.DeadlineExceeded, match="keep_alive"):
        site.admin.index("paused", pausing())
    with pytest.raises(OSError, match="disk is gone"):
        site.admin.index("paused", failing(), keep_alive=True)
    assert site.admin.index("paused", pausing(), keep_alive=True).added == len(DOCUMENTS)
    site.admin.delete_corpus("paused")


def test_a_token_that_fills_the_queue_keeps_no_other_out(site, threads):
    flooder = site.client("flooder")
    site.is_held = True
    flood = [threads.submit(flooder.search, "c", IDS[0], JUDGED) for _ in range(24)]
    eventually(lambda: sum(search.done() for search in flood) == 4)
    assert all(isinstance(one.exception(), errors.Overloaded) for one in flood if one.done())

    assert site.admin.search("c", IDS[1], PLAIN).matches
    assert flooder.corpora()
    site.revoke("flooder")
    wait(flood)


def test_a_newcomers_judge_calls_pass_those_that_another_has_queued(site, threads):
    site.is_held = True
    many = replace(JUDGED, trials=8)
    flood = threads.submit(site.client("spender").search, "c", IDS[0], many)
    eventually(lambda: site.endpoint.in_flight == IN_FLIGHT)
    begun = threading.Event()
    one_call = replace(JUDGED, pool=4)
    own = threads.submit(
        site.admin.search, "c", IDS[1], one_call, on_progress=lambda _: begun.set()
    )
    begun.wait(30)
    time.sleep(0.5)
    site.is_held = False
    wait([flood, own])
    opening = f"\n{DOCUMENTS[1].text[:50]}"
    targets = [body["messages"][1]["content"][:200] for body in site.endpoint.bodies]
    # In order of arrival, it would come after the eight calls that a search has in flight.
    assert [opening in target for target in targets].index(True) < 2 * IN_FLIGHT


def test_one_tokens_jobs_leave_a_worker_for_anothers(site):
    hoarder = site.client("hoarder")
    site.is_held = True
    jobs = [hoarder.submit("c", IDS[:1], JUDGED).id for _ in range(6)]
    eventually(lambda: [job.state for job in hoarder.jobs()].count(JobState.RUNNING) == 3)
    assert len(list(site.admin.watch(site.admin.submit("c", IDS[:1], PLAIN).id))) == 1
    for job in jobs:
        hoarder.delete_job(job)
