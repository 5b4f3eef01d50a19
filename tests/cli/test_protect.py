import hashlib
import json
import shlex
from dataclasses import replace

import pytest

from das._protect.outcome import Sample
from das.report.summaries import brief_refusal
from das_cli.verdicts import show_protection
from tests.support import protections, speeches, writers

BARE = ("--meaning-model", "none", "--name-model", "none")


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
    files = ("--out", "out.jsonl", "--key", "key.csv", "--record", "record.json")
    gate = ("--max-linked", 0.2, "--max-named", 0.02, "--accept", "outside")
    found = das_command.json("protect", corpus, *files, *gate)
    release = (das_command.folder / "out.jsonl").read_bytes()
    rows = [json.loads(line) for line in release.splitlines()]
    assert (found["written"], found["met"], found["accepted"]) == (True, False, ["outside"])
    assert (found["documents"], found["released"]) == (len(speeches.pairs()), len(rows))
    assert found["meaning"]["mean"] > 0.8 > found["meaning"]["unrelated"]
    assert found["name_model"]
    record = json.loads((das_command.folder / "record.json").read_text())
    assert record["release_sha256"] == hashlib.sha256(release).hexdigest()
    audit = das_command.json("audit", corpus, "--rewritten", "out.jsonl", "--key", "key.csv")
    assert "This flatters the release" in audit["verdict"]["sentence"]
    again = audit["defence"]["retrieval"]["whole_corpus"]["stage"]["rank_at"]["10"]
    assert again == pytest.approx(found["after"]["within"])


@pytest.mark.slow
def test_a_refusal_writes_no_release_and_prints_a_command_that_passes(das_command):
    folder = das_command.folder
    rows = [row | {"height": 100 + 7 * n} for n, row in enumerate(writers.rows(60, 4, 5))]
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    files = ("--out", "out.xlsx", "--key", "key.csv", "--report", "r.html", "--record", "r.json")
    columns = ("--keep-field", "mood", "--keep-field", "height")
    refused = das_command(
        "protect",
        "in.jsonl",
        *files,
        *columns,
        *BARE,
        "--max-change",
        0,
        "--format",
        "json",
        status=8,
    )
    found = json.loads(refused.stdout)
    assert (found["met"], found["written"]) == (False, False)
    assert {"outside", "columns"} <= set(found["unmet"])
    assert {path.name for path in folder.iterdir()} == {"in.jsonl", "r.html", "r.json"}

    _, *command = shlex.split(refused.stderr.split("Next: ")[1])
    assert "--passages" in command
    done = das_command(*command, "--format", "table", "--compare")
    assert done.stdout.startswith("The release passes")
    assert "Identifiers removed alone " in done.stdout
    assert "Passages: passes" in done.stdout
    assert "Risk against usefulness" in (folder / "r.html").read_text()
    assert (folder / "out.xlsx").exists()
    shown = refused.stdout + refused.stderr + done.stdout + done.stderr
    assert not [row for row in rows if row["text"][:30] in shown or row["id"] in shown]


def test_a_refusal_is_brief_with_any_number_of_warnings_and_verbose_has_the_rest(capsys):
    warnings = [f"Texts of kind {n}: 3. Here is why that matters." for n in range(5)]
    sample = Sample(authors=800, of_authors=1500, texts=8000)
    found = replace(protections.made(named=0.44), warnings=warnings, sample=sample)
    show_protection(found, verbose=False)
    brief = "".join(capsys.readouterr()) + brief_refusal(found)
    assert len(brief.split()) <= 110
    assert "3 more warnings" in brief
    assert "sample: 800 of 1,500 authors" in brief
    show_protection(found, verbose=True)
    everything = "".join(capsys.readouterr())
    assert [
        part for part in (*warnings, "Step by step", "What it cost") if part not in everything
    ] == []


@pytest.mark.slow
def test_a_rewriter_that_raises_leaves_no_file(das_command, corpus):
    (das_command.folder / "mine.py").write_text("def fail(text):\n    raise OSError('away')\n")
    options = ("--out", "out/release.csv", "--key", "out/key.csv", *BARE)
    done = das_command("protect", corpus, *options, "--rewriter", "mine:fail", status=2)
    assert "OSError: away" in done.stderr
    assert not list((das_command.folder / "out").iterdir())
