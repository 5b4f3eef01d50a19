import json

import pytest

from tests.support import models, speeches
from tests.support.commands import eventually, free_port
from tests.support.programs import fetch, program, running


@pytest.fixture
def corpus(das_command):
    path = das_command.folder / "corpus.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in speeches.pairs()))
    return path


@pytest.mark.parametrize("option", ["--out", "--key"])
def test_the_input_is_never_written_over_though_a_link_names_it(das_command, option):
    source = das_command.folder / "corpus.csv"
    source.write_text("id,text,author\n")
    (das_command.folder / "link.csv").symlink_to(source)
    done = das_command("protect", source, "--out", "out.csv", option, "link.csv", status=2)
    assert "is the input" in done.stderr
    assert source.read_text() == "id,text,author\n"


@pytest.mark.slow
def test_protect_and_then_audit_the_release_through_its_key(das_command, corpus):
    files = ("--out", "out.jsonl", "--key", "key.csv", "--report", "report.html")
    found = das_command.json("protect", corpus, *files, "--max-linked", 0.2, "--keep-field", "year")
    rows = [
        json.loads(line) for line in (das_command.folder / "out.jsonl").read_text().splitlines()
    ]
    assert {tuple(row) for row in rows} == {("id", "text", "year")}
    assert (found["documents"], found["released"]) == (len(speeches.pairs()), len(rows))
    assert found["meaning"]["mean"] > 0.8 > found["meaning"]["unrelated"]
    assert any("links texts by itself" in warning for warning in found["warnings"])
    audit = das_command.json("audit", corpus, "--rewritten", "out.jsonl", "--key", "key.csv")
    assert "This flatters the release" in audit["verdict"]["sentence"]
    again = audit["defence"]["retrieval"]["whole_corpus"]["stage"]["rank_at"]["10"]
    assert again == pytest.approx(found["after"]["within"])


@pytest.mark.slow
def test_the_terminal_shows_both_risks_and_a_few_changed_texts(das_command, corpus):
    shown = das_command("protect", corpus, "--out", "out.csv", "--meaning-model", "none").stdout
    assert "Texts that the protector never saw" in shown
    assert "[…]" in shown.split("before and after")[1]


@pytest.mark.slow
def test_a_rewriter_that_raises_leaves_no_file(das_command, corpus):
    (das_command.folder / "mine.py").write_text("def fail(text):\n    raise OSError('away')\n")
    options = ("--out", "out/release.csv", "--key", "out/key.csv", "--meaning-model", "none")
    done = das_command("protect", corpus, *options, "--rewriter", "mine:fail", status=2)
    assert "OSError: away" in done.stderr
    assert not list((das_command.folder / "out").iterdir())


@pytest.mark.slow
def test_the_example_paraphrases_through_llama_server(tmp_path, monkeypatch):
    from examples import paraphrase

    server, port = program("llama-server"), free_port()
    models.write_gguf(tmp_path / "smol.gguf")
    monkeypatch.setenv("REWRITER_URL", f"http://127.0.0.1:{port}/v1")
    options = ("--host", "127.0.0.1", "--port", port, "--threads", 1)
    sentences = [row["text"].lower().split(". ")[0][:120] for row in speeches.rows()[-4:]]
    with running(server, "--model", tmp_path / "smol.gguf", *options):
        eventually(lambda: fetch(f"http://127.0.0.1:{port}/health"))
        answers = list(map(paraphrase.paraphrase, sentences))
    assert all(answers)
    assert answers != sentences
