"""The cure that releases shuffled passages."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import das
from das import ProtectOptions
from das._editing.conventions import Conventions
from das._editing.drafts import Draft, Masker
from das._protect.cures import passage_set
from das._protect.cures.cutting import cut
from das._protect.inputs import check_inputs
from das.errors import InvalidInput
from das_linking.explaining.passages import words_of
from tests.support import writers

SENTENCES = [
    "The room was cold all term.",
    "It is not, as they claim, fair.",
    'She wrote, "Stop now. Go home." and left.',
    "Run `a. B` first.",
    "Is the fee 3.5% or more?",
    "老师讲得太快。",
]
ROWS = writers.rows(authors=60, texts=4, sentences=5, habit=1)
CORPUS = writers.dataset(ROWS, ["mood"])
OPTIONS = ProtectOptions(passages=True, passage_words=15, max_named=0.05, keep_fields=["mood"])


def passages(columns, words):
    return cut(Draft.of("row", columns, Conventions.of(columns)), words)


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=12), st.integers(1, 30))
def test_passages_are_whole_sentences_and_together_the_whole_text(sentences, words):
    found = [one.text.replace(" ", "") for one in passages([" ".join(sentences)], words)]
    whole = [sentence.replace(" ", "") for sentence in sentences]
    assert "".join(found) == "".join(whole)
    assert all(re.fullmatch(f"({'|'.join(map(re.escape, whole))})+", one) for one in found)


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=12), st.integers(1, 30))
def test_masks_move_no_border_between_passages(sentences, words):
    columns = [" ".join(sentences)]
    draft = Draft.of("row", columns, Conventions.of(columns))
    before = [one.words for one in cut(draft, words)]
    Masker().edit(draft, np.random.default_rng(words).random(len(draft.pieces)), words, words)
    assert [one.words for one in cut(draft, words)] == before


def test_a_passage_has_its_size_and_lies_in_one_column():
    found = passages([" ".join([SENTENCES[0]] * 4), "", SENTENCES[1]], 12)
    assert [(one.column, one.words) for one in found] == [(0, 12), (0, 12), (2, 7)]
    assert len(passages([SENTENCES[-1] * 6], 12)) == 3


@pytest.fixture(scope="module")
def protected():
    return das.protect(CORPUS, replace(OPTIONS, task="mood"))


@pytest.mark.slow
def test_the_giveaways_are_withheld_and_little_else(protected):
    found = protected.summary
    assert found.met
    assert found.before.named > 0.5
    assert found.after.named - found.after.chance["named"] <= 0.05
    habits = sum("We ask for" in row["text"] for row in ROWS)
    assert sum("We ask for" in one.text for one in protected.documents) < habits / 3
    assert found.withheld < 1.5 * habits
    words = sum(len(one.text.split()) for one in protected.documents)
    assert found.words_kept == pytest.approx(
        words / sum(len(r["text"].split()) for r in ROWS), abs=0.01
    )
    assert any("lost its context" in advice for advice in found.verdict.advice)


@pytest.mark.slow
def test_each_passage_is_its_authors_prose_and_its_place_tells_nothing(protected):
    originals = {row["id"]: row for row in ROWS}
    for row in protected.rows:
        original = originals[protected.key[row["id"]]]
        parts = [" ".join(words_of(part)) for part in re.split(r"\[\w+\]", row["text"])]
        assert all(part in " ".join(words_of(original["text"])) for part in parts), row["text"]
        assert row["mood"] == original["mood"]
    sources = list(protected.key.values())
    assert max(Counter(sources).values()) > 1
    assert sum(map(str.__eq__, sources, sources[1:])) < len(sources) / 20
    assert protected.summary.rejoined < 0.05


@pytest.mark.slow
def test_it_says_who_loses_most_and_finds_no_gain_in_a_column_that_is_noise(protected):
    use = protected.summary.usefulness
    assert use.worst_tenth < use.median_author < 1
    assert use.by_value["mood"]["low"] == pytest.approx(protected.summary.words_kept, abs=0.05)
    assert use.task.original < 0.6


@pytest.mark.slow
def test_where_nothing_tells_authors_apart_nothing_is_withheld_and_a_task_keeps_its_gain():
    rows = [
        row
        | {
            "text": f"{row['text']} It was a {'dreadful' if row['mood'] == 'low' else 'splendid'} day."
        }
        for row in writers.rows(habit=0)
    ]
    protected = das.protect(
        writers.dataset(rows, ["mood"]), ProtectOptions(passages=True, task="mood")
    )
    found = protected.summary
    assert (found.met, found.withheld, found.words_kept) == (True, 0, 1)
    assert (found.usefulness.terms_kept, found.usefulness.terms_moved) == (1, 0)
    assert found.usefulness.task.original > 0.8
    assert found.usefulness.task.kept > 0.9
    assert list(protected.rows[0]) == ["id", "text"]


@pytest.mark.slow
def test_a_column_whose_values_rejoin_the_passages_is_a_finding():
    rows = [
        row | {"day": f"day {'abcdefghijklmnopqrst'[n % 20]}"}
        for n, row in enumerate(writers.rows(habit=0))
    ]
    found = das.protect(
        writers.dataset(rows, ["day"]), ProtectOptions(passages=True, passage_words=12)
    )
    assert found.summary.columns.passes
    assert found.summary.unmet == ["columns"]
    assert "rejoin the passages" in found.summary.refusal


@pytest.mark.slow
@pytest.mark.parametrize("change", [0, 0.15])
def test_no_guide_sees_masks_or_the_texts_that_measure_its_work(monkeypatch, change):
    seen = []
    score = passage_set.giveaway_scores

    def recording(passages, *others):
        seen.append({one.text for one in passages if "We ask for" not in one.text})
        return score(passages, *others)

    monkeypatch.setattr(passage_set, "giveaway_scores", recording)
    options = replace(OPTIONS, keep_fields=(), accept=["outside"], max_change=change, max_named=0)
    found = das.protect(writers.dataset(writers.rows(30, 4)), options).summary
    assert bool(found.changed) == bool(change)
    first, second, whole = seen
    assert first | second == whole
    assert not first & second


def test_a_task_needs_a_column_of_a_few_common_values():
    with pytest.raises(InvalidInput, match="'id' has 240"):
        das.protect(writers.dataset(ROWS, ["id"]), ProtectOptions(task="id"))


@pytest.mark.parametrize(("value", "is_shown"), [("low", True), ("bob@corp.example", False)])
def test_a_tasks_values_stand_in_the_report_only_where_they_name_no_one(value, is_shown):
    rows = [row | {"mood": row["mood"].replace("low", value)} for row in ROWS]
    inputs = check_inputs(writers.dataset(rows, ["mood"]), [], ProtectOptions(task="mood"))
    assert ("mood" in inputs.values_by_column(["r0-0"])) == is_shown


@pytest.mark.slow
def test_an_unguided_release_is_attacked_with_most_of_each_authors_texts():
    options = ProtectOptions(passages=True, max_withheld=0, accept=["within", "outside"])
    found = das.protect(writers.dataset(writers.rows(30, 4, 2, habit=0.5)), options).summary
    assert found.outside_texts == 3
    assert found.after.outside is not None
