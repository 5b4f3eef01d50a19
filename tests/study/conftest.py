import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn

import das_local
from das import Client, Document
from das_study.app import listen
from das_study.ledger import Ledger
from das_study.study import Study, StudySettings
from das_study.web import web_app
from tests.support import speeches
from tests.support.volunteers import Volunteer

SCRIPT = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
# The first is the title of both doc-41-id and doc-42-id.
ODD_TITLES = ["Untitled", "Untitled", "", "“Don’t”—a Café…", "C++", "C#"]


def documents():
    """Texts from doc-41-id on have one year, and titles that are hard to type."""
    made = []
    for n, old in enumerate(speeches.documents()[: 41 + len(ODD_TITLES)]):
        details = {"year": old.metadata["year"], "title": f"<b>Address</b> {n}"}
        if n >= 41:
            details = {"year": "2000", "title": ODD_TITLES[n - 41]}
        made.append(Document(f"doc-{n}-id", SCRIPT + old.text, details))
    return made


@pytest.fixture
def site(das_command, remote):
    """An orchestrator with 41 texts, and the study in front of it, as processes."""
    das = das_command
    das.documents = documents()[:41]
    das.backend = das.serve("all", "--judge-url", remote.url, "--log-level", "debug")
    das.client = Client(das.backend.address)
    das.client.index("study", das.documents)

    def serve(*options, **environment):
        fields = ("--corpus", "study", "--field", "year", "--field", "title")
        others = ("--log-level", "debug", "--batch-size", 3, "--server", das.backend.address)
        das.study = das.serve("study", *fields, *others, *options, **environment)
        return f"http://{das.study.address}"

    das.serve_study = serve
    das.invite = lambda *options: das("study", "invite", *options).stdout.strip()
    return das


@pytest.fixture(scope="session")
def backend(tmp_path_factory):
    """The services in this process, without a judge, and with the corpus `study`."""
    with das_local.start(tmp_path_factory.mktemp("backend"), judge="none") as client:
        client.index("study", documents())
        yield client


class LocalSite:
    """The study on a port of this process, so that a test can reach behind its pages."""

    def __init__(self, client, home):
        self.client = client
        self.documents = documents()
        self.ledger = Ledger(home)
        self.running = ExitStack()
        self._port = 0

    def start(self, corpus="study"):
        """A second start is a restart after a crash: nothing is cleaned up."""
        self.running.close()
        settings = StudySettings(
            corpus=corpus, fields=["year", "title"], batch_size=3, contact="privacy@example.org"
        )
        self.study = Study(self.client, self.ledger, settings)
        self._port = self.running.enter_context(_serving(web_app(self.study), self._port))
        self.url = f"http://127.0.0.1:{self._port}"

    def invite(self, *numbers, quota=3):
        return self.ledger.invite(quota, [f"doc-{n}-id" for n in numbers] or None)

    def entered(self, code=None):
        volunteer = Volunteer(self.url)
        assert volunteer.enter(code or self.invite()).status == 200
        return volunteer

    def searches_left(self, code):
        return self.ledger.find(code).searches_left

    def expire(self):
        for volunteer in self.study._volunteers.values():
            if volunteer.visit:
                volunteer.visit.expires = 0


@contextmanager
def _serving(app, port):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with listen(f"127.0.0.1:{port}") as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def local(backend, tmp_path):
    site = LocalSite(backend, tmp_path / "home")
    site.start()
    with site.running:
        yield site
    for job in backend.jobs():
        backend.delete_job(job.id)
