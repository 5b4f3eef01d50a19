"""Releases that were written once still open. The files in `formats/` are never written again.

`8c9f711` has what that commit wrote. `tables` has each format with two text columns.
"""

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
