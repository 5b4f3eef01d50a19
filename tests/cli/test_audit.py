import asyncio
import json
import random
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from das_cli.command_lines import unused_paths
from tests.support import speeches, writers
from tests.support.browser import chromium, fits_its_width
from tests.support.commands import eventually, holds


@pytest.mark.slow
def test_the_json_has_the_contracts_keys_and_its_threshold_works_in_a_search(
    das_command, speeches_file
):
    found = das_command.json("audit", speeches_file, "--judge", "none", "--queries", "all")
    assert [found[key] for key in ("documents", "queries", "judged", "judge_calls")] == [
        80,
        80,
        0,
        0,
    ]
    assert found["final"] == found["retrieval"]
    assert (
        list(found["chance"]["rank_at"])
        == list(found["final"]["precision_at"])
        == ["1", "3", "5", "10", "15", "20"]
    )
    das_command("index", speeches_file, "--corpus", "c")
    search = ("search", "--corpus", "c", "--judge", "none", "--id", speeches.rows()[0]["id"])
    done = das_command(*search, "--min-score", found["false_links"]["threshold"] + 100)
    assert "No match." in done.stdout
    assert "only for the corpus" in done.stderr


@pytest.mark.slow
def test_the_report_stands_alone_and_holds_no_text_id_or_label(das_command, speeches_file):
    path = das_command.folder / "out/report.html"
    (das_command.folder / "Lincoln.csv").write_text(
        f"id,text\n{speeches.rows()[0]['id']},Rewritten.\n"
    )
    options = (
        "--judge",
        "none",
        "--rewritten",
        "Lincoln.csv",
        "--domain",
        "<script>alert(1)</script>",
    )
    das_command("audit", speeches_file, *options, "--exclude-same", "year", "--report", path)
    page_source = path.read_text()
    assert not [
        value
        for row in speeches.rows()
        for value in (row["id"], row["author"], row["text"][:30])
        if value in page_source
    ]
    assert not re.search("Lincoln|<script|" + re.escape(str(speeches_file.parent)), page_source)
    with chromium() as browser:
        page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.inner_text(".opening").startswith("Even with the defence")
        assert "no guarantee" in page.inner_text(".limits")
        assert "--exclude-same year" in page.inner_text("pre")
        assert page.locator("svg").count() >= 2
        assert fits_its_width(page)


def test_a_report_never_overwrites_a_corpus(das_command, speeches_file):
    assert (
        "ends in .html"
        in das_command("audit", speeches_file, "--report", speeches_file, status=2).stderr
    )


@pytest.mark.slow
def test_an_audit_states_its_cost_and_goes_on_after_ctrl_c_leaving_no_copy(
    das_command, speeches_file, remote
):
    async def never(_):
        await asyncio.Event().wait()

    das, answering = das_command, remote.default
    audit = (
        "audit",
        speeches_file,
        "--judge-url",
        remote.url,
        "--judged",
        3,
        "--pool",
        10,
        "--trials",
        1,
        "--tournament",
        "paper",
    )
    remote.script, remote.default = [answering] * 2, never
    process = das.start(*audit)
    eventually(lambda: len(remote.bodies) == 3)
    process.send_signal(signal.SIGINT)
    _, said = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "At most 3 judge calls" in said
    assert "Traceback" not in said
    assert not holds(das.home, speeches.rows()[0]["text"][:40])
    remote.default = answering
    assert [das.json(*audit)["judge_calls"] for _ in range(2)] == [1, 0]


@pytest.mark.slow
def test_the_terminal_says_why_a_band_may_be_missing(das_command, speeches_file):
    shown = das_command("audit", speeches_file, "--verbose").stdout
    assert shown.count("fewer than five authors") == shown.count("Risk by") > 0


@pytest.mark.slow
def test_without_a_judge_it_starts_no_service(das_command, speeches_file):
    das_command.program.insert(1, "-Ximporttime")
    done = das_command("audit", speeches_file, "--judge", "none")
    assert " das_linking.ranking.statistics\n" in done.stderr
    assert " grpc\n" not in done.stderr
    assert not das_command.home.exists()


@pytest.mark.slow
def test_the_examples_for_researchers_run_as_documented(das_command, speeches_file):
    examples = Path(__file__).parents[2] / "examples"
    run = subprocess.check_output([sys.executable, examples / "ranker.py", speeches_file])
    (das_command.folder / "words.run").write_bytes(run)
    shutil.copy(examples / "defence.py", das_command.folder / "mine.py")
    outputs = ("--rows", "rows.csv", "--export", "out", "--report", "out/report.html")
    plugins = ("--run", "words.run", "--defence", "mine:keep_common_words")
    shown = das_command("audit", speeches_file, *plugins, *outputs, "--verbose").stdout
    assert shown.startswith("Strongly linkable. Even with the defence")
    assert "The run that you gave links" in shown
    assert (
        (das_command.folder / "rows.csv")
        .read_text()
        .startswith("id,risk,text_rank,profile_rank,trained_rank")
    )
    assert "words.run" not in (das_command.folder / "out/report.html").read_text()


def test_rows_never_overwrite_the_input(das_command):
    (das_command.folder / "corpus.csv").write_text("text,author\nOne.,a\n")
    assert (
        "is the input"
        in das_command("audit", "corpus.csv", "--rows", "corpus.csv", status=2).stderr
    )


@pytest.mark.slow
def test_a_blank_row_of_a_rewritten_file_is_withheld(das_command):
    rows = speeches.rows()[::4]
    (das_command.folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (das_command.folder / "b.csv").write_text(f"id,text\n{rows[0]['id']},\n{rows[2]['id']},New.\n")
    defence = das_command.json("audit", "a.jsonl", "--rewritten", "b.csv")["defence"]
    assert (defence["withheld"], defence["retrieval"]["before"]["targets"]) == (1, 18)


@pytest.mark.slow
def test_a_rewritten_file_with_other_columns_than_the_corpus_needs_them_named(das_command):
    rows = [
        {"ref": r["id"], "said": r["text"], "author": r["author"]} for r in speeches.rows()[::4]
    ]
    (das_command.folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (das_command.folder / "b.csv").write_text(f"id,text\n{rows[0]['ref']},New.\n")
    audit = (
        "audit",
        "a.jsonl",
        "--id-field",
        "ref",
        "--text-field",
        "said",
        "--rewritten",
        "b.csv",
    )
    assert "--rewritten-id-field" in das_command(*audit, status=2).stderr
    named = ("--rewritten-field", "text", "--rewritten-id-field", "id")
    assert das_command.json(*audit, *named)["defence"]["documents"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "level"), [(speeches.rows()[::2], "strong"), (speeches.rows()[:24:2], "unmeasured")]
)
def test_a_verdict_that_fails_exits_with_8_after_the_json_and_the_report(das_command, rows, level):
    rows = map(speeches.with_pet_words, rows)
    (das_command.folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    outputs = ("--format", "json", "--report", "report.html")
    done = das_command("audit", "a.jsonl", "--fail-on", "strong", *outputs, status=8)
    verdict = json.loads(done.stdout)["verdict"]
    assert verdict["level"] == level
    assert verdict["sentence"][:40] in (das_command.folder / "report.html").read_text()
    assert "fails --fail-on strong" in done.stderr


@pytest.mark.slow
def test_labels_that_explain_nothing_fail_the_laxest_level_and_lead_to_inspect(das_command):
    sample = random.Random(0).sample(speeches.all_rows(), 120)
    rows = [{"text": row["text"][:300], "author": f"a{n % 20}"} for n, row in enumerate(sample)]
    (das_command.folder / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    done = das_command("audit", "a.jsonl", "--fail-on", "strong", "--adversary", "text", status=8)
    assert done.stdout.startswith("Cannot tell. The labels explain nothing and may be wrong")
    assert done.stdout.endswith("\nNext: das inspect a.jsonl\n")
    assert "DAS cannot tell, which fails --fail-on strong" in done.stderr


@pytest.mark.slow
def test_audit_and_protect_are_brief_and_each_next_command_runs(das_command):
    folder = das_command.folder
    name = "-Ann's $HOME export.jsonl"
    rows = [{"what I said": row["text"], "-by": row["author"]} for row in writers.rows(60, 4, 5)]
    (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "release.csv").write_text("mine")
    das_command.environment["DAS_NAME_MODEL"] = "none"

    def next_after(*command):
        done = das_command(*command)
        said, _, proposed = done.stdout.partition("\nNext: das ")
        assert "Chance" in said
        assert len((done.stdout + done.stderr).split()) <= 130
        return shlex.split(proposed)

    reading = ["--text-field", "what I said", "--author-field", "-by"]
    protect = next_after("audit", *reading, "--queries", 100, "--report", "a.html", "--", name)
    assert protect[:6] == ["protect", f"./{name}", *reading]
    inspect = next_after(*protect, "--meaning-model", "none")
    assert inspect == ["inspect", "release-2.csv"]
    assert 'Text from "text"' in das_command(*inspect).stdout
    assert (folder / "release.csv").read_text() == "mine"
    assert "what I said" not in (folder / "a.html").read_text().partition("<pre>")[2]


def test_proposed_files_lie_outside_a_folder_that_is_read(tmp_path, monkeypatch):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "b.html").touch()
    monkeypatch.chdir(tmp_path / "in/deep")
    assert unused_paths([Path("x.csv")], "a.csv", "b.html") == ["a.csv", "b.html"]
    assert unused_paths([Path("..")], "a.csv", "b.html") == ["../../a-2.csv", "../../b-2.html"]
