"""Labels that do not belong to their texts make no release seem safe."""

import random

import pytest

import das
from das import ProtectOptions
from das.errors import Refused
from das.report.summaries import protection_summary
from tests.support import writers


def marked_texts():
    """Both halves of each text have their author's made-up words."""
    rows = writers.rows(authors=20, texts=6, sentences=1)
    return [
        one | {"text": f"{one['text']} {other['text']}"}
        for one, other in zip(rows[::2], rows[1::2], strict=True)
    ]


def shuffled(rows):
    labels = random.Random(0).sample([row["author"] for row in rows], len(rows))
    return [row | {"author": label} for row, label in zip(rows, labels, strict=True)]


def from_another_column(rows):
    return [row | {"author": f"desk {n % 11}"} for n, row in enumerate(rows)]


@pytest.mark.parametrize(
    ("mislabel", "passages"),
    [(shuffled, True), pytest.param(from_another_column, False, marks=pytest.mark.slow)],
)
def test_wrong_labels_are_refused_and_lead_to_no_cure(mislabel, passages, tmp_path):
    options = ProtectOptions(passages=passages, compare=True)
    protected = das.protect(writers.dataset(mislabel(marked_texts())), options)
    found = protected.summary
    assert ("unmeasured" in found.unmet, found.labels_in_doubt) == (True, True)
    assert found.next_options is None
    assert not any(cure.passes for cure in found.alternatives)
    with pytest.raises(Refused, match=r"labels explain nothing.*Check that the author column"):
        das.write_release(protected, tmp_path / "out.csv", tmp_path / "key.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_any_match_of_halves_counts_whatever_the_limit_on_naming():
    options = ProtectOptions(passages=True, max_named=1)
    assert das.protect(writers.dataset(shuffled(marked_texts())), options).summary.labels_in_doubt


@pytest.mark.slow
def test_accepted_labels_are_released_under_that_headline():
    options = ProtectOptions(passages=True, accept=["unmeasured"])
    found = das.protect(writers.dataset(shuffled(marked_texts())), options).summary
    assert (found.refusal, found.met) == ("", False)
    assert protection_summary(found).headline == "Risk accepted: the labels may be wrong"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "met"), [(marked_texts, False), (lambda: writers.rows(habit=0), True)]
)
def test_right_labels_and_texts_without_any_style_raise_no_doubt(rows, met):
    options = ProtectOptions(passages=True, passage_words=100, max_withheld=0)
    found = das.protect(writers.dataset(rows()), options).summary
    assert (found.labels_in_doubt, found.met) == (False, met)
