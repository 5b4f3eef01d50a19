"""What a release offered stays on offer. `surface.py` says how to record a new release."""

from pathlib import Path

import pytest

import das
from tests.sdk.surface import json_lines, losses, python_lines, surface

LISTINGS = sorted((Path(__file__).parent / "released").glob("*.txt"))


def released():
    assert LISTINGS
    return [line for listing in LISTINGS for line in listing.read_text().splitlines()]


def test_every_released_command_flag_json_key_signature_and_route_remains(tmp_path):
    assert losses(released(), surface(tmp_path)) == []


def test_a_method_that_goes_is_noticed(monkeypatch):
    before = list(python_lines("das.Client", das.Client))
    monkeypatch.delattr(das.Client, "purge")
    lost = losses(before, python_lines("das.Client", das.Client))
    assert lost == ["python das.Client.purge(self, *, expired_only=)"]


def test_a_key_that_is_no_longer_printed_is_noticed_though_its_dataclass_has_it():
    before = ["json das jobs get: id", "json das jobs get: progress.done"]
    whole = {"id": "j", "progress": {"stage": "", "done": 0, "added": 0}}
    assert losses(before, json_lines({"jobs get": whole})) == []
    reduced = {"id": "j", "progress": {"stage": ""}}
    assert losses(before, json_lines({"jobs get": reduced})) == before[1:]


@pytest.mark.parametrize(
    ("changed", "breaks"),
    [
        (lambda corpus, target, top=1, *, seed=0: None, False),
        (lambda corpus, target, top=1, added=0, *, also=0, seed=0: None, False),
        (lambda corpus, target="", top=5, seed=0: None, False),
        (lambda corpus, target, top=1: None, True),
        (lambda corpus, query, top=1, *, seed=0: None, True),
        (lambda target, corpus, top=1, *, seed=0: None, True),
        (lambda corpus, target, added=0, top=1, *, seed=0: None, True),
        (lambda corpus, target, top=1, *, seed=0, added: None, True),
        (lambda corpus, target, top, *, seed=0: None, True),
        (lambda corpus, target, *, top=1, seed=0: None, True),
        (lambda corpus, /, target, top=1, *, seed=0: None, True),
    ],
)
def test_a_signature_may_grow_but_not_break_a_caller(changed, breaks):
    before = ["python search(corpus, target, top=, *, seed=)"]
    assert bool(losses(before, python_lines("search", changed))) == breaks


@pytest.mark.parametrize(
    ("changed", "breaks"),
    [
        ("command das fit(PATH..., *, --added=, --out, --sheet=)", False),
        ("command das fit(PATH..., *, --added, --out, --sheet=)", True),
        ("command das fit(PATH..., *, --out)", True),
        ("command das fit(*, --out, --sheet=)", True),
        ("command das train(PATH..., *, --out, --sheet=)", True),
    ],
)
def test_a_command_may_gain_optional_flags_alone(changed, breaks):
    assert bool(losses(["command das fit(PATH..., *, --out, --sheet=)"], [changed])) == breaks
