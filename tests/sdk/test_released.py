"""What a release's docs showed still works."""

import json

import pytest
from typer.testing import CliRunner

import das_local
from das_cli.main import app
from tests.sdk.surface import flags_of, keys_of, members_of, released
from tests.support import speeches


def lost(kind, offered_by):
    listed = released(kind)
    assert listed
    gone = ((subject, set(names) - offered_by(subject)) for subject, names in listed)
    return {subject: names for subject, names in gone if names}


def test_every_released_command_and_flag_remains():
    assert lost("command", flags_of) == {}


def test_every_released_python_name_remains():
    assert lost("python", members_of) == {}


@pytest.mark.slow
def test_every_released_json_key_is_still_printed(tmp_path, monkeypatch):
    rows = speeches.rows()[::2]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "draft.txt").write_text(rows[0]["text"][:300])
    (tmp_path / "mine.txt").write_text(rows[0]["text"][300:])
    (tmp_path / "README.md").write_text("A side file.")

    with das_local.start(tmp_path / "home", judge="none") as client:
        served = f"--corpus c --server {client.address}"
        commands = [
            "inspect . --exclude home",
            f"index a.jsonl {served}",
            f"search --file draft.txt {served}",
            "audit a.jsonl --defence normalise --adversary text --adversary profile",
            "check draft.txt --mine mine.txt --background a.jsonl",
            "protect a.jsonl --out release.jsonl --meaning-model none",
        ]
        keys = {}
        for command in map(str.split, commands):
            result = CliRunner().invoke(app, [*command, "--format", "json"])
            assert result.stdout, result.output
            keys[f"das {command[0]}"] = keys_of(json.loads(result.stdout))
    assert lost("json", keys.get) == {}
