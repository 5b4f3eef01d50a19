"""A write to the database goes on when its caller is cancelled. What it took must be given back."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
import sqlalchemy as sa

from das import SearchOptions, Tournament, errors
from tests.support.commands import eventually
from tests.support.endpoint import error
from tests.support.sites import DOCUMENTS, IDS, running_site

OPTIONS = SearchOptions(tournament=Tournament.PAPER, group_size=4, trials=2)
# Long enough for a clean-up that does not wait to overtake the write.
LATE_SECONDS = 0.5


@contextmanager
def late_insert(table, *, until, nth=1):
    """Hold one of the inserts into a table. Yields the event that it has come."""
    is_held = threading.Event()
    counter = itertools.count(1)

    def hold(connection, cursor, statement, *_):
        if statement.startswith(f"INSERT INTO {table} ") and next(counter) == nth:
            is_held.set()
            eventually(until)
            time.sleep(LATE_SECONDS)

    sa.event.listen(sa.Engine, "before_cursor_execute", hold)
    try:
        yield is_held
        time.sleep(2 * LATE_SECONDS)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", hold)


def test_calls_that_were_being_charged_when_the_judge_failed_are_refunded(deployment):
    with running_site(deployment) as site:
        client = site.client("unlucky", daily_judge_calls=10)
        site.endpoint.default = lambda _: error(401)
        with late_insert("spending", until=lambda: site.endpoint.bodies, nth=2) as is_held:
            with pytest.raises(errors.SetupError, match="API key"):
                client.search("c", IDS[0], OPTIONS)
            assert is_held.is_set()
        assert client.info().judge_calls_left == 10


def search(client):
    client.search("c", IDS[0], OPTIONS)


def index(client):
    client.index("new", DOCUMENTS)


@pytest.mark.slow
@pytest.mark.parametrize("deployment", ["postgresql"], indirect=True)
@pytest.mark.parametrize(
    ("call", "table"),
    [(search, "pins"), (search, "calls_under_way"), (index, "pins"), (index, "writers")],
)
def test_a_cancelled_call_leaves_no_pin_or_lease(deployment, call, table):
    with running_site(deployment) as site, ThreadPoolExecutor() as threads:
        client = site.client("caller", ["search", "index"])
        is_revoked = threading.Event()
        with late_insert(table, until=is_revoked.is_set) as is_held:
            cancelled = threads.submit(call, client)
            eventually(is_held.is_set)
            site.revoke("caller")
            is_revoked.set()
            with pytest.raises(errors.Unauthenticated, match="revoked"):
                cancelled.result()
        with psycopg.connect(deployment.database_url) as connection:
            assert connection.execute(f"SELECT * FROM {table}").fetchall() == []
