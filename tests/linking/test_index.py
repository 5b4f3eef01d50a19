import hashlib
import math
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import das_linking
from das_linking import Index, chance_in_top
from das_linking.features.counts import count_features
from tests.support import speeches

ROOT = Path(__file__).parents[2]
TEXTS = [row["text"] for row in speeches.rows()]
AUTHORS = [row["author"] for row in speeches.rows()]
# The table in docs/method.md: each view's weight, its power of idf, and whether counts matter.
VIEWS = [
    (0.4, 2, 0),
    (1.1, 0, 1),
    (0.3, 0.5, 0),
    (1.05, 1, 0),
    (0.5, 1, 0),
    (0.9, 0, 1),
    (0.24, 0.5, 0),
]


def plain_scores(corpus, targets, sample_size):
    """The score as docs/method.md states it, term by term and in float64."""
    counted = [
        dict(zip(row.indices.tolist(), row.values.tolist(), strict=True))
        for row in count_features(corpus + targets)
    ]
    frequency = Counter(feature for counts in counted[: len(corpus)] for feature in counts)
    by_hash = sorted(range(len(corpus)), key=lambda n: hashlib.sha256(corpus[n].encode()).digest())
    sample = by_hash[:sample_size]
    scores = np.zeros((len(targets), len(corpus)))
    for view, (weight, power, counts_matter) in enumerate(VIEWS):
        features = {feature for counts in counted for feature in counts if feature >> 20 == view}
        columns = {feature: column for column, feature in enumerate(features)}
        vectors = np.zeros((len(counted), len(columns)))
        for row, counts in enumerate(counted):
            for feature in features.intersection(counts):
                idf = math.log((1 + len(corpus)) / (1 + frequency[feature])) + 1
                damped = 1 + math.log(counts[feature]) if counts_matter else 1
                vectors[row, columns[feature]] = idf**power * damped
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines = vectors @ vectors[: len(corpus)].T
        centred = cosines - cosines.mean(axis=1, keepdims=True)
        against_sample = [centred[[n for n in sample if n != d], d] for d in range(len(corpus))]
        means = np.array([values.mean() for values in against_sample])
        deviations = np.array([max(values.std(), 1e-3) for values in against_sample])
        deviations = np.maximum(deviations, np.median(deviations) / 2)
        scores += weight * (centred[len(corpus) :] - means) / deviations
    return scores


@pytest.mark.parametrize("sample_size", [25, 500])
def test_the_folded_score_is_the_plain_formula(sample_size, monkeypatch):
    monkeypatch.setattr("das_linking.ranking.statistics.SAMPLE_SIZE", sample_size)
    # Several shards, and a text so unlike the rest that its deviation needs the floor.
    monkeypatch.setattr("das_linking.ranking.products._SHARD_VALUES", 30_000)
    monkeypatch.setattr("das_linking.ranking.index.BATCH_CHARACTERS", 10_000)
    corpus = [*TEXTS[:60], "ЖЖЖ;;жжж;;ЖЖЖ;;жжж;;ЖЖЖ;;жжж"]
    targets = TEXTS[55:70]
    expected = plain_scores(corpus, targets, sample_size)
    for found, scores in zip(
        Index(corpus).search(targets, len(corpus), rerank=False), expected, strict=True
    ):
        assert sorted(found.positions) == list(range(len(corpus)))
        assert found.scores == pytest.approx(scores[found.positions], rel=1e-4, abs=1e-3)
        assert list(found.scores) == sorted(found.scores, reverse=True)


def test_the_nearest_text_mostly_shares_the_author_and_is_never_the_target():
    nearest = [found.positions[0] for found in Index(TEXTS).neighbours(limit=1)]
    assert not any(position == target for target, position in enumerate(nearest))
    # Chance is 7 in 79.
    assert fmean(AUTHORS[target] == AUTHORS[other] for target, other in enumerate(nearest)) > 0.4


def test_order_and_copies_change_no_first_score():
    shuffled = random.Random(0).sample(TEXTS, len(TEXTS)) + TEXTS[:1] * 30
    (plain,) = Index(TEXTS[1:] + TEXTS[:1]).search(TEXTS[40:41], 200)
    (found,) = Index(shuffled).search(TEXTS[40:41], 200)
    assert len(found.scores) == len(shuffled)
    assert set(found.first_scores) == set(plain.first_scores)


@settings(max_examples=15)
@given(st.lists(st.text(max_size=12), min_size=1, max_size=6))
def test_any_texts_get_finite_scores(texts):
    for found in Index(texts).neighbours():
        assert len(found.scores) == len(texts) - 1
        assert np.isfinite(found.scores).all()


def test_explain_names_a_planted_habit_where_it_stands():
    draft, earlier = (text.replace(", ", " ,, whilst ") for text in (TEXTS[20], TEXTS[40]))
    (habits,) = Index([earlier, *TEXTS[50:]]).explain(draft, [0])
    (habit,) = (habit for habit in habits if habit.in_target == "whilst")
    assert [(s.start, s.end) for s in habit.spans] == [
        m.span() for m in re.finditer("whilst", draft)
    ]


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: Index([]), "at least one text"),
        (lambda: Index("one text"), "list of texts"),
        (lambda: Index(["a"]).search("one text"), "list of texts"),
        (lambda: Index(["a"]).neighbours(0), "at least 1"),
        (lambda: Index(["a"], dense=np.ones((2, 3))), "a row for each text"),
        (lambda: Index(["a"], dense=np.full((1, 3), np.nan)), "finite"),
        (lambda: Index(["a"]).search_dense(np.ones((1, 3))), "without dense vectors"),
    ],
)
def test_a_wrong_call_names_its_cause(attempt, words):
    with pytest.raises((TypeError, ValueError), match=words):
        attempt()


@given(st.integers(1, 200_000), st.integers(0, 60), st.integers(1, 20))
def test_chance_is_the_papers_equation_3(candidates, same_author, cutoff):
    same_author = min(same_author, candidates)
    drawn = min(cutoff, candidates)
    misses = math.comb(candidates - same_author, drawn) / math.comb(candidates, drawn)
    found = chance_in_top(cutoff, candidates=candidates, same_author=same_author)
    assert found == pytest.approx(1 - misses)


def run_python(code, folder):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.mark.slow
def test_a_view_added_to_one_file_is_scored_explained_and_fitted(tmp_path):
    shutil.copytree(Path(das_linking.__file__).parent, tmp_path / "das_linking")
    views = tmp_path / "das_linking/features/views.py"
    trial = "View(find=lambda text: ngrams(text.characters, 11), weight=500, model_features=9)"
    views.write_text(views.read_text().replace("\n}\n", f'\n    "trial": {trial},\n}}\n', 1))
    code = f"""
import das_linking
texts = {TEXTS[:16]!r}
model = das_linking.fit_style_model(texts, {AUTHORS[:16]!r})
index = das_linking.Index(texts, style_model=model)
best = next(index.search(texts[:1])).scores[0]
habit = index.explain(texts[0], [0])[0][0]
print(best > 5000, sum(model.vocabulary >> 20 == 7), habit.weight > 50)
"""
    assert run_python(code, tmp_path).split() == ["True", "9", "True"]
    assert run_python(code, ROOT).split() == ["False", "0", "False"]


def test_the_library_imports_nothing_but_numpy_scipy_and_numba():
    source = "".join(file.read_text() for file in (ROOT / "linking/das_linking").rglob("*.py"))
    imported = set(re.findall(r"(?m)^ *(?:import|from(?= \S+ import)) (\w+)", source))
    assert imported - sys.stdlib_module_names == {
        "das_linking",
        "numpy",
        "scipy",
        "numba",
        "llvmlite",
    }
