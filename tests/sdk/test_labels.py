import pytest

from das import Dataset, Document, Source
from das.errors import InvalidInput
from das.labels import check_labels


def labelled(*names, authors_from="column"):
    documents = [Document(str(number), "Words.") for number in range(len(names))]
    authors = {str(number): frozenset(name.split("+")) for number, name in enumerate(names) if name}
    return Dataset(documents, authors, source=Source(authors_from=[authors_from]))


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["", ""], "No document has an author label"),
        (["ann", "ann", "ann+bo"], "the same author"),
        (["train", "train", "test"], "parts of a data set"),
        (["C50train", "C50test"], "parts of a data set"),
        (["Training Set", "validation", "ann"], "parts of a data set"),
        (["primary_set", "secondary_set"], "parts of a data set"),
        (["problem00001", "problem00002"], "parts of a data set"),
        (["known", "known", "unknown"], "parts of a data set"),
        (["n/a", "Anonymous"], "Every label is a placeholder"),
    ],
)
def test_labels_that_cannot_be_authors_are_refused_with_the_cure(names, words):
    with pytest.raises(InvalidInput, match=f"{words}.*--author-pattern"):
        check_labels(labelled(*names, authors_from="folder"))


@pytest.mark.parametrize(
    "placeholder",
    [
        *("n/a", "N/A", "#N/A", "NA", "N.A.", "<NA>", "NaN", "null", "None", "\\N", "-", "???"),
        *("[deleted]", "[removed]", "Deleted User", "(anonymous)", "Anon.", "ＡＮＯＮ", "匿名"),
        *("Anonymous Reviewer", "unknown", "not given", "Amazon Customer"),
    ],
)
def test_a_plain_placeholder_leaves_its_documents_unlabelled(placeholder):
    dataset = labelled("ann", "bo", placeholder, f"ann+{placeholder}")
    checked = check_labels(dataset)
    assert checked.dataset.authors == {"0": {"ann"}, "1": {"bo"}, "3": {"ann"}}
    assert dataset.summary().authors == 2
    (warning,) = checked.warnings
    assert "placeholder, which stands for no person: 1." in warning


@pytest.mark.parametrize(
    "seat",
    [
        *("AnonReviewer2", "Reviewer #2", "reviewer_2", "R2", "Referee 3", "Reviewer B"),
        *("Anonymous Referee #1", "Reviewer no. 2", "Second reviewer", "Reviewer II"),
        *("Venue/2020/Paper7/AnonReviewer4", "Venue/Submission7/Reviewer_x7Qd", "Reviewer_x7Qd"),
    ],
)
def test_a_reviewers_seat_draws_a_warning_that_quotes_no_label(seat):
    checked = check_labels(labelled("ann", "bo", seat))
    (warning,) = checked.warnings
    assert "seats, not people" in warning
    assert seat not in warning
    assert checked.dataset.authors["2"] == {seat}


@pytest.mark.parametrize(
    "names",
    [
        ["Nan", "Na", "Dev", "Val", "Anona", "Testa", "Rev. Green", "李", "🙂"],
        [f"reviewer{number}" for number in range(1, 40)],
        ["ann", "ann", "bo", "Reviewer_Anna", "Reviewer_Anna", "Reviewer_Anna"],
    ],
)
def test_names_that_only_resemble_placeholders_are_people(names):
    checked = check_labels(labelled(*names))
    assert (len(checked.dataset.authors), checked.warnings) == (len(names), [])


def test_one_author_among_unlabelled_texts_can_be_audited():
    (warning,) = check_labels(labelled("ann", "ann", "")).warnings
    assert "without a label: 1" in warning


def test_years_as_labels_draw_a_warning():
    (warning,) = check_labels(labelled("2019", "2020", "2020")).warnings
    assert "looks like a year" in warning
