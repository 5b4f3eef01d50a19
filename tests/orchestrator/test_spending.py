"""What keeps a judge's bill down on a server: shared calls, revocation, admins and budgets."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from das import JobState, SearchOptions, Tournament, errors
from tests.support.commands import eventually
from tests.support.deployments import Deployment
from tests.support.endpoint import error
from tests.support.sites import IDS, IN_FLIGHT, running_site
from tests.support.speeches import ranking

pytestmark = pytest.mark.slow

# Five groups, twice.
OPTIONS = SearchOptions(tournament=Tournament.PAPER, group_size=4, trials=2)
CALLS = 10


@pytest.fixture(
    scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)]
)
def shared_site(request, tmp_path_factory):
    postgres = request.getfixturevalue("postgres_server") if request.param != "sqlite" else None
    deployment = Deployment(tmp_path_factory.mktemp("site") / "home", postgres)
    with running_site(deployment, lease_seconds=3) as site:
        yield site


@pytest.fixture
def site(shared_site):
    shared_site.reset()
    shared_site.admin.purge()
    yield shared_site
    shared_site.is_held = False


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as started:
        yield started


def held_job(site, client):
    site.is_held = True
    job = client.submit("c", IDS[:2], OPTIONS)
    eventually(lambda: site.endpoint.in_flight == IN_FLIGHT)
    return job.id


def assert_no_more_calls(site):
    """Not even those that were waiting at the judge."""
    eventually(lambda: site.endpoint.in_flight == 0)
    site.is_held = False
    time.sleep(0.4)
    assert len(site.endpoint.bodies) == IN_FLIGHT


@pytest.mark.parametrize("tournament", [Tournament.PAPER, Tournament.ADAPTIVE])
def test_four_identical_searches_at_once_make_one_searchs_calls(site, threads, tournament):
    options = replace(OPTIONS, tournament=tournament)
    site.is_held = True
    begun = [[] for _ in range(4)]
    searches = [
        threads.submit(site.admin.search, "c", IDS[0], options, on_progress=news.append)
        for news in begun
    ]
    eventually(lambda: all(begun) and site.endpoint.in_flight == IN_FLIGHT)
    site.is_held = False
    results = [search.result() for search in searches]
    paid = len(site.endpoint.bodies)

    site.admin.purge()
    alone = site.admin.search("c", IDS[0], options)
    assert paid == sum(result.judge_calls for result in results) == alone.judge_calls
    assert all(ranking(result) == ranking(alone) for result in results)


def test_a_search_that_shared_a_cancelled_ones_calls_makes_them_itself(site, threads):
    job = held_job(site, site.admin)
    news = []
    search = threads.submit(site.admin.search, "c", IDS[0], OPTIONS, on_progress=news.append)
    eventually(lambda: news)
    site.admin.cancel_job(job)
    eventually(lambda: len(site.endpoint.bodies) > IN_FLIGHT)
    site.is_held = False
    assert search.result().judge_calls + search.result().cached_calls == CALLS


@pytest.mark.parametrize("change", ["revoked", "replaced", "narrowed"])
def test_a_job_stops_when_its_token_no_longer_allows_it(site, change):
    job = held_job(site, site.client(change))
    if change == "narrowed":
        site.file.write_text(site.file.read_text().replace('["search"]', '["index"]'))
    else:
        site.revoke(change)
    if change == "replaced":
        site.token(change)
    eventually(lambda: site.admin.job(job).state == JobState.CANCELLED)
    assert_no_more_calls(site)
    assert ("action search" if change == "narrowed" else "revoked") in site.admin.job(job).error


def test_a_search_under_way_ends_when_its_token_is_revoked(site, threads):
    site.is_held = True
    search = threads.submit(site.client("caller").search, "c", IDS[0], OPTIONS)
    eventually(lambda: site.endpoint.in_flight == IN_FLIGHT)
    site.revoke("caller")
    with pytest.raises(errors.Unauthenticated, match="revoked"):
        search.result()
    assert_no_more_calls(site)


@pytest.mark.parametrize("content", ["", "version = "])
def test_a_tokens_file_that_is_empty_or_broken_only_pauses_a_job(site, content):
    client = site.client(f"patient-{len(content)}")
    job = held_job(site, client)
    whole = site.file.read_text()
    site.file.write_text(content)
    try:
        assert_no_more_calls(site)
    finally:
        site.file.write_text(whole)
    assert len(list(client.watch(job))) == 2


def test_an_admin_lists_and_cancels_anyones_jobs_but_reads_none(site):
    owner = site.client("owner")
    job = held_job(site, owner)
    with pytest.raises(errors.PermissionDenied, match="action admin"):
        owner.jobs(all_owners=True)
    assert site.admin.jobs() == []
    assert [(one.id, one.owner) for one in site.admin.jobs(all_owners=True)] == [(job, "owner")]
    eventually(lambda: site.admin.job(job).judge_calls)

    assert site.admin.cancel_job(job).state == JobState.CANCELLED
    assert_no_more_calls(site)
    with pytest.raises(errors.Cancelled, match="by the admin"):
        list(owner.watch(job))
    with pytest.raises(errors.NotFound):
        list(site.admin.watch(job))


def test_a_budget_holds_over_all_of_a_tokens_searches_and_jobs_until_the_next_day(
    site, threads, monkeypatch
):
    client = site.client("thrifty", daily_judge_calls=7)
    assert (client.info().judge_calls_left, site.admin.info().judge_calls_left) == (7, None)
    attempts = [
        threads.submit(client.search, "c", IDS[0], OPTIONS),
        threads.submit(client.search, "c", IDS[1], replace(OPTIONS, no_cache=True)),
        threads.submit(list, client.watch(client.submit("c", IDS[2:3], OPTIONS).id)),
    ]
    for attempt in attempts:
        with pytest.raises(errors.BudgetSpent, match="daily budget of 7 judge calls"):
            attempt.result()
    assert (len(site.endpoint.bodies), client.info().judge_calls_left) == (7, 0)

    assert client.search("c", IDS[0], SearchOptions(judge="none")).matches
    site.admin.search("c", IDS[3], OPTIONS)
    assert client.search("c", IDS[3], OPTIONS).cached_calls == CALLS

    monkeypatch.setattr("das_orchestrator.sql.spending.today", lambda: "2999-01-01")
    assert client.search("c", IDS[4], replace(OPTIONS, trials=1)).judge_calls == 5
    assert client.info().judge_calls_left == 2


def test_calls_that_a_judge_cannot_serve_cost_no_budget(site):
    client = site.client("unlucky", daily_judge_calls=CALLS)
    site.endpoint.default = lambda _: error(401)
    with pytest.raises(errors.SetupError, match="API key"):
        client.search("c", IDS[0], OPTIONS)
    assert client.info().judge_calls_left == CALLS
