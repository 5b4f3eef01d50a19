import pytest
from typer.testing import CliRunner

from das import Client
from das.errors import NotFound
from das_cli.main import app
from das_study.ledger import Ledger, Source
from tests.support import speeches


def invite(home, *options):
    arguments = ["study", "invite", "--home", str(home), *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_a_code_is_bound_only_to_ids_that_exist(backend, tmp_path):
    ledger = Ledger(tmp_path)
    server = ("--server", backend.address)
    with pytest.raises(NotFound, match="No corpus has a document with the id 'doc-1'"):
        invite(tmp_path, *server, "--document", "doc-1")
    with pytest.raises(NotFound, match="absent"):
        invite(tmp_path, *server, "--corpus", "absent", "--document", "doc-1-id")

    ledger.set_source(Source("study", backend.address))
    with pytest.raises(NotFound, match=r"study has no document with the id 'a' or 'b'\. No code"):
        invite(tmp_path, "--document", "a", "--document", "doc-1-id", "--document", "b")
    made = invite(tmp_path, "--document", "doc-1-id")
    assert made.stderr == ""
    assert ledger.find(made.stdout).allows("doc-1-id")


def test_a_code_can_be_made_before_its_corpus_with_a_warning(backend, tmp_path):
    ledger = Ledger(tmp_path)
    ledger.set_source(Source("later", backend.address))
    made = invite(tmp_path, "--document", "r17")
    assert "not checked" in made.stderr
    assert ledger.find(made.stdout).allows("r17")


@pytest.mark.slow
def test_ids_are_checked_before_while_and_after_the_study_holds_the_data_folder(
    das_command, speeches_file
):
    das = das_command
    das("index", speeches_file, "--corpus", "study", "--keep-field", "year")

    def check():
        assert das("study", "invite", "--document", "r17", status=3).stdout == ""
        assert das("study", "invite", "--document", speeches.rows()[0]["id"]).stderr == ""

    check()
    server = das.serve("study", "--corpus", "study", "--field", "year")
    check()
    server.kill()
    check()


@pytest.mark.slow
def test_a_text_that_was_indexed_after_the_study_started_can_be_bound_at_once(site):
    site.serve_study()
    late = speeches.documents()[-1]
    site("study", "invite", "--document", late.id, status=3)
    with Client(site.backend.address) as client:
        client.index("study", [late])
    assert site("study", "invite", "--document", late.id).stderr == ""
    site.backend.kill()
    assert "not checked" in site("study", "invite", "--document", late.id).stderr
