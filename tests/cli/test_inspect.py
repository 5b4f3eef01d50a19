"""Every command that reads says what it read. These run in process."""

import json

import pytest
from typer.testing import CliRunner

from das.errors import InvalidInput
from das_cli.main import app
from tests.support import files, speeches
from tests.support.files import ABSTRACT, PROSE, write


@pytest.fixture
def das(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DAS_HOME", str(tmp_path / "home"))
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


def test_inspect_gives_columns_counts_and_the_labels_shape_and_stores_nothing(das, tmp_path):
    reviewers = ["ann", "ann", "ann", "bo", "n/a", "bo"]
    rows = [
        {"Review ID": n, "reviewer": name, "review": PROSE[n] * (n < 5), "paper_abstract": ABSTRACT}
        for n, name in enumerate(reviewers)
    ]
    write(tmp_path, {"in/a.jsonl": rows, "in/README.md": "About"})
    found = json.loads(das("inspect", "in", "--format", "json").stdout)
    expected = {
        "documents": 5,
        "authors": 2,
        "text_field": "review",
        "id_field": "Review ID",
        "author_field": "reviewer",
        "unread_prose": ["paper_abstract"],
        "skipped": [{"path": "in/README.md", "reason": "side file"}],
        "skipped_counts": {"side file": 1, "empty text": 1},
        "refusal": None,
    }
    assert {key: found[key] for key in expected} == expected
    assert found["openings"][1] == {"id": "1", "text": PROSE[1]}
    assert found["labels"]["texts_per_author"] == {"least": 1, "median": 1, "most": 3}
    assert found["labels"]["unlabelled"] == 1
    shown = das("inspect", "in").stdout
    for words in (
        "5 documents by 2 authors",
        '"Review ID"',
        "README.md: side file",
        "1 (empty text)",
    ):
        assert words in shown
    assert "ann" not in shown
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_inspect_shows_escape_codes_as_text(das, tmp_path):
    write(tmp_path, {"a.jsonl": [{"id": "\x1b[2J", "text": "\x1b[31m[red]Hi", "\x07": 1}]})
    shown = das("inspect", "a.jsonl").stdout
    assert r"\x1b[2J: \x1b[31m[red]Hi" in shown
    assert not {"\x1b", "\x07"} & set(shown)


@pytest.mark.parametrize("folders", [("train/ann", "test/ann", "train/bo"), ("in", "in", "in")])
def test_folders_that_are_no_authors_are_refused_by_audit_and_fit(das, tmp_path, folders):
    write(tmp_path / "c", {f"{folder}/{n}.txt": PROSE[n] for n, folder in enumerate(folders)})
    for command in (["audit"], ["audit", "--dry-run"], ["fit", "--out", "model"]):
        with pytest.raises(InvalidInput, match="--author-pattern"):
            das(*command, "c", "--author-from-folder")
    assert "An audit would be refused" in das("inspect", "c", "--author-from-folder").stdout


@pytest.mark.slow
def test_an_audit_names_its_columns_and_leaves_placeholders_unlabelled(das, tmp_path):
    rows = [
        {"post id": n, "writer": row["author"] if n < 24 else "[deleted]", "body": row["text"]}
        for n, row in enumerate(speeches.rows()[:32])
    ]
    write(tmp_path, {"a.jsonl": rows})
    done = das("audit", "a.jsonl", "--format", "json")
    found = json.loads(done.stdout)
    sentence = 'Text from "body", ids from "post id", authors from "writer".'
    assert f"Read 32 documents by 3 authors. {sentence}" in done.stderr
    assert (found["read"]["authors"], found["read"]["author_field"]) == (3, "writer")
    assert (found["headline"]["eligible"], found["headline"]["authors_linked"]["authors"]) == (
        24,
        3,
    )
    assert "placeholder" in found["warnings"][0]


@pytest.mark.slow
def test_a_report_names_the_columns_and_no_pattern_or_glob(das, tmp_path):
    rows = speeches.rows()[:24]
    for n, row in enumerate(rows):
        write(tmp_path, {f"in/{row['author']}_{n}.jsonl": [{"<b>": row["text"]}]})
    patterns = (
        "--author-pattern",
        "(.*)_|Lincoln",
        "--exclude",
        "Lincoln_x",
        "--include",
        "*.jsonl",
    )
    das("audit", "in", "--text-field", "<b>", *patterns, "--report", "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "Read 24 texts by 3 authors. Text from &#34;&lt;b&gt;&#34;" in page
    assert "--author-pattern REGEX" in page
    assert "Lincoln" not in page
    assert "r.html: side file" in das("inspect", ".", "--text-field", "<b>").stdout


@pytest.mark.slow
def test_documents_are_indexed_and_searched_for_as_their_text(das_command):
    rows = speeches.rows()[:12]
    corpus = {f"in/{n}.docx": files.docx([row["text"]]) for n, row in enumerate(rows)}
    drafts = {
        "d.txt": rows[3]["text"].encode("utf-16"),
        "d.rtf": files.rtf(rows[3]["text"].split("\n")),
    }
    write(das_command.folder, corpus | drafts | {"in/LICENSE.md": "Free"})
    assert (
        "Skipped files: in/LICENSE.md (side file)."
        in das_command("index", "in", "--corpus", "c").stderr
    )
    search = ("search", "--corpus", "c", "--encoding", "auto", "--format", "json", "--file")
    plain, rich = (das_command(*search, name) for name in drafts)
    assert "Guessed the encoding utf-16 for d.txt." in plain.stderr
    best = [json.loads(done.stdout)["matches"][0] for done in (plain, rich)]
    assert [match["id"] for match in best] == ["3.docx", "3.docx"]
    assert best[0]["score"] == pytest.approx(best[1]["score"], abs=1e-3)
