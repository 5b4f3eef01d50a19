import numpy as np
import pytest
from sklearn.linear_model import Ridge

from das_linking.ranking import classifier
from das_linking.ranking.classifier import Classifier
from das_linking.ranking.layout import Layout
from das_linking.ranking.profiles import Pooler
from tests.support import speeches

# Four texts in a row share an author.
TEXTS = [
    speeches.with_pet_words(row | {"text": row["text"][:200]})["text"]
    for row in speeches.rows()[::2]
]


@pytest.fixture(scope="module")
def layout():
    return Layout.of(TEXTS)


def first_guesses(model, authors, texts_each):
    suspects = [range(4 * author + 1, 4 * author + 1 + texts_each) for author in range(authors)]
    scores = np.array(list(model.scores([[4 * author] for author in range(authors)], suspects)))
    assert np.isfinite(scores).all()
    return scores.argmax(axis=1).tolist()


@pytest.mark.parametrize(("authors", "texts_each"), [(10, 3), (2, 3), (10, 1), (2, 1)])
def test_it_names_authors_from_few_texts(layout, authors, texts_each):
    assert first_guesses(Classifier(Pooler(layout)), authors, texts_each) == list(range(authors))


@pytest.mark.parametrize("authors", [9, 10])
def test_it_names_authors_in_blocks(layout, monkeypatch, authors):
    monkeypatch.setattr(classifier, "MAX_ROWS", 10)
    monkeypatch.setattr(classifier, "_BLOCK_ROWS", 10)
    assert first_guesses(Classifier(Pooler(layout)), authors, 3) == list(range(authors))


def test_identical_texts_give_finite_scores_that_are_the_same_for_every_target():
    model = Classifier(Pooler(Layout.of(["The same words."] * 8)))
    assert len(set(first_guesses(model, 2, 3))) == 1


def test_its_ridge_agrees_with_scikit_learns_up_to_each_authors_unit():
    known, new = np.random.default_rng(0).normal(size=(2, 12, 30)).astype(np.float32)
    labels = np.arange(12) % 3
    ridge = classifier._Ridge(known @ known.T, labels, np.ones(12, np.float32))
    mean_diagonal = known.var(axis=0).sum()
    theirs = Ridge(alpha=classifier._RIDGE * mean_diagonal).fit(known, np.eye(3)[labels])
    expected = theirs.predict(new) - 1 / 3
    found = ridge.scores(new @ known.T)
    assert found / found.std(axis=0) == pytest.approx(expected / expected.std(axis=0), abs=0.01)
