import json
from types import SimpleNamespace

import pytest

from das import Progress
from das_cli import terminal


def test_what_was_read_and_skipped_is_counted(das_command):
    (das_command.folder / "a.csv").write_text("id,text\n1,One\n2,\n1,One\n3,Three\n")
    done = das_command("index", "a.csv", "--corpus", "c", "--format", "json")
    summary = json.loads(done.stdout)
    assert (summary["added"], summary["skipped"]) == (2, 2)
    assert (
        summary["read"].items() >= {"text_field": "text", "id_field": "id", "authors": None}.items()
    )
    assert "Read 2 documents. Skipped 1 (empty text), 1 (repeat of an earlier row)." in done.stderr


@pytest.mark.slow
def test_an_error_in_a_late_row_leaves_the_corpus_unchanged(das_command):
    (das_command.folder / "a.csv").write_text("id,text\nkept,One\n")
    rows = "".join(f"{n},Text {n}\n" for n in range(600))
    (das_command.folder / "b.csv").write_text(f"id,text\n{rows}0,Another text\n")
    das_command("index", "a.csv", "--corpus", "c")
    failed = das_command("index", "b.csv", "--corpus", "c", "--replace", status=2)
    assert "'0' has two texts: b.csv, line 2 and b.csv, line 602" in failed.stderr
    assert das_command("corpus", "show", "c", "--ids").stdout == "kept\n"


def test_a_log_shows_a_total_only_where_one_is_known(monkeypatch, capsys):
    clock = iter([0, 0, 20, 20, 40])
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with terminal.progress_display() as show:
        show(Progress("embedding", 1000))
        show(Progress("embedding", 3000))
        show(Progress("storing", 1000, 3000))
        show(Progress("storing", 2000, 3000))
    assert capsys.readouterr().err.splitlines() == [
        "embedding: 3,000",
        "storing: 2,000 of 3,000, about 20 s left",
    ]


def test_the_command_starts_without_any_heavy_library(das_command):
    imported = das_command("--version", PYTHONPROFILEIMPORTTIME=1).stderr.split()
    assert "typer" in imported
    assert not {"grpc", "numpy", "scipy", "regex", "sqlalchemy", "pyarrow"}.intersection(imported)
