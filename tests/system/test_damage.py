"""Damaged files, a full disk, and processes that are killed in mid-write."""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

import das_local
from das import Client, Document, SearchOptions
from das.errors import SetupError
from das_retriever.stores.edge.checksums import record_checksums
from tests.support import speeches
from tests.support.commands import eventually, holds
from tests.support.deployments import unpack_format
from tests.support.programs import program
from tests.support.speeches import ranking

ROOT = Path(__file__).parents[2]
# Enough for Edge to build an index on disk.
DOCUMENTS = speeches.dataset(speeches.all_rows()[:900]).documents
FIRST = DOCUMENTS[0]


def zero(path):
    with path.open("r+b") as file:
        file.write(bytes(min(1 << 20, path.stat().st_size)))


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def failures(client):
    return " ".join(finding.detail for finding in client.diagnose() if not finding.ok)


def one_file_of_each_kind(folder):
    """Those that zeros would change, by their path within a generation or a segment."""
    files = sorted(path for path in folder.glob("*/**/*") if path.is_file())
    filled = [path for path in files if any(path.open("rb").read(1 << 20))]
    by_size = sorted(filled, key=lambda path: path.stat().st_blocks)
    return {re.sub(r".*[0-9a-f-]{32,}/", "", str(path)): path for path in by_size}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    home = tmp_path_factory.mktemp("healthy")
    with das_local.start(home, judge="none") as client:
        client.index("kept", DOCUMENTS)
        expected = ranking(client.search("kept", FIRST.id))
    assert list(home.rglob("inverted_index.dat"))
    return home, expected


def copy_of(home, to):
    subprocess.run(["cp", "-R", home, to], check=True)
    return to


@pytest.mark.slow
@pytest.mark.parametrize("harm", [zero, cut_short, Path.unlink], ids=lambda harm: harm.__name__)
def test_damage_to_any_kind_of_file_is_named_and_changes_no_ranking(healthy, tmp_path, harm):
    home = copy_of(healthy[0], tmp_path / "home")
    kinds = one_file_of_each_kind(home / "retriever")
    assert len(kinds) > 20
    with das_local.start(home, judge="none") as client:
        for path in kinds.values():
            whole = path.read_bytes()
            harm(path)
            assert "corpus kept are damaged" in failures(client), path
            with suppress(SetupError):
                assert ranking(client.search("kept", FIRST.id)) == healthy[1]
            path.write_bytes(whole)
        assert not failures(client)


@pytest.mark.parametrize(
    "kind",
    [
        "vector_index-sparse/inverted_index.dat",
        pytest.param("payload_storage/page_0.dat", marks=pytest.mark.slow),
        pytest.param("documents.jsonl.gz", marks=pytest.mark.slow),
        pytest.param("manifest.gz", marks=pytest.mark.slow),
        pytest.param("weights.gz", marks=pytest.mark.slow),
        pytest.param("checksums.json", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_rebuild_mends_damage_and_an_export_outlives_it(healthy, tmp_path, kind):
    home = copy_of(healthy[0], tmp_path / "home")
    zero(one_file_of_each_kind(home / "retriever")[kind])
    with das_local.start(home, judge="none") as client:
        assert "`das corpus rebuild kept`" in failures(client)
        assert sorted(client.documents("kept"), key=str) == sorted(DOCUMENTS, key=str)
        client.index("kept", [])
        assert not failures(client)
        assert ranking(client.search("kept", FIRST.id)) == healthy[1]


@pytest.mark.slow
def test_an_index_of_another_version_asks_for_a_rebuild(healthy, tmp_path):
    home = copy_of(healthy[0], tmp_path / "home")
    (generation,) = (path.parent for path in home.glob("retriever/*/manifest.gz"))
    (version,) = generation.rglob("vector_index-sparse/version.info")
    assert version.read_text() == "0.2.0", "With this Edge, stored corpora need a rebuild. Say so."
    version.write_text("0.1.0")
    record_checksums(generation)
    for cause in ("this release of Qdrant Edge cannot use its index", "has changed"):
        with (
            das_local.start(home, judge="none") as client,
            pytest.raises(SetupError, match=f"{cause}. Run `das corpus rebuild kept`"),
        ):
            client.search("kept", FIRST.id)
    with das_local.start(home, judge="none") as client:
        client.index("kept", [])
        assert ranking(client.search("kept", FIRST.id)) == healthy[1]


def test_without_a_whole_copy_of_the_texts_a_rebuild_changes_nothing(healthy, tmp_path):
    home = copy_of(healthy[0], tmp_path / "home")
    kinds = one_file_of_each_kind(home / "retriever")
    cut_short(kinds["documents.jsonl.gz"])
    zero(kinds["payload_storage/page_0.dat"])
    with das_local.start(home, judge="none") as client:
        with pytest.raises(SetupError, match="restore a backup"):
            client.index("kept", [])
        assert all(path.exists() for path in kinds.values())


@pytest.mark.slow
def test_a_server_outlives_files_that_are_cut_short_under_it(healthy, das_command):
    copy_of(healthy[0], das_command.home)
    server = das_command.serve("all", "--judge", "none")
    with Client(server.address) as client:
        client.search("kept", FIRST.id)
        for path in das_command.home.glob("retriever/*/index/**/*.*"):
            os.truncate(path, 0)
        with pytest.raises(SetupError, match="corpus kept are damaged"):
            client.search("kept", FIRST.id)
        shown = das_command("doctor", "--server", server.address, status=5).stdout
        assert "FAIL  corpora: The stored data of the corpus kept" in shown
        das_command("corpus", "rebuild", "kept", "--server", server.address)
        assert ranking(client.search("kept", FIRST.id)) == healthy[1]


@pytest.mark.slow
def test_damage_to_format_1_is_noticed_before_and_after_its_first_opening(tmp_path):
    for home in (tmp_path / "before", tmp_path / "after"):
        unpack_format(1, home)
    zero(one_file_of_each_kind(tmp_path / "before/retriever")["payload_storage/page_0.dat"])
    with das_local.start(tmp_path / "before", judge="none") as client:
        assert "corpus kept are damaged" in failures(client)

    expected = json.loads((tmp_path / "after/expected.json").read_text())["documents"]
    with das_local.start(tmp_path / "after", judge="none") as client:
        assert not failures(client)
    zero(one_file_of_each_kind(tmp_path / "after/retriever")["payload_storage/page_0.dat"])
    with das_local.start(tmp_path / "after", judge="none") as client:
        assert "corpus kept are damaged" in failures(client)
        client.index("kept", [])
        assert {d.id: [d.text, d.metadata] for d in client.documents("kept")} == expected


class SmallDisk:
    """A server whose data folder is a tmpfs, in a mount namespace of its own."""

    def __init__(self, das, **settings):
        das.home.mkdir()
        mount = f"mount -t tmpfs -o size=200m none {shlex.quote(str(das.home))}"
        shell = [program("unshare"), "--map-root-user", "--mount", "sh", "-c"]
        if subprocess.run([*shell, mount], check=False).returncode:
            pytest.skip("This system lets no user mount a tmpfs. The tests with a quota need none.")
        das.program = [*shell, f'{mount} && exec "$@"', "sh", *das.program]
        self.server = das.serve("all", "--judge", "none", **settings)
        self._filler = Path(f"/proc/{self.server.process.pid}/root{das.home}/filler")

    def leave(self, megabytes):
        self._filler.touch()
        size = shutil.disk_usage(self._filler).free - (megabytes << 20)
        with self._filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, size)

    def make_room(self):
        self._filler.unlink()


class Quota:
    """A server whose files may not pass a size."""

    def __init__(self, das, **settings):
        self.server = das.serve("all", "--judge", "none", **settings)

    def leave(self, megabytes):
        self._limit(megabytes << 20)

    def make_room(self):
        self._limit(resource.RLIM_INFINITY)

    def _limit(self, size):
        limits = (size, resource.RLIM_INFINITY)
        resource.prlimit(self.server.process.pid, resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("kind", "megabytes", "message"),
    [
        pytest.param(SmallDisk, 16, "Its disk is full", id="tmpfs-index"),
        pytest.param(SmallDisk, 1, "No space left", id="tmpfs-spool", marks=pytest.mark.slow),
        pytest.param(Quota, 16, "space and quotas", id="quota-index", marks=pytest.mark.slow),
        pytest.param(Quota, 1, "File too large", id="quota-spool", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_full_disk_is_a_clear_error_and_the_earlier_corpus_answers(
    deployment, das_command, kind, megabytes, message
):
    disk = kind(das_command, DAS_DATABASE_URL=deployment.database_url)
    with Client(disk.server.address) as client:
        client.index("c", DOCUMENTS[:20])
        before = ranking(client.search("c", FIRST.id))
        disk.leave(megabytes)
        with pytest.raises(SetupError, match=message):
            client.index("c", DOCUMENTS)
        assert ranking(client.search("c", FIRST.id)) == before
        assert "with 1 generation" in " ".join(finding.detail for finding in client.diagnose())
        disk.make_room()
        assert client.index("c", DOCUMENTS[20:21]).added == 1


def files_of_a_new_generation(home, known):
    with suppress(OSError):
        new = [
            path for path in (home / "retriever").iterdir() if path.is_dir() and path not in known
        ]
        return [file.name for path in new for file in path.iterdir()]
    return []


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["index", "manifest.gz", "checksums.json"])
@pytest.mark.parametrize("added", [2, 30], ids=["addition", "refit"])
def test_kill_9_leaves_the_corpus_as_before_or_as_after(deployment, das_command, added, moment):
    with deployment.started() as client:
        client.index("c", DOCUMENTS[:50])
    known = set((deployment.home / "retriever").iterdir())
    settings = {"DAS_DATABASE_URL": deployment.database_url, "DAS_LEASE_SECONDS": 1}
    server = das_command.serve("all", "--judge", "none", **settings)
    rows = (json.dumps({"id": d.id, "text": d.text}) for d in DOCUMENTS[50 : 50 + added])
    (das_command.folder / "more.jsonl").write_text("\n".join(rows))
    das_command.start("index", "more.jsonl", "--corpus", "c", "--server", server.address)
    eventually(lambda: moment in files_of_a_new_generation(deployment.home, known))
    server.kill()

    with deployment.started() as client:
        found = client.search("c", FIRST.id, SearchOptions(top_k=100)).matches
        assert len(found) + 1 == client.corpus("c").contents.documents in (50, 50 + added)
        assert not failures(client)
        client.index("c", [Document("next", "The next writer gets its turn.")])


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["manifest.gz", "documents.jsonl.gz", "checksums.json", "index"])
def test_kill_9_during_the_migration_from_format_1_loses_nothing(das_command, moment):
    unpack_format(1, das_command.home)
    expected = json.loads((das_command.home / "expected.json").read_text())["documents"]
    rebuilding = das_command.start("corpus", "rebuild", "kept")
    eventually(lambda: moment in files_of_a_new_generation(das_command.home, ()))
    rebuilding.kill()
    rebuilding.wait()
    with das_local.start(das_command.home, judge="none") as client:
        assert not failures(client)
        assert client.index("kept", []).corpus.contents.format_version == 2
        assert {d.id: [d.text, d.metadata] for d in client.documents("kept")} == expected


@pytest.mark.slow
def test_the_folder_of_a_killed_process_is_cleared_and_a_living_ones_is_not(
    das_command, tmp_path_factory
):
    temporary = tmp_path_factory.mktemp("t")
    das_command.environment["TMPDIR"] = str(temporary)
    (temporary / "das-run-notes").mkdir()
    (temporary / "das-run-notes" / "mine.txt").touch()
    das_command.serve("all", "--judge", "none", DAS_HOME=das_command.folder / "living")
    stay = set(temporary.iterdir())
    das_command.serve("all", "--judge", "none").kill()
    assert set(temporary.iterdir()) > stay
    das_command("corpus", "list")
    assert set(temporary.iterdir()) == stay


@pytest.mark.slow
def test_a_killed_server_leaves_no_text_of_a_temporary_corpus(das_command):
    server = das_command.serve("all", "--judge", "none")
    with Client(server.address) as client:
        for name in ("lasting", "temporary"):
            documents = [Document("marked", f"The {name} zebra."), *DOCUMENTS[:20]]
            client.index(name, documents, temporary=name == "temporary")
            assert client.search(name, "marked").matches
    server.kill()
    assert len(list(das_command.home.rglob("checksums.json"))) == 1
    assert not holds(das_command.folder, "temporary zebra")


@pytest.mark.slow
def test_the_documented_backup_and_restore_bring_everything_back(deployment, das_command):
    page = (ROOT / "docs/backups.md").read_text().partition("## A whole data folder")[2]
    backup, restore = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)[:2]
    with deployment.started() as client:
        client.index("c", DOCUMENTS[:50])
        client.index("c", DOCUMENTS[50:52])
        job = client.submit("c", [FIRST.id])
        expected = list(map(ranking, client.watch(job.id)))

    def follow(script):
        lines = script.splitlines()
        if not deployment.database_url:
            lines = [line for line in lines if "PostgreSQL" not in line]
        environment = das_command.environment | {"DAS_DATABASE_URL": deployment.database_url}
        command = ["sh", "-ec", "\n".join(lines)]
        subprocess.run(command, env=environment, cwd=das_command.folder, check=True)

    follow(backup)
    deployment.lose_catalog()
    shutil.rmtree(deployment.home)
    follow(restore)
    with deployment.started() as client:
        assert not failures(client)
        assert list(map(ranking, client.watch(job.id))) == expected
        assert [ranking(client.search("c", FIRST.id))] == expected
