import json
import re
import sqlite3
from math import comb

import pytest

from benchmarks.endpoint import completion, ranked
from tests.support import speeches
from tests.support.commands import holds
from tests.support.endpoint import passage_of


@pytest.mark.slow
def test_a_writer_sees_their_ranks_and_habits_and_editing_lowers_the_link(
    das_command, speeches_file, remote
):
    das, plain = das_command, [row["text"] for row in speeches.all_rows()[3::300][:4]]
    quirky = [text.replace(", ", " ,, whilst ") for text in plain]
    for name, text in zip(("draft.txt", "a.txt", "b.txt", "c.txt"), quirky, strict=True):
        (das.folder / name).write_text(text + "\n")
    (das.folder / "v1.txt").write_text("An earlier opening. " + quirky[0])
    das("index", speeches_file, "--corpus", "crowd")
    check = (
        "check",
        "draft.txt",
        "--mine",
        "a.txt",
        "b.txt",
        "c.txt",
        "draft.txt",
        "v1.txt",
        "--corpus",
        "crowd",
        "--ignore-versions",
    )

    shown = das(*check, "--judge", "none").stdout
    (rank,) = re.findall(r"points to you: your nearest text ranks (\d) of 83", shown)
    assert "the word “whilst”" in shown
    assert "[whilst]" in shown
    assert "no guarantee" in shown
    judged = das.json(*check, "--judge-url", remote.url)
    assert (
        0
        < judged["judge_calls"]
        <= das.json(*check, "--judge-url", remote.url, "--dry-run")["judge_calls"]
    )
    assert judged["chance"] == pytest.approx(1 - comb(80, 10) / comb(83, 10))
    assert not [row for row in speeches.rows() if row["id"] in shown + json.dumps(judged)]
    assert not holds(das.home, ",, whilst")
    with sqlite3.connect(das.home / "orchestrator/state.db") as state:
        assert state.execute("SELECT count(*) FROM verdicts").fetchone() == (0,)

    (das.folder / "draft.txt").write_text(plain[0])
    (das.folder / "v1.txt").write_text(plain[0])
    assert das.json(*check, "--judge", "none")["mine"][0]["rank"] > int(rank)


@pytest.mark.slow
def test_a_writer_goes_from_a_draft_to_a_better_one_with_no_index(
    das_command, speeches_file, remote
):
    das, plain = das_command, [row["text"] for row in speeches.all_rows()[3::300][:4]]
    (das.folder / "mine").mkdir()
    for name, text in zip(("draft", "a", "b", "c"), plain, strict=True):
        (das.folder / f"mine/{name}.txt").write_text(text.replace(", ", " ,, whilst "))
    (das.folder / "edited.txt").write_text(plain[0] + " \x1b[2J")
    options = ("--mine", "mine", "--background", speeches_file)

    found = das.json("check", "mine/draft.txt", *options, "--suggest", "better.txt")
    assert (found["verdict"], found["passages"], len(found["mine"])) == ("linked", [], 3)
    assert (das.folder / "better.txt").read_text() == found["suggestion"]["text"] + "\n"
    assert "whilst" not in found["suggestion"]["text"]
    edited = ("check", "edited.txt", *options, "--before", "mine/draft.txt")
    assert "draft.txt" in das.json(*edited)["passages"][0]["id"]
    shown = das(*edited, "--ignore-versions").stdout
    assert re.search("No longer among the strongest habits: .*the word “whilst”", shown)
    assert "\x1b" not in shown
    assert not das.home.exists()

    judged = das.json("check", "mine/draft.txt", *options, "--judge-url", remote.url)
    assert judged["judge_calls"] > 0
    assert not holds(das.home, speeches.rows()[0]["text"][:40])
    assert (
        "is the input"
        in das("check", "edited.txt", *options, "--suggest", "edited.txt", status=2).stderr
    )


@pytest.mark.slow
def test_a_suggestion_uses_the_judge_and_says_when_it_failed(das_command, speeches_file, remote):
    folder = das_command.folder
    draft, *earlier = (row["text"] for row in speeches.all_rows()[3::300][:3])
    quotation = " ".join(earlier[0].split()[10:30])
    (folder / "mine").mkdir()
    (folder / "draft.txt").write_text(f"{draft} {quotation}.")
    for number, text in enumerate(earlier):
        (folder / f"mine/{number}.txt").write_text(text)
    remote.default = lambda body: completion(
        "Indeed, " + passage_of(body) if len(body["messages"]) > 2 else ranked(body)
    )
    command = ("check", "draft.txt", "--mine", "mine", "--background", speeches_file)
    command += ("--judge-url", remote.url, "--pool", 4, "--suggest", "better.txt")
    most = das_command.json(*command, "--dry-run")["judge_calls"]
    assert not remote.bodies
    shown = " ".join(das_command(*command).stdout.split())
    assert "The suggestion failed" in shown
    assert "Also in" in shown.split("What you must still reword")[1]
    assert "Indeed, " in (folder / "better.txt").read_text()
    assert len(remote.bodies) <= most


def test_a_suggestion_without_a_background_is_told_what_would_serve(das_command):
    done = das_command("check", "draft.txt", "--mine", "posts", "--suggest", "new.txt", status=2)
    assert "by other people, from the place where the draft will appear" in done.stderr


@pytest.mark.slow
def test_without_a_background_a_writer_sees_what_is_shared_and_never_a_pass(das_command):
    das, plain = das_command, [row["text"] for row in speeches.all_rows()[3::300][:4]]
    (das.folder / "mine").mkdir()
    for name, text in zip(("draft", "a", "b", "c"), plain, strict=True):
        quirky = text.replace(", ", " ,, ").replace(". ", ", definately. Snorfle! ", 2)
        (das.folder / f"mine/{name}.txt").write_text(quirky)
    (das.folder / "edited.txt").write_text(speeches.all_rows()[-1]["text"] + " \x1b[2J")

    shown = " ".join(das("check", "mine/draft.txt", "--mine", "mine").stdout.split())
    assert shown.startswith("This draft points to you.")
    for part in ("the word “Snorfle”", "[definately]", "two commas in a row", "add --background"):
        assert part in shown
    assert "Rank" not in shown

    edited = ("check", "edited.txt", "--mine", "mine", "--before", "mine/draft.txt")
    shown = das(*edited, "--fail-on", "linked", status=8).stdout
    assert shown.startswith("Cannot tell.")
    assert "Before: linked" in shown
    assert "\x1b" not in shown
    found = das.json(*edited)
    assert (found["verdict"], found["candidates"], found["chance"]) == ("cannot tell", None, None)
    assert not das.home.exists()


@pytest.mark.slow
def test_a_writer_names_themselves_in_a_chat(das_command):
    das, rows = das_command, speeches.all_rows()[3::300][:3]
    lines = zip(("Ilse", "Wim"), rows, strict=False)
    chat = "".join(f"03/02/2026, 09:14 - {name}: {row['text']}\n" for name, row in lines)
    (das.folder / "chat.txt").write_text(chat)
    (das.folder / "draft.txt").write_text(rows[2]["text"])
    check = ("check", "draft.txt", "--mine", "chat.txt")
    assert "--me NAME" in das(*check, status=2).stderr
    named = das(*check, "--me", "ilse").stderr
    assert "Read 1 text." in named
    assert "--me NAME" not in named


@pytest.mark.slow
def test_a_repeated_identifier_is_listed_once_with_its_count(das_command):
    das = das_command
    (das.folder / "mine").mkdir()
    (das.folder / "mine/a.txt").write_text(speeches.all_rows()[3]["text"])
    (das.folder / "signed.txt").write_text("Write to ann@example.org. Yes, ann@example.org.")
    shown = das("check", "signed.txt", "--mine", "mine").stdout
    assert (shown.count("- email"), shown.count("”, 2 times")) == (1, 1)
