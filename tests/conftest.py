import json
import os
import signal

import pytest
from hypothesis import settings

import das_local
from benchmarks.endpoint import listening
from das_local._loop import entered
from tests.support import speeches
from tests.support.commands import Command
from tests.support.deployments import Deployment
from tests.support.endpoint import Endpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A developer's own settings must not reach the tests, least of all a server's address.
for name in [name for name in os.environ if name.startswith("DAS_")]:
    if not name.startswith("DAS_TEST_"):
        del os.environ[name]
# Test processes share the cores, and torch's threads would spin waiting for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Embedded services without a judge, and with the corpus `speeches`."""
    with das_local.start(tmp_path_factory.mktemp("home"), judge="none") as started:
        started.index("speeches", speeches.dataset())
        yield started


@pytest.fixture(scope="session")
def speeches_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "speeches.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in speeches.rows()))
    return path


@pytest.fixture
def das_command(tmp_path):
    with Command(tmp_path) as command:
        yield command


@pytest.fixture
def remote():
    """A scripted endpoint that serves in the background, at `remote.url`."""
    endpoint = Endpoint()
    with entered(listening(endpoint.handle)) as endpoint.url:
        yield endpoint


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support.postgres import postgres

    with postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def deployment(request, tmp_path):
    postgres = request.getfixturevalue("postgres_server") if request.param != "sqlite" else None
    return Deployment(tmp_path / "home", postgres)
