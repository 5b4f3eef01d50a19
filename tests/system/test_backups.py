"""The manifests' jobs for backing up and restoring the catalog, on a real PostgreSQL server."""

import os
import subprocess
import time

import pytest

from das.errors import SetupError
from das_cli import secret_folder
from tests.support import speeches
from tests.support.deployments import Deployment
from tests.support.manifests import BASE, container_of, environment, pods, render, secret_values
from tests.support.postgres import postgres

pytestmark = pytest.mark.slow

DOCUMENTS = speeches.documents()[:12]


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backups") / "secrets"
    secret_folder.create(folder, ())
    return folder


@pytest.fixture(scope="module")
def server(secrets):
    with postgres(secrets) as started:
        yield started


class Jobs:
    """Runs a CronJob's command with its variables. Only the port, the paths and the database change."""

    def __init__(self, deployment, secrets, server, folder):
        self.deployment = deployment
        self._secrets = secrets
        self._port = server.port
        self._folder = folder
        self.backups = folder / "backups"
        self.backups.mkdir()
        (scripts,) = (one["data"] for one in render(BASE) if one["kind"] == "ConfigMap")
        for name, script in scripts.items():
            (folder / name).write_text(script)

    def run(self, name, status=0, **changes):
        pod = pods(render(BASE))[name]
        here = {
            "PATH": os.environ["PATH"],
            "PGHOSTADDR": "127.0.0.1",
            "PGPORT": str(self._port),
            "PGDATABASE": self.deployment.database_url.rpartition("/")[2],
            "PGSSLROOTCERT": str(self._secrets / "ca.crt"),
            "BACKUP_FOLDER": str(self.backups),
        }
        variables = environment(pod, secret_values(self._secrets)) | here | changes
        command = [
            word.replace("/scripts", str(self._folder)) for word in container_of(pod)["command"]
        ]
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def files(self):
        return sorted(path.name for path in self.backups.iterdir())


@pytest.fixture
def jobs(secrets, server, tmp_path):
    deployment = Deployment(tmp_path / "home", server)
    made = Jobs(deployment, secrets, server, tmp_path)
    with deployment.started() as client:
        client.index("kept", DOCUMENTS[:10])
        made.job = client.submit("kept", [DOCUMENTS[0].id]).id
        (made.result,) = client.watch(made.job)
        made.run("das-backup")
    return made


def test_a_lost_catalog_comes_back_with_its_jobs(jobs):
    deployment = jobs.deployment
    (backup,) = jobs.files()
    deployment.lose_catalog()
    assert "no corpus" in jobs.run("das-backup", KEEP="1")
    with pytest.raises(SetupError), deployment.started():
        pass
    assert "no corpus" in jobs.run("das-backup", KEEP="1")
    assert jobs.files() == [backup]

    assert backup in jobs.run("das-restore", status=1)
    jobs.run("das-restore", BACKUP=backup)
    with deployment.started() as client:
        assert list(client.watch(jobs.job)) == [jobs.result]
        assert all(finding.ok for finding in client.diagnose())


def test_an_outdated_backup_deletes_nothing_and_can_be_undone_or_recovered_from(jobs):
    deployment = jobs.deployment
    (backup,) = jobs.files()
    with deployment.started() as client:
        client.index("later", DOCUMENTS[10:])
    jobs.run("das-restore", BACKUP=backup)
    with pytest.raises(SetupError, match="`das corpus recover`"), deployment.started():
        pass

    _, replaced = jobs.files()
    jobs.run("das-restore", BACKUP=replaced)
    with deployment.started() as client:
        assert [corpus.name for corpus in client.corpora()] == ["kept", "later"]

    jobs.run("das-restore", BACKUP=backup)
    with deployment.started(recovering=True) as client:
        client.recover()
    with deployment.started() as client:
        assert [corpus.name for corpus in client.corpora()] == ["kept", "later"]
        assert list(client.watch(jobs.job)) == [jobs.result]


def test_a_failure_deletes_no_backup_and_a_damaged_one_changes_no_catalog(jobs):
    (backup,) = jobs.files()
    jobs.run("das-backup", status=2, KEEP="1", PGHOST="another-name")
    for keep in ("0", "-1", "all", ""):
        assert "KEEP must be" in jobs.run("das-backup", status=1, KEEP=keep)
    assert jobs.files() == [backup]

    whole = (jobs.backups / backup).read_bytes()
    (jobs.backups / backup).write_bytes(whole[:-200])
    jobs.run("das-restore", status=1, BACKUP=backup)
    with jobs.deployment.started() as client:
        assert list(client.watch(jobs.job)) == [jobs.result]


def test_only_the_oldest_scheduled_backups_are_deleted(jobs):
    (newest,) = jobs.files()
    older = [f"catalog-2020010{day}T000000Z.dump" for day in range(1, 10)]
    others = ["notes.txt", "replaced-20190101T000000Z.dump"]
    for name in older + others:
        (jobs.backups / name).touch()
    expired = jobs.backups / "replaced-20180101T000000Z.dump"
    expired.touch()
    os.utime(expired, (0, time.time() - 7.1 * 86_400))
    time.sleep(1)  # A dump's name is the second in which it was made.
    jobs.run("das-backup")
    *kept, _, notes, replaced = jobs.files()
    assert (kept, [notes, replaced]) == ([*older[-5:], newest], others)


def test_the_dumps_of_a_catalog_whose_last_corpus_was_deleted_go_in_their_turn(jobs):
    (with_the_job,) = jobs.files()
    with jobs.deployment.started() as client:
        client.delete_corpus("kept")
    time.sleep(1)
    jobs.run("das-backup", KEEP="1")
    (dump,) = jobs.files()
    assert dump != with_the_job
