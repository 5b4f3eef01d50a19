import subprocess
import sys

import pytest

import das_local
from das import Client, Document, SearchOptions
from tests.support import speeches

DOCUMENTS = [Document(old.id, old.text[:200]) for old in speeches.documents()]


@pytest.mark.slow
def test_four_processes_rank_as_embedded_mode_does_under_one_request_id(das_command, tmp_path):
    def search(client):
        client.index("speeches", DOCUMENTS)
        return client.search("speeches", DOCUMENTS[0].id, SearchOptions(pool=4))

    servers = {name: das_command.serve(name) for name in ("embedder", "retriever", "judge")}
    addresses = {f"DAS_{name.upper()}_ADDRESS": server.address for name, server in servers.items()}
    orchestrator = das_command.serve("orchestrator", **addresses)
    with Client(orchestrator.address) as client:
        apart = search(client)
    with das_local.start(tmp_path / "embedded", judge="likelihood") as client:
        together = search(client)
    assert apart.judge_calls == 4
    assert speeches.ranking(apart) == speeches.ranking(together)

    (request_id,) = {
        line["request_id"]
        for line in servers["judge"].log()
        if line.get("method", "").endswith("Score")
    }
    for server in servers.values():
        assert request_id in {line.get("request_id") for line in server.log()}

    servers["embedder"].kill()
    orchestrator.kill()
    impatient = das_command.serve("orchestrator", DAS_PATIENCE_SECONDS=0, **addresses)
    (tmp_path / "a.txt").write_text("A text.")
    failed = das_command("index", "a.txt", "--corpus", "c", "--server", impatient.address, status=4)
    assert f"Cannot reach the embedder at {servers['embedder'].address}" in failed.stderr


@pytest.mark.parametrize("ending", ["pass", "raise SystemExit", "1 / 0"])
@pytest.mark.slow
def test_a_script_that_started_the_services_exits(ending, tmp_path):
    script = (
        "import sys, das_local\n"
        "with das_local.start(sys.argv[1], judge='none') as client:\n"
        "    print(client.corpora())\n"
        f"    {ending}\n"
    )
    command = [sys.executable, "-c", script, tmp_path]
    assert subprocess.run(command, capture_output=True, text=True, timeout=60).stdout == "[]\n"
