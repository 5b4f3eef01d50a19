import json

import pytest

from tests.support import speeches
from tests.support.commands import Command, free_port

FIRST, SECOND = speeches.documents()[:2]
SEARCH = ("search", "--corpus", "speeches", "--judge", "none")
HOSTILE = "[bold red]\x1b[2J\x1b]0;title\x07 :smile: \u202e"


@pytest.fixture(scope="module")
def das(tmp_path_factory, speeches_file):
    with Command(tmp_path_factory.mktemp("cli")) as command:
        odd = command.folder / "odd.jsonl"
        odd.write_text(json.dumps({"id": f"a b{HOSTILE}", "text": HOSTILE + FIRST.text}))
        assert command.json("index", speeches_file, odd, "--corpus", "speeches")["added"] == 81
        (command.folder / "empty.txt").write_text(" \n")
        yield command


@pytest.mark.slow
def test_json_has_a_line_for_each_target(das):
    (das.folder / "draft.txt").write_text(SECOND.text)
    done = das(*SEARCH, "--id", FIRST.id, "--file", "draft.txt", "--top-k", "3", "--format", "json")
    stored, outside = map(json.loads, done.stdout.splitlines())
    assert (stored["target"], stored["judge_calls"]) == (FIRST.id, 0)
    assert [match["rank"] for match in stored["matches"]] == [1, 2, 3]
    assert (outside["target"], outside["matches"][0]["id"]) == ("draft.txt", SECOND.id)


def test_the_table_shows_users_text_as_text_and_warns_against_proof(das):
    shown = das(*SEARCH, "--id", FIRST.id, "--explain").stdout
    assert "[bold red]\\x1b[2J" in shown
    assert not {"\x1b", "\x07", "\u202e"} & set(shown)
    assert "Shared: " in shown
    assert "a lead, not proof" in shown


@pytest.mark.slow
def test_trec_lines_have_six_columns_whatever_the_ids(das):
    lines = das(*SEARCH, "--id", FIRST.id, "--format", "trec").stdout.splitlines()
    assert [len(line.split()) for line in lines] == [6] * 20


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("--corpus", "other", "--id", "x"), 3, "no corpus named other"),
        (("--id", "x"), 3, "no document 'x'"),
        (("--file", "empty.txt"), 2, "'empty.txt' is empty"),
        (("--file", "absent.txt"), 2, "absent.txt: No such file"),
        ((), 2, "--id or --file"),
        (("--id", "x", "--server", f"127.0.0.1:{free_port()}"), 4, "Cannot reach the orchestrator"),
        (
            ("--id", "x", "--server", "127.0.0.1:1", "--judge-model", "m"),
            2,
            "cannot go with --server",
        ),
    ],
    ids=range(7),
)
def test_a_failure_is_one_clear_line(das, arguments, status, words):
    done = das(*SEARCH, *arguments, status=status)
    (line,) = done.stderr.splitlines()
    assert words in line
    assert not done.stdout


@pytest.mark.parametrize("arguments", [("--help",), (*SEARCH, "--id", FIRST.id)])
def test_help_and_retrieval_import_no_torch(das, arguments):
    lines = das(*arguments, PYTHONPROFILEIMPORTTIME=1).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in imported
    assert not {"torch", "transformers"} & imported


@pytest.mark.slow
def test_a_terminal_that_cannot_show_a_character_gets_its_escape(das):
    assert "\\u201c" in das(*SEARCH, "--id", FIRST.id, "--explain", PYTHONIOENCODING="ascii").stdout
