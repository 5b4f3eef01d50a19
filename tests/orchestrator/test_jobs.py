"""Jobs, on SQLite and on PostgreSQL."""

import asyncio
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.endpoint import completion, ranked
from das import Client, JobState, SearchOptions, Target, Tournament, errors
from das_embedder.embedder import EmbedderSettings
from das_local import JudgeSpec
from das_local._loop import entered
from das_local.stack import all_services
from das_orchestrator.app import OrchestratorSettings
from das_orchestrator.sql import tables
from das_retriever.app import RetrieverSettings
from tests.support import speeches
from tests.support.commands import eventually, holds

DOCUMENTS = speeches.documents()[:30]
IDS = [document.id for document in DOCUMENTS]
OPTIONS = SearchOptions(pool=10, trials=1, tournament=Tournament.PAPER)  # One call a target.


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database_url(request):
    return (
        "" if request.param == "sqlite" else request.getfixturevalue("postgres_server").database()
    )


@pytest.fixture
def started(tmp_path, remote, database_url):
    @contextmanager
    def start(model="", **settings):
        orchestrator = OrchestratorSettings(home=tmp_path, database_url=database_url, **settings)
        judges = [JudgeSpec(name="remote", kind="remote", url=remote.url, model=model)]
        with (
            entered(
                all_services(EmbedderSettings(), RetrieverSettings(tmp_path), judges, orchestrator)
            ) as address,
            Client(address) as client,
        ):
            if not client.corpora():
                client.index("c", DOCUMENTS)
            yield client

    return start


async def never(_):
    await asyncio.Event().wait()


def test_a_job_gives_a_searchs_results_once_for_its_key(started, remote):
    with started() as client:
        job = client.submit("c", IDS[:3], OPTIONS, idempotency_key="k")
        results = list(client.watch(job.id))
        assert client.submit("c", IDS[:3], OPTIONS, idempotency_key="k").id == job.id
        with pytest.raises(errors.AlreadyExists):
            client.submit("c", IDS[:2], OPTIONS, idempotency_key="k")
        assert [r.matches for r in results] == [
            r.matches for r in client.search_many("c", IDS[:3], OPTIONS)
        ]
        assert [(j.id, j.state, j.results) for j in client.jobs()] == [
            (job.id, JobState.SUCCEEDED, 3)
        ]
        assert len(remote.bodies) == 3
        with pytest.raises(errors.NotFound, match="no document"):
            client.submit("c", ["nobody"])
        assert (client.purge(expired_only=True).jobs, client.purge().jobs, client.jobs()) == (
            0,
            1,
            [],
        )
        assert client.search("c", IDS[0], OPTIONS).judge_calls == 1


def test_a_cancelled_job_stops_its_calls_and_keeps_its_results(started, remote):
    remote.script, remote.default = [lambda body: completion(ranked(body))], never
    with started() as client:
        job = client.submit("c", IDS[:3], OPTIONS)
        eventually(lambda: len(remote.bodies) == 2)
        assert client.cancel_job(job.id).state == JobState.CANCELLED
        eventually(lambda: remote.in_flight == 0)
        assert len(list(client.watch(job.id, wait=False))) == 1
        with pytest.raises(errors.Cancelled):
            list(client.watch(job.id))


def test_a_failed_job_raises_its_error(started, remote):
    remote.default = lambda _: completion("No.")
    with started() as client, pytest.raises(errors.JudgeFailed, match="not JSON"):
        list(client.watch(client.submit("c", IDS[:1], OPTIONS).id))


@pytest.mark.slow
def test_a_job_survives_a_restart_and_keeps_the_generation_that_it_began_with(started, remote):
    answering = remote.default
    remote.script, remote.default = [answering], never
    with started() as client:
        job = client.submit("c", IDS[:2], OPTIONS)
        eventually(lambda: len(remote.bodies) == 2)
        generation = client.corpus("c").generation
        client.index("c", DOCUMENTS[5:], replace=True)
    remote.default = answering
    with started() as client:
        assert [(r.target, r.generation) for r in client.watch(job.id)] == [
            (name, generation) for name in IDS[:2]
        ]
    assert len(remote.bodies) == 3


@pytest.mark.slow
def test_jobs_and_verdicts_expire(started):
    with started(verdict_days=0) as client:
        job = client.submit("c", IDS[:1], OPTIONS, keep_seconds=3)
        assert (
            client.search("c", IDS[1], OPTIONS).cached_calls
            == client.search("c", IDS[1], OPTIONS).cached_calls
            == 0
        )
        time.sleep(max(0, job.expires_unix_seconds - time.time()))
        with pytest.raises(errors.NotFound):
            client.job(job.id)
        purged = client.purge(expired_only=True)
        assert purged.jobs == 1
        assert purged.verdicts > 0


def test_no_job_keeps_text_that_is_done_with_or_deleted(started, tmp_path):
    with started() as client:
        quoting = replace(OPTIONS, excerpt_characters=200, top_k=30)
        job = client.submit("c", [Target(text="An outside marker.")], quoting)
        list(client.watch(job.id))
        client.index("c", [], remove=IDS[:1])
        assert client.jobs() == []
        assert not holds(tmp_path, "An outside marker") + holds(
            tmp_path, DOCUMENTS[0].text[100:150]
        )


def test_the_migrations_make_the_schema_from_any_earlier_one(
    started, database_url, tmp_path, monkeypatch
):
    from das_orchestrator.sql.database import Database

    (tmp_path / "orchestrator").mkdir()
    with monkeypatch.context() as earlier:
        earlier.setattr("das_orchestrator.sql.database.REVISION", "0001")
        database = (
            Database.at_url(database_url)
            if database_url
            else Database.in_folder(tmp_path / "orchestrator")
        )
        asyncio.run(database.upgrade())
        database.close()
    with started():
        pass
    engine = sa.create_engine(
        database_url or f"sqlite:///{tmp_path}/orchestrator/state.db", poolclass=sa.NullPool
    )
    with engine.begin() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(errors.SetupError, match="Upgrade DAS"), started():
        pass


def test_a_job_waits_for_its_own_judge_and_keeps_its_limit_on_calls(started, remote):
    answering = remote.default
    remote.script, remote.default = [answering], never
    with started() as client:
        job = client.submit("c", IDS[:4], replace(OPTIONS, max_calls=3))
        eventually(lambda: len(remote.bodies) == 2)
    remote.default = answering
    with started(model="another") as client:
        list(client.watch(client.submit("c", IDS[:1], SearchOptions(judge="none")).id))
        with pytest.raises(errors.SetupError, match="another judge"):
            list(client.watch(job.id))
        assert client.job(job.id).state == JobState.QUEUED
    with started() as client, pytest.raises(errors.CallLimitReached):
        list(client.watch(job.id))
    assert len(remote.bodies) == 3
