"""A fit with enough authors to hold some back. Each is a made-up set of habits, laid over real prose."""

import random
from dataclasses import replace

import numpy as np
import pytest

import das
import das_local
from das import Dataset, Document, SearchOptions, Target
from tests.support import speeches

pytestmark = pytest.mark.slow

WORDS = [row["text"].split() for row in speeches.all_rows()]
HABITS = [
    f"{word}{mark}" for word in ("well", "so", "oh", "um", "hm", "ah") for mark in ",!?;:~*-+="
]


def writers(first, count):
    documents = []
    for author in range(first, first + count):
        chance = random.Random(author)
        habits = chance.sample(HABITS, 5)
        for number in range(8):
            words = [*chance.sample(chance.choice(WORDS), 25), *chance.sample(habits, 3)]
            documents.append(Document(f"{author}/{number}", " ".join(chance.sample(words, 28))))
    return Dataset(documents, {one.id: frozenset([one.id.split("/")[0]]) for one in documents})


OTHERS = writers(1000, 50)


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    return das_local.fit(writers(0, 400), tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def client(fit, tmp_path_factory):
    with das_local.start(tmp_path_factory.mktemp("home"), style_model=fit.path.parent) as started:
        yield started


def test_it_reports_a_gain_on_held_back_authors_that_holds_on_others(fit, client):
    held = fit.held_back
    assert [part.name for part in held.parts] == [
        "discriminant",
        "embedding",
        "faithfulness",
        "reranker",
    ]
    assert 0 < held.interval[0] < held.gain < held.interval[1]
    models = das.InProcess(style_model=das.load_style_model(fit.path.parent))
    found = das.audit(models, OTHERS)
    assert found.style_model.stronger
    assert found.style_model.gain.rank_at[10] == pytest.approx(held.gain, abs=0.12)
    assert das.audit(client, OTHERS, models=models) == found
    assert "lacks the server's style model" in das.audit(client, OTHERS).warnings[0]


def test_matches_of_its_own_kind_carry_probabilities_that_come_true(client):
    assert not client.index("own", OTHERS).corpus.contents.unlike_style_model
    results = list(client.search_many("own", [one.id for one in OTHERS], SearchOptions(top_k=5)))
    pairs = [(r.target, match) for r in results for match in r.matches]
    said = np.array([match.probability for _, match in pairs])
    truth = np.array([OTHERS.authors[target] == OTHERS.authors[m.id] for target, m in pairs])
    # The reranker had under 400 texts to learn from.
    assert abs(np.bincount((said * 4.99).astype(int), said - truth)).sum() / len(said) < 0.12
    assert said.std() > 0.15
    chosen = Target(id=results[0].target, only=[one.id for one in OTHERS.documents[:200]])
    assert {match.probability for match in client.search("own", chosen).matches} == {None}


def test_texts_of_another_kind_get_a_warning_and_no_probability(
    client, fit, das_command, speeches_file
):
    rows = speeches.all_rows()[::8]
    assert client.index("other", speeches.dataset(rows)).corpus.contents.unlike_style_model
    result = client.search("other", rows[0]["id"])
    assert "unlike those" in result.warnings[0]
    assert {match.probability for match in result.matches} == {None}
    done = das_command("index", speeches_file, "--corpus", "c", "--style-model", fit.path.parent)
    assert "Warning: These texts are unlike" in done.stderr


def test_a_model_that_does_harm_is_left_out_of_the_verdict(fit):
    harmful = replace(das.load_style_model(fit.path.parent), weight=50.0)
    plain = das.audit(das.InProcess(), speeches.dataset())
    found = das.audit(das.InProcess(style_model=harmful), speeches.dataset())
    assert found.style_model.gain.mrr < -0.1
    assert (found.headline, found.adversaries) == (plain.headline, plain.adversaries)
    assert "does harm here" in das.render_report(found)


def test_labels_that_mean_nothing_give_no_clear_gain_and_parts_are_dropped(tmp_path):
    corpus = writers(0, 260)
    labels = random.Random(0).sample(list(corpus.authors.values()), len(corpus))
    mislabelled = replace(corpus, authors=dict(zip(corpus.authors, labels, strict=True)))
    held = das_local.fit(mislabelled, tmp_path).held_back
    assert held.interval[0] < 0 < held.interval[1]
    assert not all(part.kept for part in held.parts)
