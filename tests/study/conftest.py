import pytest

from das import Client, Document
from tests.support import speeches

SCRIPT = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


@pytest.fixture
def site(das_command, remote):
    """An orchestrator with 41 texts, and the study in front of it."""
    das = das_command
    das.documents = [
        Document(
            f"doc-{n}-id",
            SCRIPT + old.text,
            {"year": old.metadata["year"], "title": f"<b>Address</b> {n}"},
        )
        for n, old in enumerate(speeches.documents()[:41])
    ]
    das.backend = das.serve("all", "--judge-url", remote.url, "--log-level", "debug")
    das.client = Client(das.backend.address)
    das.client.index("study", das.documents)

    def serve(*options):
        fields = (
            "--corpus",
            "study",
            "--field",
            "year",
            "--field",
            "title",
            "--log-level",
            "debug",
        )
        das.study = das.serve(
            "study", *fields, "--batch-size", 3, "--server", das.backend.address, *options
        )
        return f"http://{das.study.address}"

    das.serve_study = serve
    das.invite = lambda *options: das("study", "invite", *options).stdout.strip()
    return das
