"""`protect` with `rewrite`, from Python and from the command line."""

import json
import re

import pytest

import das
import das_local
from das.errors import InvalidInput
from das_linking.digests import digest
from das_local import JudgeSpec
from tests.support import speeches
from tests.support.endpoint import passage_of, rewriting

pytestmark = pytest.mark.slow

MARK = "Indeed, "
ACCEPT = ("within", "outside", "unmeasured")


def rows():
    """Each sentence has a word of its author's own, and each text an address."""

    def marked(row):
        pet = speeches.with_pet_words(row | {"text": ""})["text"].split()[0]
        sentences = re.split(r"(?<=\.) ", row["text"])[:2]
        return " ".join(f"Zz{pet} {one}" for one in sentences) + " Write to ann@example.com now."

    return [row | {"text": marked(row)} for row in speeches.rows()]


def corpus():
    given = rows()
    labels = {row["id"]: frozenset([row["author"]]) for row in given}
    return das.Dataset([das.Document(row["id"], row["text"]) for row in given], labels)


def plainly(passage):
    """Drops the author's word. In every third passage it also adds a negation."""
    negation = " Not so." if len(passage) % 3 == 0 else ""
    return MARK + re.sub(r"(?i)zz\w+ ", "", passage) + negation


def test_telling_passages_are_rewritten_once_each_and_unfaithful_answers_withheld(tmp_path, remote):
    remote.default = rewriting(plainly)
    dataset = corpus()
    options = das.ProtectOptions(rewrite=True, accept=ACCEPT, no_cache=True)
    judge = JudgeSpec(name="r", kind="remote", url=remote.url, input_price=1)
    with das_local.start(tmp_path, judges=[judge]) as client:
        requests = []
        send = client.rewrite
        client.rewrite = lambda request: requests.append(request.passages) or send(request)
        estimate = das.estimate_protect(dataset, options, client=client)
        assert not remote.bodies
        made = das.protect(dataset, options, client=client)

    sent = list(map(passage_of, remote.bodies))
    found = made.summary.rewriting
    assert len(sent) == len(set(sent)) == found.judge_calls == estimate.judge_calls > 20
    assert all(list(own) == sorted(own, key=digest) for own in requests)
    assert "[email]" in " ".join(sent)
    assert "example.com" not in json.dumps(remote.bodies)
    assert found.cost == pytest.approx(len(sent) * 100 / 1e6)
    assert found.failures["negations"] >= sum(len(one) % 3 == 0 for one in sent) - 3 > 0
    assert found.accepted + sum(found.failures.values()) == found.passages

    released = [document.text for document in made.documents]
    assert sum(text.startswith(MARK) for text in released) == made.summary.rewritten > 0
    assert not any(text.endswith("Not so.") for text in released)
    assert made.summary.passage_words == 25
    assert "passed the checks" in das.render_protection(made.summary, das.make_record(made.summary))


def test_rewriting_needs_a_judge_that_can_rewrite(tmp_path):
    options = das.ProtectOptions(rewrite=True)
    with pytest.raises(InvalidInput, match="client="):
        das.protect(corpus(), options)
    with das_local.start(tmp_path, judge="likelihood") as client:
        with pytest.raises(InvalidInput, match="--judge-url"):
            das.protect(corpus(), options, client=client)
        named = das.ProtectOptions(rewrite=True, judge="likelihood")
        with pytest.raises(InvalidInput, match="likelihood cannot rewrite"):
            das.protect(corpus(), named, client=client)


def test_the_command_stops_at_its_limit_and_goes_on_from_the_cache(das_command, remote):
    remote.default = rewriting(plainly)
    (das_command.folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows()))
    accept = [word for name in ACCEPT for word in ("--accept", name)]
    models = ("--name-model", "none", "--meaning-model", "none")
    command = ("protect", "in.jsonl", "--out", "out.jsonl", *accept, *models)
    assert "needs a judge" in das_command(*command, "--rewrite", status=2).stderr
    assert "without --rewrite" in das_command(*command, "--judge-url", remote.url, status=2).stderr

    command += ("--rewrite", "--judge-url", remote.url)
    calls = das_command.json(*command, "--dry-run")["judge_calls"]
    stopped = das_command(*command, "--max-calls", calls - 2, status=6)
    assert f"limit of {calls - 2} judge calls" in stopped.stderr
    assert not (das_command.folder / "out.jsonl").exists()
    found = das_command.json(*command, "--max-calls", 2)
    assert (found["rewriting"]["judge_calls"], found["rewriting"]["cached_calls"]) == (2, calls - 2)
    assert len(remote.bodies) == calls
    assert MARK in (das_command.folder / "out.jsonl").read_text()
