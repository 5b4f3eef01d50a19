"""`das corpus backup` and `das corpus restore`, on the embedded store and on the stand-in for a server."""

import json
import random
import shutil
import time
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

import das_local
from das import Client, Document
from das.backups.archives import read_archive
from das.backups.folders import BackupFolder
from das.backups.restoring import Consents, Declined, restore
from das.backups.saving import back_up
from das.errors import Conflict, InvalidInput, SetupError, Unavailable
from das_cli.main import app
from tests.support import speeches
from tests.support.deployments import Deployment, unpack_format
from tests.support.qdrant import stand_in
from tests.support.speeches import ranking

pytestmark = pytest.mark.slow

FORMATS = Path(__file__).with_name("backup_formats")
ODD = Document('a/"b"\n', "One\u2028two\r\n\x00 三 \U0001f600 \\n", {"": "", "ключ": "a\nb"})
DOCUMENTS = [*speeches.documents()[:6], ODD]
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DAY = 86_400


@pytest.fixture
def folder(tmp_path):
    return BackupFolder(tmp_path / "backups")


@pytest.fixture
def client(tmp_path):
    """On the stand-in, where a change takes least time."""
    with stand_in() as qdrant, Deployment(tmp_path / "home").on(qdrant) as client:
        client.qdrant = qdrant
        client.index("c", DOCUMENTS)
        yield client


def das_corpus(home, *arguments, status=0):
    words = ["corpus", *map(str, arguments), "--home", str(home)]
    done = CliRunner().invoke(app, words, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return " ".join(done.output.split())


def stored(client, name="c"):
    return sorted(client.documents(name), key=lambda document: document.id)


def by_id(documents):
    return sorted(documents, key=lambda document: document.id)


def newest(folder, name="c"):
    return read_archive(folder.files()[name][-1])


def backed_up_ids(folder):
    archives = [read_archive(path) for paths in folder.files().values() for path in paths]
    return {document.id for archive in archives for document in archive.documents()}


def test_a_lost_data_folder_comes_back_with_its_texts_its_style_model_and_its_ranking(tmp_path):
    home, backups = tmp_path / "home", tmp_path / "backups"
    unpack_format(2, home)
    with das_local.start(home, judge="none") as client:
        client.index("plain", DOCUMENTS)
        before = client.index("kept", []).corpus
        documents = stored(client, "kept")
        ranked = ranking(client.search("kept", documents[0].id))
    assert before.contents.style_model
    assert das_corpus(home, "backup", backups).count("Wrote") == 2
    assert das_corpus(home, "backup", backups).count("Still current") == 2
    assert {path.stat().st_mode & 0o077 for path in [backups, *backups.glob("[!.]*")]} == {0}

    shutil.rmtree(home)
    assert "no record of deleting it" in das_corpus(
        home, "backup", backups, "--keep-days", 0, status=5
    )
    with pytest.raises(InvalidInput, match=r"backups of: kept, plain\. Choose"):
        das_corpus(home, "restore", backups)
    assert "repeat them" in das_corpus(home, "restore", backups, "--all")
    with das_local.start(home, judge="none") as client:
        assert client.corpus("kept").contents == before.contents
        assert ranking(client.search("kept", documents[0].id)) == ranked
        assert (stored(client, "kept"), stored(client, "plain")) == (documents, by_id(DOCUMENTS))
        assert not client.corpus("plain").contents.style_model
    assert das_corpus(home, "restore", backups, "--all").count("Passed over") == 2
    assert "already" in das_corpus(home, "restore", backups, "--corpus", "kept", status=2)


def test_a_corpus_gets_its_encoder_back(tmp_path):
    with das_local.start(tmp_path / "old", encoder=ENCODER, judge="none") as client:
        before = client.index("c", DOCUMENTS).corpus.contents
        back_up(client, BackupFolder(tmp_path / "backups"), 7)
    assert before.recipe.encoder_fingerprint
    assert "Warning" not in das_corpus(tmp_path / "new", "restore", tmp_path / "backups", "--all")
    with das_local.start(tmp_path / "new", judge="none") as client:
        assert client.corpus("c").contents == before


@pytest.mark.parametrize("path", sorted(FORMATS.iterdir()), ids=lambda path: path.name)
def test_a_released_backup_is_restored_whole_and_its_erasures_hold(path, tmp_path):
    expected = json.loads((path / "expected.json").read_text())
    oldest = BackupFolder(path).files()["kept"][0]
    assert "removed since: 1." in das_corpus(tmp_path, "restore", oldest)
    assert "gone was deleted" in das_corpus(tmp_path, "restore", path, "--all")
    with das_local.start(tmp_path, judge="none") as client:
        (corpus,) = client.corpora()
        assert corpus.contents.style_model == expected["style_model"]
        found = {one.id: [one.text, one.metadata] for one in client.documents("kept")}
    assert found == expected["documents"]


def test_the_catalog_keeps_a_restore_from_undoing_later_erasures(deployment, folder):
    with deployment.started() as client:
        client.index("c", DOCUMENTS)
        back_up(client, folder, 7)
        client.index("c", [], remove=[ODD.id])
        assert restore(client, newest(folder), Consents(replace=True)).left_out == 1
        assert stored(client) == by_id(DOCUMENTS[:-1])
        client.delete_corpus("c")
        with pytest.raises(Declined, match="--undelete"):
            restore(client, newest(folder), Consents(replace=True, other_models=True))
        assert not client.corpora()


def test_the_folder_remembers_erasures_for_a_new_deployment(client, folder, tmp_path):
    back_up(client, folder, 7)
    first = newest(folder)
    client.index("c", [], remove=[ODD.id])
    back_up(client, folder, 7)
    client.delete_corpus("c")
    assert not back_up(client, folder, 7).faults
    assert ODD.id not in (folder.path / "erasures.json").read_text()
    with Deployment(tmp_path / "new").started() as new:
        with pytest.raises(Declined, match="was deleted"):
            restore(new, first, Consents())
        assert not back_up(new, folder, 7).faults
        restore(new, first, Consents(undelete=True))
        assert stored(new) == by_id(DOCUMENTS[:-1])


def test_a_lost_store_is_restored_beside_the_catalog_that_outlived_it(tmp_path, folder):
    deployment = Deployment(tmp_path / "home")
    with stand_in() as qdrant:
        with deployment.on(qdrant) as client:
            client.index("c", DOCUMENTS)
            back_up(client, folder, 7)
            client.index("c", [], remove=[ODD.id])
        qdrant.collections.clear()
        with deployment.on(qdrant, recovering=True) as client:
            assert client.recover().lost == ("c",)
        with deployment.on(qdrant) as client:
            restore(client, newest(folder), Consents())
            assert stored(client) == by_id(DOCUMENTS[:-1])
            assert all(finding.ok for finding in client.diagnose())


def test_an_id_or_a_name_that_is_used_again_keeps_its_new_text_and_not_its_old(client, folder):
    back_up(client, folder, 7)
    first = newest(folder)
    client.index("c", [], remove=[ODD.id])
    corrected = Document(ODD.id, "What they meant to say.")
    client.index("c", [corrected])
    back_up(client, folder, 7)
    restore(client, newest(folder), Consents(replace=True))
    assert corrected in stored(client)
    restore(client, first, Consents(replace=True))
    assert stored(client) == by_id(DOCUMENTS[:-1])

    client.delete_corpus("c")
    client.index("c", [corrected])
    back_up(client, folder, 7)
    with pytest.raises(Declined, match="was deleted"):
        restore(client, first, Consents(replace=True))
    restore(client, newest(folder), Consents(replace=True))
    assert stored(client) == [corrected]


def test_a_removal_that_ends_while_a_restore_waits_is_not_undone(client, folder, monkeypatch):
    back_up(client, folder, 7)
    index = client.index

    def after_a_removal(*arguments, **options):
        monkeypatch.undo()
        index("c", [], remove=[ODD.id])
        return index(*arguments, **options)

    monkeypatch.setattr(client, "index", after_a_removal)
    assert restore(client, newest(folder), Consents(replace=True)).left_out == 1
    assert stored(client) == by_id(DOCUMENTS[:-1])


def test_an_erased_text_leaves_the_backups_when_its_days_are_up(client, folder, monkeypatch):
    def days_later(days):
        with monkeypatch.context() as patched:
            patched.setattr("das.backups.saving.time", Clock(days))
            saved = back_up(client, folder, 7)
        assert not saved.faults
        return backed_up_ids(folder)

    client.index("other", [Document("other", "Another corpus's only text.")])
    everything = days_later(0)
    (folder.path / "notes.zip").write_text("The operator's own.")
    client.index("c", [], remove=[ODD.id])
    client.delete_corpus("other")
    # The days count from the erasure, and not from the first backup after it.
    assert days_later(6.9) == everything
    assert days_later(7.1) == days_later(1000) == everything - {ODD.id, "other"}

    client.delete_corpus("c")
    assert not days_later(1001)
    assert {one.id_hash for one in folder.read_erasures().erasures} == {""}
    assert (folder.path / "notes.zip").exists()


class Clock:
    def __init__(self, days):
        self.time = lambda: time.time() + days * DAY


def test_no_failure_takes_the_last_whole_backup_or_holds_up_another_corpus(client, folder):
    back_up(client, folder, 7)
    first = newest(folder)
    client.index("c", [], remove=[ODD.id])
    (second,) = back_up(client, folder, 7).written
    whole = second.read_bytes()
    second.write_bytes(whole[:900] + bytes(8) + whole[908:])
    client.qdrant.collections[f"das-{client.corpus('c').generation}"].payloads.clear()
    client.index("d", DOCUMENTS[:2])

    saved = back_up(client, folder, 0)
    (fault,) = saved.faults
    assert "corpus c was not backed up" in fault
    assert "holds 0 of 6 documents" in fault
    assert (saved.deleted, saved.written) == ([], folder.files()["d"])

    restore(client, first, Consents(replace=True))
    assert back_up(client, folder, 0).deleted == [first.path, second]
    assert by_id(newest(folder).documents()) == by_id(DOCUMENTS[:-1])


def test_backups_expire_while_the_deployment_is_away(client, folder):
    back_up(client, folder, 7)
    client.delete_corpus("c")
    back_up(client, folder, 7)
    with Client(f"unix:{folder.path}/absent") as away, pytest.raises(Unavailable):
        back_up(away, folder, 0)
    assert not folder.files()


def test_a_killed_backup_leaves_no_text_and_two_do_not_run_at_once(client, folder):
    left = folder.path / ".das-backup.unfinished" / "c.zip"
    left.parent.mkdir(parents=True)
    left.write_text("Half a backup.")
    back_up(client, folder, 7)
    assert not left.parent.exists()
    with folder.held(), pytest.raises(Conflict, match="Another backup"):
        back_up(client, folder, 7)


def test_a_damaged_backup_is_refused_or_reads_as_it_was_written(client, folder):
    (path,) = back_up(client, folder, 7).written
    whole, manifest = path.read_bytes(), newest(folder).manifest
    chance = random.Random(0)
    refused = 0
    for place in [
        *range(60),
        *range(len(whole) - 200, len(whole)),
        *chance.sample(range(len(whole)), 100),
    ]:
        changed = bytes([whole[place] ^ 1 << chance.randrange(8)])
        for content in (whole[:place], whole[:place] + changed + whole[place + 1 :]):
            path.write_bytes(content)
            try:
                archive = read_archive(path)
                assert (archive.manifest, by_id(archive.documents())) == (
                    manifest,
                    by_id(DOCUMENTS),
                )
            except SetupError as error:
                refused += str(path) in str(error)
    assert refused > 450

    generation = client.corpus("c").generation
    path.write_bytes(whole[:900] + bytes(8) + whole[908:])
    with pytest.raises(SetupError, match="is damaged"):
        restore(client, newest(folder), Consents(replace=True))
    assert client.corpus("c").generation == generation


def test_a_file_of_a_later_release_is_refused_kept_and_reported(client, folder):
    (path,) = back_up(client, folder, 7).written
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", '{"format": 2}')
    (fault,) = back_up(client, folder, 0).faults
    assert "may hold erased texts" in fault
    assert "Upgrade DAS" in fault
    assert path.exists()
    for content, words in (('{"format": 2}', "Upgrade DAS"), ("[", "erasures.json is damaged")):
        (folder.path / "erasures.json").write_text(content)
        with pytest.raises(SetupError, match=words):
            restore(client, newest(folder), Consents(replace=True))


def test_a_server_with_other_models_restores_only_when_told_to(client):
    archive = newest(BackupFolder(FORMATS / "1"), "kept")
    with pytest.raises(SetupError, match=r"had no encoder and the style model \w+, and would get"):
        restore(client, archive, Consents())
    assert restore(client, archive, Consents(other_models=True)).has_other_models
