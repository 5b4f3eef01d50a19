"""When a removal returns, no file, job or result holds the text or its id."""

import gzip
import sqlite3
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest

from das import Client, Document, JobState, SearchOptions, Target
from das.errors import Conflict, NotFound, SetupError, Unavailable
from tests.support import speeches
from tests.support.commands import eventually, holds
from tests.support.deployments import Deployment

DOCUMENTS = speeches.documents()[:40]
# Without repeats, so that Edge's compression leaves it readable.
MARKER = "Qx7vKp2ZwB9hLm4T"
SECRET = Document("j5RcY8nDf3Gs", f"{DOCUMENTS[0].text} {MARKER}")
TRACED = SearchOptions(trace=True)


def traces(deployment):
    """The files and rows that hold the secret's text or id."""
    words = (MARKER, SECRET.id)
    found = [path for word in words for path in holds(deployment.home, word)]
    for path in deployment.home.rglob("*.gz"):
        found += [path for word in words if word.encode() in gzip.decompress(path.read_bytes())]
    if deployment.database_url:
        with psycopg.connect(deployment.database_url) as connection:
            tables = connection.execute(
                "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            )
            for (table,) in tables.fetchall():
                rows = repr(connection.execute(f"SELECT * FROM {table}").fetchall())
                found += [table for word in words if word in rows]
    return found


@pytest.mark.parametrize("added_later", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_removal_ends_waiting_jobs_and_cleans_old_results(deployment, added_later):
    with deployment.started() as client:
        client.index("c", DOCUMENTS if added_later else [*DOCUMENTS, SECRET])
        client.index("c", [SECRET])
        client.index("other", DOCUMENTS[:5])
        done = client.submit("c", [DOCUMENTS[0].id, SECRET.id], TRACED)
        before, _ = client.watch(done.id)
        assert before.matches[0].id == SECRET.id
    with deployment.started(job_workers=0) as client:
        waiting = [
            client.submit("c", [SECRET.id]),
            client.submit("c", [Target(text=SECRET.text)], replace(TRACED, explain=True)),
        ]
        elsewhere = client.submit("other", [DOCUMENTS[0].id])
        assert traces(deployment)

        assert client.index("c", [], remove=[SECRET.id]).removed == 1
        assert not traces(deployment)
        for job in waiting:
            with pytest.raises(Conflict, match="A document was removed"):
                list(client.watch(job.id))
        assert client.job(elsewhere.id).state == JobState.QUEUED
        cleaned, of_secret = client.watch(done.id)
        assert cleaned.matches == before.matches[1:]
        assert cleaned.pool == ("", *before.pool[1:])
        assert "has been taken out" in cleaned.warnings[-1]
        assert not of_secret.matches

        later = client.submit("c", [DOCUMENTS[0].id])
        again = client.index("c", [], remove=[SECRET.id])
        assert (again.removed, again.corpus.contents.documents) == (0, 40)
        assert client.job(later.id).state == JobState.QUEUED
        with pytest.raises(NotFound, match="no document"):
            client.index("other", [], remove=[SECRET.id])


@pytest.mark.slow
def test_a_search_that_does_not_end_is_cut_short_by_a_removal(deployment, monkeypatch):
    monkeypatch.setattr("das_orchestrator.sql.erasure.GRACE_SECONDS", 0.3)
    with deployment.started() as client:
        client.index("c", [*DOCUMENTS, SECRET])
        unread = client.search_many("c", [DOCUMENTS[0].id] * 30_000, TRACED)
        next(unread)
        client.index("c", [], remove=[SECRET.id])
        assert not traces(deployment)
        with pytest.raises(NotFound, match="had a text removed"):
            list(unread)


def test_an_earlier_state_that_a_recovery_kept_is_named_and_never_revived(deployment):
    with deployment.started(job_workers=0) as client:
        earlier = client.index("c", [*DOCUMENTS[:5], SECRET]).corpus.generation
        client.submit("c", [SECRET.id])
        client.index("c", DOCUMENTS[5:9])
    deployment.lose_catalog()
    with deployment.started(recovering=True) as client:
        client.recover()
        with pytest.raises(SetupError, match=f"--discard {earlier}"):
            client.index("c", [], remove=[SECRET.id])
        with pytest.raises(SetupError, match=f"--discard {earlier}"):
            client.delete_corpus("c")
        assert not client.recover().corpora
    deployment.lose_catalog()
    with deployment.started(recovering=True) as client:
        assert not client.recover().corpora
        client.recover(discard=[earlier])
    assert not traces(deployment)


@pytest.mark.slow
def test_a_removal_says_so_if_another_program_keeps_old_rows_readable(tmp_path):
    deployment = Deployment(tmp_path)
    with deployment.started(job_workers=0) as client:
        client.index("c", [*DOCUMENTS[:5], SECRET])
        client.submit("c", [SECRET.id])
        with closing(sqlite3.connect(tmp_path / "orchestrator" / "state.db")) as reader:
            reader.executescript("BEGIN; SELECT * FROM jobs")
            with pytest.raises(SetupError, match="may still hold"):
                client.index("c", [], remove=[SECRET.id])
        assert traces(deployment)
        client.index("c", [], remove=[SECRET.id])
        assert not traces(deployment)


def test_a_deletion_makes_room_on_a_retrievers_full_disk(deployment):
    with deployment.started() as client:
        client.index("c", DOCUMENTS[:5])
        # The store's record of the change is the only thing that a deletion writes there.
        (deployment.home / "retriever" / "deployment.json.unfinished").symlink_to("/dev/full")
        client.delete_corpus("c")
        assert not deployment.generations()
    with deployment.started() as client:
        assert client.corpora() == []


@pytest.mark.slow
def test_a_deletion_that_meets_a_stopped_retriever_says_so_and_finishes_later(
    deployment, das_command
):
    retriever = das_command.serve("retriever")
    orchestrator = das_command.serve(
        "orchestrator",
        DAS_DATABASE_URL=deployment.database_url,
        DAS_RETRIEVER_ADDRESS=retriever.address,
        DAS_EMBEDDER_ADDRESS=das_command.serve("embedder").address,
        DAS_JUDGE_ADDRESS="none",
        DAS_PATIENCE_SECONDS=0,
    )
    with Client(orchestrator.address) as client:
        client.index("c", [*DOCUMENTS, SECRET])
        retriever.kill()
        for _ in range(2):
            with pytest.raises(Unavailable, match=r"still stored.*finishes by itself"):
                client.delete_corpus("c")
        assert client.corpora() == []
        assert traces(deployment)
        das_command.serve("retriever", listen=retriever.address)
        eventually(lambda: not deployment.generations())
        assert not traces(deployment)
