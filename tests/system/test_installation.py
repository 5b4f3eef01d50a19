"""A bare install, used from an empty folder."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support import speeches
from tests.support.commands import free_port

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_bare_install_works_outside_the_checkout(
    source, das_command, speeches_file, tmp_path, remote, postgres_server
):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT],
            check=True,
        )
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"das[cluster] @ git+file://localhost{ROOT}"
    venv.create(tmp_path / "venv", with_pip=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", package], check=True)
    das = das_command
    das.program = [tmp_path / "venv/bin/das"]

    das("index", speeches_file, "--corpus", "speeches")
    search = ("search", "--corpus", "speeches", "--id", speeches.documents()[0].id)
    assert "Retrieval alone" in das(*search).stdout
    assert 'pip install ".[models]"' in das(*search, "--judge", "likelihood", status=5).stderr
    assert das.json("audit", speeches_file, "--report", "r.html")["retrieval"]["rank_at"]["5"] > 0.7
    assert 0 < das.json(*search, "--judge-url", remote.url)["judge_calls"] <= speeches.most_calls()

    assert not list((tmp_path / "venv").glob("lib/*/site-packages/torch"))
    if source == "git":
        das.serve("retriever", "--qdrant-url", f"http://127.0.0.1:{free_port()}")
        absent = {
            f"DAS_{name}_ADDRESS": f"127.0.0.1:{free_port()}"
            for name in ("EMBEDDER", "RETRIEVER", "JUDGE")
        }
        das.serve("orchestrator", "--database-url", postgres_server.database(), **absent)
