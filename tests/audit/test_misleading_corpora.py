"""Corpora whose plain figures would mislead: reposts, template rows, and one text to an author."""

import csv
from dataclasses import replace

import pytest

import das
from das import AuditOptions, Dataset, Document
from das._audit.settings import ReleasedTexts
from tests.support import speeches

ROWS = [speeches.with_pet_words(row | {"text": row["text"][:300]}) for row in speeches.rows()[::2]]
# Each label holds two unrelated texts, and a repost of each.
REPOSTS = [
    row | {"id": f"{n}{ending}", "author": f"a{n % 20}", "text": row["text"][:300] + ending}
    for n, row in enumerate(speeches.rows()[::2])
    for ending in ("", " Again.")
]
ANSWERS = [row | {"author": row["id"]} for row in speeches.rows()[::4]]


def audit(data, rows=None, **options):
    return das.audit(das.InProcess(), data, AuditOptions(**options), rows=rows)


def unchanged(text):
    return text


@pytest.mark.slow
@pytest.mark.parametrize("rows", [ROWS, REPOSTS], ids=["plain", "reposts"])
def test_a_defence_that_changes_nothing_changes_no_verdict_or_figure(rows):
    plain = audit(speeches.dataset(rows))
    defended = audit(speeches.dataset(rows), defence=f"{__name__}:unchanged")
    assert plain.verdict.level == defended.verdict.level == "strong"
    assert ("pasted" in plain.verdict.sentence) == (rows is REPOSTS)
    assert defended.verdict.sentence.lower().endswith(plain.verdict.sentence.lower())
    others = {"verdict": None, "defence": None, "warnings": (), "settings": {}}
    assert replace(defended, **others) == replace(plain, **others)
    assert {one.change.value for one in defended.defence.adversaries.values()} == {0}


@pytest.mark.slow
def test_rows_that_many_authors_share_count_neither_as_linked_nor_as_safe(tmp_path):
    forms = [
        {"id": f"form{n}", "author": f"a{n % 50}", "text": f"Order {n} arrived.", "year": ""}
        for n in range(400)
    ]
    plain = audit(speeches.dataset(ROWS))
    found = audit(speeches.dataset(ROWS + forms), rows=tmp_path / "rows.csv")
    assert (found.verdict.level, found.documents) == ("strong", len(ROWS) + 1)
    for name, one in found.adversaries.items():
        assert one.targets == len(ROWS)
        assert one.first == pytest.approx(plain.adversaries[name].first, abs=0.1)
    assert any("share word for word: 400" in warning for warning in found.warnings)
    rows = csv.DictReader((tmp_path / "rows.csv").read_text().splitlines())
    assert [row["risk"] for row in rows if row["id"].startswith("form")] == [""] * 400


@pytest.mark.slow
def test_one_text_each_is_estimated_from_halves_with_labels_or_without():
    labelled = speeches.dataset(ANSWERS)
    found = audit(labelled)
    assert (found.verdict.level, found.queries) == ("strong", 2 * len(ANSWERS))
    assert "overstates" in found.verdict.sentence
    unlabelled = audit(Dataset(labelled.documents))
    assert (unlabelled.verdict, unlabelled.adversaries) == (found.verdict, found.adversaries)
    assert "--author-field" in unlabelled.warnings[0]


@pytest.mark.parametrize("words", [1, 8])
def test_texts_that_are_too_short_for_halves_are_unmeasured(words):
    texts = [" ".join(row["text"].split()[5 : 5 + words]) for row in ANSWERS]
    data = Dataset([Document(str(n), text) for n, text in enumerate(texts)])
    verdict = audit(data, adversaries=["text"]).verdict
    assert verdict.level == "unmeasured"
    assert "too short" in verdict.sentence


@pytest.mark.slow
def test_rewritten_texts_and_row_risks_go_by_the_ids_of_whole_texts(tmp_path):
    release = ReleasedTexts({row["id"]: row["text"] for row in ANSWERS[1:]})
    path = tmp_path / "rows.csv"
    found = audit(speeches.dataset(ANSWERS), path, rewritten=release, adversaries=["text"])
    assert found.defence.words_kept == 1
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert sorted(row["id"] for row in rows) == sorted(row["id"] for row in ANSWERS)
    assert [row["id"] for row in rows if row["note"] == "withheld"] == [ANSWERS[0]["id"]]
