"""The table of adversaries, and what the trained one is given."""

import random
from dataclasses import asdict

import pytest

import das
from das import AuditOptions
from das._measure.adversaries import ADVERSARIES
from das._measure.attacks import Attack
from das._measure.corpus import LabelledCorpus
from das._measure.guesses import Guess
from das_linking.ranking.classifier import Classifier
from tests.audit.length_adversary import LengthAdversary
from tests.support import speeches

ROWS = [row | {"text": row["text"][:400]} for row in speeches.rows()[::2]]


def trained(rows, **options):
    data = speeches.dataset(rows)
    found = das.audit(das.InProcess(), data, AuditOptions(adversaries=["trained"], **options))
    return found.adversaries["trained"]


def test_three_adversaries_run_by_default():
    assert AuditOptions().adversaries == ("text", "profile", "trained")


@pytest.mark.slow
def test_an_adversary_is_one_file_and_one_row(monkeypatch):
    monkeypatch.setitem(ADVERSARIES, "length", LengthAdversary())
    rows = [
        row | {"author": f"a{n % 10}", "text": row["text"][: 100 + 20 * (n % 10)]}
        for n, row in enumerate(ROWS)
    ]
    found = das.audit(das.InProcess(), speeches.dataset(rows))
    assert asdict(found)["adversaries"]["length"]["first"] == 1
    assert (found.verdict.level, found.verdict.adversary) == ("strong", "length")
    assert found.verdict.sentence.startswith("Someone who compares lengths among 10 suspects")
    page = das.render_report(found)
    assert "The length adversary" in page
    assert "Its surest guesses expose 100" in page


def test_authors_are_exposed_while_nine_in_ten_of_the_surest_guesses_are_right():
    # Nine right guesses name authors 0 to 2. After the two wrong ones, ten in twelve is too few.
    made = [*((n % 3, 1) for n in range(9)), (3, 2), (4, 2), (5, 1)]
    guesses = [
        Guess(position=n, author=author, rank=rank, chance=0.01, candidates=100, confidence=-n)
        for n, (author, rank) in enumerate(made)
    ]
    assert Attack(guesses[::-1]).result.exposed == 3 / 6


@pytest.mark.slow
@pytest.mark.parametrize("known", [[], ["year=signed"]])
def test_it_never_trains_on_a_target_or_its_near_duplicate(known, monkeypatch):
    rows = [row | {"year": "signed" if n % 2 else "new"} for n, row in enumerate(ROWS)]
    # Some reposts are by the same author, and some by another.
    rows += [
        row | {"id": str(n), "text": f"{row['text']} Again.", "year": "signed"} | other
        for n, row in enumerate(rows[::4])
        for other in [{"author": rows[-1]["author"]} if n % 2 else {}]
    ]
    options = AuditOptions(known=known)
    documents = LabelledCorpus(speeches.dataset(rows), options.design).documents
    calls = []
    scores = Classifier.scores

    def recording(self, *sides):
        calls.append([{documents[p].text[:99] for one in side for p in one} for side in sides])
        return scores(self, *sides)

    monkeypatch.setattr(Classifier, "scores", recording)
    trained(rows, known=known)
    reposted = {row["text"][:99] for row in rows[len(ROWS) :]}
    assert reposted <= set().union(*(targets for targets, _ in calls))
    assert all(held and targets.isdisjoint(held) for targets, held in calls)


@pytest.mark.slow
def test_it_finds_true_labels_and_scores_at_chance_on_shuffled_ones():
    rows = [row | {"text": row["text"][:600]} for row in speeches.rows()]
    labels = random.Random(0).sample([row["author"] for row in rows], len(rows))
    shuffled = trained([row | {"author": one} for row, one in zip(rows, labels, strict=True)])
    # With 80 targets, a standard error is 0.034.
    assert shuffled.first == pytest.approx(0.1, abs=0.09)
    assert shuffled.exposed <= 0.1
    assert trained(rows).first > 0.35


@pytest.mark.slow
def test_the_order_of_the_rows_changes_nothing():
    assert trained(ROWS) == trained(ROWS[::-1])
