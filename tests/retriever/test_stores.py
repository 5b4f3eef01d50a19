"""One suite for every store. Without DAS_TEST_QDRANT_URL, the server is a stand-in."""

import os
import uuid

import numpy as np
import pytest
from qdrant_client import QdrantClient

from das.errors import NotFound
from das_linking.sparse import Row, SparseRows
from das_retriever.stores.base import DOCUMENT_TAG, Filter, Points
from das_retriever.stores.edge.store import EdgeStore
from das_retriever.stores.memory import MemoryStore
from das_retriever.stores.server.connection import connect
from das_retriever.stores.server.placement import Placement
from das_retriever.stores.server.store import ServerStore
from tests.support.qdrant import stand_in

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")

IDS = [str(uuid.UUID(int=number + 1)) for number in range(150)]
MATRIX = np.random.default_rng(0).normal(size=(150, 12)).astype(np.float32)
NAME = uuid.uuid4().hex
BLOB = np.random.default_rng(0).bytes(1_000_000)


def payload(n):
    return {"n": n, "id": str(n), "text": "x\u2028y", "metadata": {}}


def sparse(rows):
    return SparseRows.of([Row(np.arange(len(row), dtype=np.uint32) * 1000, row) for row in rows])


@pytest.fixture
def server_url():
    if url := os.environ.get("DAS_TEST_QDRANT_URL"):
        yield url
    else:
        with stand_in() as qdrant:
            yield qdrant.url


@pytest.fixture(params=["edge", "memory", "server", "local mode"])
def store(request, tmp_path):
    if request.param == "edge":
        store = EdgeStore(tmp_path)
    elif request.param == "memory":
        store = MemoryStore()
    elif request.param == "server":
        store = ServerStore(connect(request.getfixturevalue("server_url"), ""), Placement())
    else:
        # Qdrant's own reading of the filters and queries, which the stand-in could have wrong.
        store = ServerStore(QdrantClient(":memory:"), Placement())
    yield store
    store.drop(NAME)
    store.close()


@pytest.fixture
def collection(store):
    created = store.create(NAME, 4)
    payloads = [payload(n) for n in range(150)]
    tags = [[DOCUMENT_TAG, "all", f"mod{n % 3}"] for n in range(150)]
    created.add(Points(IDS, payloads, tags, sparse(MATRIX), MATRIX[:, :4]))
    created.put("blob", BLOB)
    created.seal()
    created.close()
    return store.open(NAME)


@pytest.mark.parametrize("dense", [False, True])
def test_search_returns_the_exact_best_dot_products(collection, dense):
    rows = MATRIX[:, :4] if dense else MATRIX
    vectors = rows[:3] if dense else sparse(rows[:3])
    answers = collection.search(vectors, [Filter()] * 3, 200, ["n"])
    for records, products in zip(answers, rows[:3] @ rows.T, strict=True):
        assert [record.payload for record in records] == [{"n": n} for n in np.argsort(-products)]
        assert [r.score for r in records] == pytest.approx(sorted(products)[::-1], abs=1e-4)


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (Filter(only=IDS[:4], exclude=IDS[:1]), {1, 2, 3}),
        (Filter(only=[]), set()),
        (Filter(only=IDS[:7], no_tags=["mod0", "mod1"]), {2, 5}),
        (Filter(all_tags=["all", "mod1"]), set(range(1, 150, 3))),
        (Filter(only=IDS[:7], any_tags=["mod0", "mod1", "other"]), {0, 1, 3, 4, 6}),
        (Filter(all_tags=["all"]), set(range(150))),
    ],
)
def test_filters_hold_for_search_and_scan(collection, wanted, expected):
    (found,) = collection.search(sparse(MATRIX[:1]), [wanted], 200, ["n"])
    assert {record.payload["n"] for record in found} == expected
    assert sorted(r.payload["n"] for r in collection.scan(wanted, ["n"])) == sorted(expected)


def test_stored_values_come_back(collection):
    assert [record.payload for record in collection.get([IDS[5]], ["n"])] == [{"n": 5}]
    (record,) = collection.scan(Filter(only=[IDS[5]]), ["n"], with_dense=True)
    assert record.dense == pytest.approx(MATRIX[5, :4])


def test_blobs_documents_and_the_marker_come_back(store, collection):
    assert (store.blob(NAME, "blob"), store.blob(NAME, "other")) == (BLOB, None)
    documents = {int(record.payload["id"]): record for record in store.documents(NAME)}
    assert documents.keys() == set(range(150))
    assert documents[5].payload == {"id": "5", "text": "x\u2028y", "metadata": {}}
    assert documents[5].dense == pytest.approx(MATRIX[5, :4])
    for marker in (b"first", b"second"):
        store.write_marker(marker, replacing=store.read_markers())
        assert store.read_markers() == [marker]


def test_a_dropped_collection_is_gone(store, collection):
    assert NAME in store.names()
    store.drop(NAME)
    assert NAME not in store.names()
    with pytest.raises(NotFound):
        store.open(NAME)


@pytest.mark.slow
def test_a_large_edge_collection_is_built_in_parts_and_answers_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr("das_retriever.stores.edge.writer._SEGMENT_VALUES", 1_500_000)
    matrix = np.random.default_rng(1).normal(size=(3300, 1500)).astype(np.float32)
    ids = [str(uuid.UUID(int=number + 1)) for number in range(len(matrix))]
    store = EdgeStore(tmp_path)
    created = store.create(NAME, 0)
    for start in range(0, len(matrix), 100):
        batch = range(start, start + 100)
        payloads = [payload(n) for n in batch]
        tags = [[f"mod{n % 3}"] for n in batch]
        created.add(Points([ids[n] for n in batch], payloads, tags, sparse(matrix[batch])))
    created.seal()
    created.close()
    # Indexed segments keep their vectors in the index alone.
    on_disk = sum(path.stat().st_blocks * 512 for path in tmp_path.rglob("*"))
    assert on_disk < 1.5 * matrix.nbytes
    assert len(list((tmp_path / NAME / "index" / "segments").iterdir())) >= 4

    reopened = store.open(NAME)
    for few in (3, 150, 1000):
        (found,) = reopened.search(sparse(matrix[:1]), [Filter(only=ids[:few])], 50, ["n"])
        products = sorted(matrix[:few] @ matrix[0], reverse=True)[:50]
        assert [record.score for record in found] == pytest.approx(products, abs=0.01)
    wanted = Filter(no_tags=["mod0"])
    (found,) = reopened.search(sparse(matrix[:1]), [wanted], 50, ["n"])
    expected = [n for n in np.argsort(-(matrix @ matrix[0])) if n % 3]
    assert [record.payload["n"] for record in found] == expected[:50]
    assert sorted(r.payload["n"] for r in reopened.scan(wanted, ["n"])) == sorted(expected)
    assert len(reopened.get(ids[::100], ["n"])) == 33
    store.close()
