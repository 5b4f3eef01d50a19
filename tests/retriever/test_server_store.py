"""What the store sends to a Qdrant server, and what it makes of the answers."""

import threading
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import numpy as np
import pytest

from das.errors import InvalidInput, NotFound, Overloaded, SetupError, Unavailable
from das.limits import MAX_DOCUMENT_BYTES
from das_linking.sparse import Row, SparseRows
from das_retriever.marker import Marker
from das_retriever.stores.base import Filter, Points
from das_retriever.stores.server.connection import connect
from das_retriever.stores.server.placement import Placement
from das_retriever.stores.server.store import ServerStore
from das_serving.wire.messages import StoreMarker
from tests.support.qdrant import LIMIT_BYTES, Reply, failure, stand_in

NAME = uuid.uuid4().hex
IDS = [str(uuid.UUID(int=number + 1)) for number in range(40)]
SECRET = "words of a document"


def store_at(url, api_key="", **placement):
    return closing(ServerStore(connect(url, api_key), Placement(**placement)))


def vector(features, value=0.1):
    """Each feature takes about 27 bytes of JSON."""
    return Row(np.arange(features, dtype=np.uint32), np.full(features, value, np.float32))


def numbered_points():
    """The higher a point's number, the higher its score."""
    vectors = SparseRows.of([vector(1, number + 1) for number in range(len(IDS))])
    return Points(IDS, [{"n": number} for number in range(len(IDS))], [()] * len(IDS), vectors)


def numbers(records):
    return [record.payload["n"] for record in records]


def total_bytes(requests):
    return sum(request.size for request in requests)


@pytest.fixture
def qdrant():
    with stand_in() as server:
        yield server


@pytest.fixture
def store(qdrant):
    with store_at(qdrant.url) as store:
        yield store


@pytest.fixture
def collection(store):
    store.create(NAME, 0).add(numbered_points())
    return store.open(NAME)


@pytest.fixture(scope="module")
def million_ids():
    """Ids of no point, with the first 30 of IDS spread among them, and two of those twice."""
    ids = [f"ffffffff-0000-0000-0000-{number:012}" for number in range(1_000_000)]
    ids[: 30 * 33_000 : 33_000] = IDS[:30]
    return [IDS[29], *ids, IDS[0]]


def test_the_stand_in_refuses_a_request_over_32_mib(qdrant, collection):
    url = f"{qdrant.url}/collections/das-{NAME}/points"
    for size, status in ((LIMIT_BYTES, 200), (LIMIT_BYTES + 1, 400)):
        assert httpx.put(url, content=b'{"points": []}'.ljust(size)).status_code == status


def test_points_are_sent_in_batches_by_their_escaped_size(qdrant, store):
    payloads = [{"text": "\x01" * 200_000}] * len(IDS)
    store.create(NAME, 0).add(Points(IDS, payloads, [()] * len(IDS)))
    assert total_bytes(qdrant.sent("upsert")) > LIMIT_BYTES
    assert [record.payload for record in store.open(NAME).get(IDS, ["text"])] == payloads


@pytest.mark.slow
def test_a_text_and_a_vector_that_pass_the_limit_together_are_both_stored(qdrant, store):
    payload = {"text": "\x01" * MAX_DOCUMENT_BYTES}
    vectors = SparseRows.of([vector(400_000)])
    store.create(NAME, 0).add(Points(IDS[:1], [payload], [["tag"]], vectors))
    assert total_bytes(qdrant.requests) > LIMIT_BYTES
    query = SparseRows.of([vector(10, 1)])
    ((found,),) = store.open(NAME).search(query, [Filter(all_tags=["tag"])], 1, ["text"])
    assert found.score == pytest.approx(1)
    assert found.payload == payload


@pytest.mark.slow
def test_a_vector_that_passes_the_limit_alone_is_refused_and_never_sent(qdrant, store):
    vectors = SparseRows.of([vector(1_300_000)])
    with pytest.raises(InvalidInput, match=r"Document 'long'.*Split it"):
        store.create(NAME, 0).add(Points(IDS[:1], [{"id": "long"}], [()], vectors))
    with pytest.raises(InvalidInput, match="Use a shorter text"):
        store.open(NAME).search(vectors, [Filter()], 1, ["id"])
    assert total_bytes(qdrant.requests) < 10_000


@pytest.mark.slow
def test_queries_that_pass_the_limit_together_are_answered_in_order(qdrant, collection):
    vectors = SparseRows.of([vector(35_000)] * len(IDS))
    answers = collection.search(vectors, [Filter(only=[one]) for one in IDS], 5, ["n"])
    assert [numbers(records) for records in answers] == [[n] for n in range(len(IDS))]
    assert total_bytes(qdrant.sent("query_batch")) > LIMIT_BYTES


@pytest.mark.slow
def test_a_search_among_or_without_a_million_ids_is_exact(collection, million_ids):
    filters = [
        Filter(only=million_ids, exclude=[IDS[27]]),
        Filter(),
        Filter(exclude=[*million_ids, IDS[38]]),
        Filter(only=IDS[28:32], exclude=million_ids),
    ]
    answers = collection.search(SparseRows.of([vector(1)] * 4), filters, 4, ["n"])
    assert [numbers(records) for records in answers] == [
        [29, 28, 26, 25],
        [39, 38, 37, 36],
        [39, 37, 36, 35],
        [31, 30],
    ]


@pytest.mark.slow
def test_a_million_ids_can_be_fetched_scanned_or_left_out(collection, million_ids):
    assert sorted(numbers(collection.get(million_ids, ["n"]))) == list(range(30))
    assert sorted(numbers(collection.scan(Filter(only=million_ids), ["n"]))) == list(range(30))
    assert numbers(collection.scan(Filter(exclude=million_ids), ["n"])) == list(range(30, 40))


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (failure(400, SECRET), SetupError, "HTTP 400.*See Qdrant's log"),
        (failure(400, f"{SECRET} is larger than allowed"), SetupError, "HTTP 400.*too large"),
        (failure(400, f"Limit exceeded: {SECRET}"), SetupError, "strict mode"),
        (failure(403, SECRET), SetupError, "DAS_QDRANT_API_KEY"),
        (failure(422, SECRET), SetupError, "HTTP 422"),
        (Reply(413, SECRET.encode()), SetupError, "HTTP 413.*proxy"),
        (Reply(404, SECRET.encode()), SetupError, "HTTP 404.*DAS_QDRANT_URL"),
        (Reply(308, b""), SetupError, "HTTP 308.*DAS_QDRANT_URL"),
        (Reply(200, SECRET.encode()), SetupError, "not one of Qdrant's"),
        (Reply(200, {"result": SECRET}), SetupError, "not one of Qdrant's"),
        (failure(408, SECRET), Unavailable, "120 seconds"),
        (failure(429, SECRET), Overloaded, "HTTP 429"),
        (failure(429, SECRET, {"Retry-After": "3"}), Overloaded, "HTTP 429"),
        (failure(429, SECRET, {"Retry-After": "Fri, 1 Jan 2027 00:00:00 GMT"}), Overloaded, "429"),
        (failure(503, SECRET), Unavailable, "HTTP 503"),
        (failure(500, SECRET), Unavailable, "HTTP 500"),
        (failure(500, f"No space left on device: {SECRET}"), Unavailable, "disk is full"),
        (failure(507, SECRET), Unavailable, "disk is full"),
    ],
)
def test_only_a_passing_failure_may_be_retried_and_none_quotes_a_document(
    qdrant, collection, reply, kind, words
):
    qdrant.interfere = lambda _: reply
    with pytest.raises(kind, match=words) as caught:
        collection.get(IDS, ["n"])
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_server_that_has_stopped_is_unavailable():
    with stand_in() as qdrant:
        url = qdrant.url
    with store_at(url) as store, pytest.raises(Unavailable, match="cannot reach"):
        store.names()


def test_a_collection_that_was_dropped_while_open_is_missing(store):
    writer = store.create(NAME, 0)
    collection = store.open(NAME)
    store.drop(NAME)
    for call in (
        lambda: writer.add(numbered_points()),
        lambda: collection.search(SparseRows.of([vector(1)]), [Filter()], 1, ["n"]),
        lambda: collection.get(IDS, ["n"]),
        lambda: list(collection.scan(Filter(), ["n"])),
        lambda: store.blob(NAME, "manifest"),
        lambda: store.documents(NAME),
    ):
        with pytest.raises(NotFound, match=f"no generation {NAME}"):
            call()


def test_every_call_outlasts_the_servers_own_timeout(qdrant, store):
    qdrant.seconds_needed = 100
    store.create(NAME, 0).add(numbered_points())
    collection = store.open(NAME)
    (found,) = collection.search(SparseRows.of([vector(1)]), [Filter()], 1, ["n"])
    assert numbers(found) == [39]
    assert len(collection.get(IDS, ["n"])) == len(list(collection.scan(Filter(), ["n"]))) == 40
    store.write_marker(b"first")
    store.write_marker(b"second", replacing=[b"first"])
    assert store.read_markers() == [b"second"]
    store.drop(NAME)
    assert store.names() == []


def test_a_write_that_the_server_stopped_waiting_for_does_not_count_as_stored(qdrant, store):
    writer = store.create(NAME, 0)
    store.write_marker(b"first")
    qdrant.seconds_needed = 1000
    with pytest.raises(Unavailable, match="120 seconds"):
        writer.add(numbered_points())
    with pytest.raises(Unavailable, match="120 seconds"):
        store.write_marker(b"second")


@pytest.mark.filterwarnings("ignore:Api key is used with an insecure connection")
def test_the_key_and_a_path_prefix_reach_the_server():
    with stand_in(api_key="right", prefix="/behind/proxy") as qdrant:
        with store_at(qdrant.url, "right") as store:
            store.create(NAME, 0)
            assert store.names() == [NAME]
        with store_at(qdrant.url, "wrong") as store, pytest.raises(SetupError, match="API_KEY"):
            store.names()


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://127.0.0.1", "https://127.0.0.1:443/collections"),
        ("HTTPS://127.0.0.1/qdrant/", "https://127.0.0.1:443/qdrant/collections"),
        ("https://127.0.0.1:6333", "https://127.0.0.1:6333/collections"),
        ("https://[::1]/qdrant", "https://[::1]:443/qdrant/collections"),
        ("http://127.0.0.1", "http://127.0.0.1:6333/collections"),
        ("http://127.0.0.1:80/qdrant", "http://127.0.0.1:80/qdrant/collections"),
    ],
)
def test_a_url_without_a_port_gets_443_for_https_and_6333_for_http(monkeypatch, url, expected):
    asked = []

    def answer_without_connecting(_client, request):
        asked.append(request.url)
        return httpx.Response(200, json={"result": {"collections": []}})

    monkeypatch.setattr(httpx.Client, "send", answer_without_connecting)
    with store_at(url) as store:
        store.names()
    assert asked == [httpx.URL(expected)]


def test_a_url_of_another_scheme_is_refused():
    with pytest.raises(SetupError, match="DAS_QDRANT_URL"):
        connect("grpc://127.0.0.1:6334", "")


def test_without_options_the_servers_own_settings_apply(qdrant, store):
    store.create(NAME, 4)
    config = qdrant.collections[f"das-{NAME}"].config
    assert config.keys() == {"vectors", "sparse_vectors", "hnsw_config"}
    assert "on_disk" not in str(config)


def test_on_disk_covers_vectors_payloads_and_both_indexes(qdrant):
    with store_at(qdrant.url, on_disk=True) as store:
        store.create(NAME, 4)
    stored = qdrant.collections[f"das-{NAME}"]
    assert stored.config["on_disk_payload"]
    assert stored.config["vectors"]["dense"]["on_disk"]
    assert stored.config["sparse_vectors"]["sparse"]["index"]["on_disk"]
    assert stored.indexes["tags"]["on_disk"]


def test_two_retrievers_that_create_the_marker_at_once_both_succeed(qdrant):
    both_creating = threading.Barrier(2, timeout=60)

    def wait_for_the_other(request):
        if request.action == "create":
            both_creating.wait()

    def write(marker):
        with store_at(qdrant.url) as store:
            store.write_marker(marker)

    qdrant.interfere = wait_for_the_other
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(write, [b"one", b"two"]))
    assert [request.parameters["ordering"] for request in qdrant.sent("upsert")] == ["medium"] * 2


def test_a_refusal_to_create_the_marker_is_not_taken_for_a_lost_race(qdrant, store):
    qdrant.interfere = lambda request: failure(403, "") if request.action == "create" else None
    with pytest.raises(SetupError, match="HTTP 403"):
        store.write_marker(b"marker")


def test_a_search_on_several_shards_is_exact_though_one_holds_all_the_best(qdrant):
    ids = [str(uuid.UUID(int=number)) for number in range(1200)]
    scores = [number + (2000 if number % 6 == 0 else 1) for number in range(1200)]
    vectors = SparseRows.of([vector(1, score) for score in scores])
    with store_at(qdrant.url, shards=6) as store:
        store.create(NAME, 0).add(Points(ids, [{}] * 1200, [()] * 1200, vectors))
        (found,) = store.open(NAME).search(SparseRows.of([vector(1, 1)]), [Filter()], 200, [])
    best = sorted(scores, reverse=True)[:200]
    assert [record.score for record in found] == best

    search = {
        "query": {"nearest": {"indices": [0], "values": [1]}},
        "using": "sparse",
        "limit": 200,
    }
    (inexact,) = qdrant.collections[f"das-{NAME}"].query_batch({"searches": [search]})
    assert [point["score"] for point in inexact["points"]] != best


def test_the_marker_is_written_once_the_cluster_knows_that_its_leader_is_dead(qdrant):
    qdrant.peers = [1, 2, 3]
    with store_at(qdrant.url, replicas=3) as store:
        store.write_marker(b"first")
        qdrant.down = {3}
        with pytest.raises(Unavailable):
            store.write_marker(b"second", replacing=[b"first"])
        qdrant.dead = {3}
        store.write_marker(b"second", replacing=[b"first"])
        assert store.read_markers() == [b"second"]


@pytest.mark.parametrize(
    ("peers", "dead", "asked_first", "asked_now", "words"),
    [
        ([1, 2, 3], set(), 3, 3, ""),
        ([1, 2, 3], set(), 2, 2, ""),
        ([1], set(), None, None, ""),
        ([1], set(), 3, 3, "1 of 3 copies"),
        ([1, 2], set(), 3, None, "2 of 3 copies"),
        ([1, 2, 3], set(), None, 2, "1 of 2 copies"),
        ([1, 2, 3], {1}, 2, 2, "1 of 2 copies"),
        ([1, 2, 3], {1}, None, None, "0 of 1 copies"),
    ],
)
def test_fewer_working_copies_than_were_asked_for_are_a_fault(
    qdrant, peers, dead, asked_first, asked_now, words
):
    qdrant.peers = peers
    with store_at(qdrant.url, replicas=asked_first) as store:
        store.create(NAME, 0)
        store.write_marker(b"marker")
    qdrant.peers, qdrant.dead = [1, 2, 3], dead
    with store_at(qdrant.url, replicas=asked_now) as store:
        faults = store.faults()
    found = [*faults.general, *faults.by_generation.values()]
    assert [words in fault for fault in found] == ([True, True] if words else [])


def test_the_deployed_release_suits_the_client_and_a_distant_one_is_a_fault(qdrant, store):
    assert not store.faults().general
    for qdrant.release in ("1.19.2", "1.23.0", "2.21.0"):
        (fault,) = store.faults().general
        assert f"Qdrant {qdrant.release} and qdrant-client 1.21" in fault


def test_snapshots_are_a_fault(qdrant, store):
    store.create(NAME, 0)
    qdrant.snapshots = {"": 1, f"das-{NAME}": 2}
    faults = store.faults()
    assert "1 snapshot of its whole storage" in faults.general[0]
    assert "has 2 snapshots. No erasure reaches" in faults.by_generation[NAME]


def test_a_marker_that_hangs_does_not_hold_the_next_writers_threads(qdrant, store, monkeypatch):
    monkeypatch.setattr("das_retriever.marker._TURN_SECONDS", 0.01)
    hanging, released = threading.Event(), threading.Event()

    def hang(request):
        hanging.set()
        released.wait(60)

    qdrant.interfere = hang
    marker = Marker(store)
    with ThreadPoolExecutor(1) as threads:
        first = threads.submit(marker.write, StoreMarker("one", 1), force=False)
        hanging.wait(60)
        with pytest.raises(Unavailable, match="slow to take a write"):
            marker.write(StoreMarker("one", 2), force=False)
        released.set()
        first.result()
