"""A catalog that is lost, outdated or another's deletes nothing, and can be rebuilt."""

import asyncio
import json
import shutil
import threading
import uuid

import pytest

from das import Client, Document, ReadOptions, read_corpus
from das.errors import Conflict, InvalidInput, SetupError
from das_orchestrator.gateways import RetrieverGateway
from das_orchestrator.sql.generations import Generations
from tests.support import speeches
from tests.support.commands import eventually, free_port
from tests.support.deployments import unpack_format
from tests.support.speeches import ranking

DOCUMENTS = speeches.documents()[:30]


def contents(client):
    return {c.name: sorted(client.documents(c.name), key=str) for c in client.corpora()}


@pytest.mark.parametrize(
    "accident",
    [
        "outdated",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("removed", "emptied", "names deleted", "records deleted", "rows deleted")
        ),
    ],
)
def test_a_lost_catalog_stops_the_start_and_every_corpus_comes_back(deployment, accident):
    with deployment.started() as client:
        client.index("first", DOCUMENTS[:20])
        client.index("deleted", DOCUMENTS[:2])
    put_back = deployment.copy_catalog()
    with deployment.started() as client:
        client.index("first", DOCUMENTS[20:21])
        client.index("second", DOCUMENTS[21:])
        client.delete_corpus("deleted")
        before = contents(client)
        ranked = ranking(client.search("first", DOCUMENTS[0].id))
    stored = deployment.generations()

    accidents = {
        "outdated": put_back,
        "removed": deployment.lose_catalog,
        "emptied": deployment.empty_catalog,
        "names deleted": lambda: deployment.edit_catalog("DELETE FROM corpora"),
        "records deleted": lambda: deployment.edit_catalog("DELETE FROM generations"),
        "rows deleted": lambda: deployment.edit_catalog(
            "DELETE FROM corpora; DELETE FROM generations; DELETE FROM deployment"
        ),
    }
    accidents[accident]()
    for _ in range(2):
        with pytest.raises(SetupError, match="`das corpus recover`"), deployment.started():
            pass
    with deployment.started(recovering=True) as client:
        with pytest.raises(SetupError, match="`das corpus recover`"):
            client.index("first", DOCUMENTS[:1], replace=True)
        assert not client.recover().unclaimed
    assert deployment.generations() == stored
    with deployment.started() as client:
        assert contents(client) == before
        assert ranking(client.search("first", DOCUMENTS[0].id)) == ranked
        for name in before:
            client.delete_corpus(name)
    assert not deployment.generations()


@pytest.mark.parametrize("finished", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_build_that_was_killed_comes_back_only_if_it_had_finished(deployment, tmp_path, finished):
    store = deployment.home / "retriever"
    with deployment.started() as client:
        client.index("c", DOCUMENTS[:5])
    shutil.copytree(store, tmp_path / "before")
    with deployment.started() as client:
        newer = client.index("c", DOCUMENTS[5:9]).corpus.generation
    # The store as a kill leaves it, before the name is switched.
    shutil.copytree(tmp_path / "before", store, dirs_exist_ok=True)
    if not finished:
        (store / newer / "checksums.json").unlink()
    deployment.lose_catalog()
    with deployment.started(recovering=True) as client:
        assert len(client.recover().unclaimed) == 1
        assert len(client.search("c", DOCUMENTS[0].id).matches) == (8 if finished else 4)


def test_what_an_outdated_catalog_had_finished_with_outlives_its_recovery(deployment, monkeypatch):
    with deployment.started() as client:
        generation = client.index("c", DOCUMENTS[:5]).corpus.generation
    # As a backup from the time of that build has it.
    deployment.edit_catalog(
        "DELETE FROM corpora; UPDATE generations SET state = 'building'; "
        "UPDATE deployment SET sequence = 0"
    )
    finish_unneeded = Generations.finish_unneeded
    sweeps = []
    recovered = threading.Event()

    async def stalled(records):
        finished = await finish_unneeded(records)
        sweeps.append(finished)
        await asyncio.to_thread(recovered.wait, 60)
        return finished

    monkeypatch.setattr(Generations, "finish_unneeded", stalled)
    monkeypatch.setattr("das_orchestrator.app._SWEEP_SECONDS", 0.01)
    with deployment.started(recovering=True) as client:
        assert [record.id for record in eventually(lambda: sweeps)[0]] == [generation]
        client.recover()
        recovered.set()
        eventually(lambda: len(sweeps) > 2)
    assert deployment.generations() == {generation}


def test_a_recovery_does_not_undo_a_change_that_overtakes_it(deployment, monkeypatch):
    inventory = RetrieverGateway.inventory
    with deployment.started() as client:
        client.index("c", DOCUMENTS[:5])

        async def overtaken(gateway):
            monkeypatch.undo()
            stored = await inventory(gateway)
            await asyncio.to_thread(client.index, "c", DOCUMENTS[5:9])
            return stored

        monkeypatch.setattr(RetrieverGateway, "inventory", overtaken)
        with pytest.raises(Conflict, match="Run it again"):
            client.recover()
        assert client.corpus("c").contents.documents == 9


def test_a_generation_that_a_kept_addition_needs_is_not_discarded_alone(deployment):
    with deployment.started(job_workers=0) as client:
        whole = client.index("c", DOCUMENTS[:20]).corpus.generation
        addition = client.index("c", DOCUMENTS[20:21]).corpus.generation
        client.submit("c", [DOCUMENTS[0].id])
        client.index("c", DOCUMENTS[25:], replace=True)
    deployment.lose_catalog()
    with deployment.started(recovering=True) as client:
        with pytest.raises(InvalidInput, match="Discard both"):
            client.recover(discard=[whole])
        client.recover(names={addition: "earlier"})
        assert contents(client) == {
            "c": sorted(DOCUMENTS[25:], key=str),
            "earlier": sorted(DOCUMENTS[:21], key=str),
        }


def test_data_that_the_catalog_does_not_know_are_kept_and_reported_until_discarded(deployment):
    with deployment.started() as client:
        generation = client.index("c", DOCUMENTS[:5]).corpus.generation
    stray = deployment.home / "retriever" / uuid.uuid4().hex
    stray.mkdir()
    (stray / "notes").write_text("Somebody's.")
    with deployment.started() as client:
        client.index("other", DOCUMENTS[5:9])
        client.delete_corpus("other")
        (finding,) = (finding for finding in client.diagnose() if not finding.ok)
        assert stray.name in finding.detail
        assert [one.generation for one in client.recover().unclaimed] == [stray.name]
        with pytest.raises(InvalidInput, match="Nothing was changed"):
            client.recover(discard=[stray.name, generation])
        assert (stray / "notes").exists()
        assert not client.recover(discard=[stray.name]).unclaimed
    assert deployment.generations() == {generation}


@pytest.mark.slow
def test_a_store_from_an_older_backup_is_reported_and_its_corpus_comes_back(deployment, tmp_path):
    with deployment.started() as client:
        client.index("c", DOCUMENTS[:5])
    (deployment.home / "retriever").rename(tmp_path / "backup")
    with pytest.raises(SetupError, match="does not hold"), deployment.started():
        pass
    shutil.copytree(tmp_path / "backup", deployment.home / "retriever", dirs_exist_ok=True)
    with deployment.started() as client:
        client.index("c", DOCUMENTS[5:9])
        client.index("later", DOCUMENTS[:3])
    shutil.rmtree(deployment.home / "retriever")
    (tmp_path / "backup").rename(deployment.home / "retriever")
    with deployment.started() as client:
        assert "has lost the corpus c" in " ".join(f.detail for f in client.diagnose() if not f.ok)
        assert client.recover().lost == ("later",)
        assert contents(client) == {"c": sorted(DOCUMENTS[:5], key=str)}


@pytest.mark.slow
def test_another_database_or_none_is_refused_by_a_replica_and_by_a_command(
    das_command, postgres_server
):
    das = das_command
    url = postgres_server.database()
    retriever = das.serve("retriever")
    peers = {
        "DAS_RETRIEVER_ADDRESS": retriever.address,
        "DAS_EMBEDDER_ADDRESS": das.serve("embedder").address,
        "DAS_JUDGE_ADDRESS": "none",
    }
    with Client(das.serve("orchestrator", "--database-url", url, **peers).address) as client:
        client.index("c", DOCUMENTS)
    listen = ("--listen", "127.0.0.1:0")
    for wrong in (["--database-url", postgres_server.database()], []):
        refused = das("serve", "orchestrator", *listen, *wrong, status=5, **peers)
        assert "--database-url" in refused.stderr
    retriever.kill()
    assert "`das corpus recover`" in das("corpus", "list", status=5).stderr

    # One that starts before its retriever finds out at its first call.
    late = f"127.0.0.1:{free_port()}"
    early = das.serve("orchestrator", **peers | {"DAS_RETRIEVER_ADDRESS": late})
    retriever = das.serve("retriever", listen=late)
    with Client(early.address) as client, pytest.raises(SetupError, match="another catalog"):
        client.index("c", [Document("a", "A text.")], replace=True)
    early.kill()
    retriever.kill()

    recovered = das.json("corpus", "recover", "--database-url", postgres_server.database())
    assert [corpus["contents"]["documents"] for corpus in recovered["corpora"]] == [30]


@pytest.mark.slow
def test_a_corpus_of_format_1_comes_back_under_the_operators_name_and_exports_whole(das_command):
    das = das_command
    unpack_format(1, das.home)
    expected = json.loads((das.home / "expected.json").read_text())["documents"]
    database = das.home / "orchestrator" / "state.db"
    database.unlink()
    assert "`das corpus recover`" in das("corpus", "list", status=5).stderr
    assert "stored without its name" in das("corpus", "recover").stdout
    assert "The corpus back has" in das("corpus", "recover", "--name", "back").stdout

    # From then on the store knows that name, and a damaged database is kept aside.
    database.write_bytes(b"\xff" * 20_000)
    assert "`das corpus recover`" in das("corpus", "list", status=5).stderr
    assert "is kept as" in das("corpus", "recover").stderr
    assert "state.db.damaged-" in das("doctor", "--judge", "none", status=5).stdout
    das("corpus", "export", "back", "--out", "back.jsonl")
    rows = map(json.loads, (das.folder / "back.jsonl").read_text().splitlines())
    assert {row["id"]: [row["text"], row["metadata"]] for row in rows} == expected
    assert (das.folder / "back.jsonl").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_an_export_is_read_back_as_the_same_documents(das_command, speeches_file):
    das = das_command
    das("index", speeches_file, "--corpus", "c", "--keep-field", "year")
    (das.folder / "c.jsonl").write_text(das("corpus", "export", "c").stdout)
    again = read_corpus(das.folder / "c.jsonl", options=ReadOptions(metadata_fields=["year"]))
    assert sorted(again, key=str) == sorted(speeches.documents(), key=str)
