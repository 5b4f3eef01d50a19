"""Two retrievers that write the marker of one Qdrant server at the same time."""

from contextlib import closing

import pytest

from das.errors import SetupError
from das_retriever.marker import Marker
from das_retriever.stores.server.connection import connect
from das_retriever.stores.server.placement import Placement
from das_retriever.stores.server.store import ServerStore
from das_serving.wire.messages import StoreMarker
from tests.support.qdrant import stand_in


@pytest.fixture
def qdrant():
    with stand_in() as server:
        yield server


@pytest.fixture
def markers(qdrant):
    with closing(ServerStore(connect(qdrant.url, ""), Placement())) as store:
        yield Marker(store), Marker(store)


def before_the_next_write(qdrant, overtake):
    def once(request):
        if request.action == "upsert":
            qdrant.interfere = lambda request: None
            overtake()

    qdrant.interfere = once


def test_a_slow_write_does_not_set_the_count_of_changes_back(qdrant, markers):
    slow, quick = markers
    slow.write(StoreMarker("a", 1), force=False)
    before_the_next_write(qdrant, lambda: quick.write(StoreMarker("a", 3), force=False))
    slow.write(StoreMarker("a", 2), force=False)
    assert slow.read() == StoreMarker("a", 3)

    slow.write(StoreMarker("a", 4), force=False)
    assert len(qdrant.collections["das_deployment"].payloads) == 1


@pytest.mark.parametrize(("old", "new"), ["ab", "ba"])
def test_a_slow_write_does_not_undo_a_recovery(qdrant, markers, old, new):
    slow, quick = markers
    slow.write(StoreMarker(old, 8), force=False)
    before_the_next_write(qdrant, lambda: quick.write(StoreMarker(new, 1), force=True))
    with pytest.raises(SetupError, match="another catalog"):
        slow.write(StoreMarker(old, 9), force=False)
    assert slow.read() == StoreMarker(new, 1)
