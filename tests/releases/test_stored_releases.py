"""Releases that were written once still open. The files in `formats/` are never written again.

`8c9f711` has what that commit wrote. `tables` has each format with two text columns.
`passages` has a key with author digests, and a record.
"""

import json
from pathlib import Path

import pytest

import das

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_a_release_of_commit_8c9f711_opens_whole(suffix):
    folder = FORMATS / "8c9f711"
    assert das.read_release(folder / f"release{suffix}", folder / "key.csv") == {
        "r1": "the café was […] fine.",
        "=r2": "-3.5% is low.",
        "'r3": "'tis `f(a);'-'` or\n'=b'",
    }


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx", ".parquet"])
def test_a_release_with_two_text_columns_opens_whole(suffix):
    folder = FORMATS / "tables"
    assert das.read_release(folder / f"release{suffix}", folder / "key.csv") == {
        "ré1": "The café;-)\n\n=1+1\n\n'Tis fine.",
        "r2;=2": "Bad:\n- the queue",
    }


def test_a_key_with_author_digests_gives_the_next_release_its_authors():
    folder = FORMATS / "passages"
    corpus = das.Dataset([], {"new": frozenset(["ann", "bo", "cy"])})
    previous = das.read_previous(folder / "release.jsonl", folder / "key.csv", corpus)
    assert previous.authors == {"r1": {"ann"}, "r2": {"bo", "cy"}}
    assert sorted(len(document.text.split()) for document in previous) == [6, 12]


def test_a_record_has_every_key_of_the_first_of_its_format():
    stored = json.loads((FORMATS / "passages/record.json").read_text())
    limits = dict.fromkeys(("max_linked", "max_named", "max_change", "max_withheld"), 0.1)
    found = das.Protection(met=False, read=das.Dataset([]).summary(), documents=0, **limits)
    record = das.make_record(found)
    assert record["format"] == stored["format"]
    assert record.keys() >= stored.keys()
    assert record["settings"].keys() >= stored["settings"].keys()
