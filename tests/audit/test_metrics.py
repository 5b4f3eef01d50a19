from dataclasses import replace
from itertools import permutations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from das import Round, SearchResult, Target
from das._audit import analysis
from das._audit.defences import normalise, survival
from das._audit.metrics import RankMetrics
from das._measure.corpus import Case
from das._measure.shares import share
from das._measure.thresholds import Scores, fit_threshold
from das_linking import find_near_duplicates
from tests.support import speeches

TEXTS = [document.text for document in speeches.documents()]


@given(st.integers(1, 200_000), st.integers(1, 60))
def test_chance_is_the_papers_equation_3(candidates, siblings):
    siblings = min(siblings, candidates)
    for k, found in RankMetrics.of_chance([candidates], [siblings], [0]).stage().rank_at.items():
        drawn = min(k, candidates)
        assert found == pytest.approx(
            1 - comb(candidates - siblings, drawn) / comb(candidates, drawn)
        )


def test_chance_is_the_mean_over_every_order():
    orders = list(permutations([True, True, False, False, False, False]))
    every = RankMetrics.of_hits(orders, range(len(orders))).values.mean(axis=0)
    assert RankMetrics.of_chance([6], [2], [0]).values[0] == pytest.approx(every)


def test_intervals_cover_the_truth_when_an_authors_texts_succeed_together():
    generator, covered = np.random.default_rng(0), 0
    authors = np.repeat(np.arange(40), 10)
    for _ in range(100):
        low, high = share(
            generator.random(400) < generator.beta(0.3, 0.3, 40)[authors], authors
        ).interval
        covered += low <= 0.5 <= high
    # Resampling texts would cover it about half of the time.
    assert 88 <= covered < 100


def test_a_few_targets_that_all_hit_leave_room_for_doubt():
    assert share([1] * 10, range(10)).interval == (0.7, 1)


def test_a_paired_difference_is_tighter_than_either_figure():
    base = [[n % 2 == 0] for n in range(200)]
    better = RankMetrics.of_hits([[True]] * 20 + base[20:], range(200)).against(
        RankMetrics.of_hits(base, range(200))
    )
    assert better.gain.rank_at[1] == pytest.approx(0.05) == -better.gain.miss_rate
    assert 0 < better.gain.intervals.rank_at[1][0] < better.gain.intervals.rank_at[1][1] < 0.09


def case(author, siblings=("same",)):
    return Case(Target(id="t"), frozenset(siblings), 100, author, 2, 500, 0)


def test_a_threshold_fitted_on_some_authors_holds_on_the_others():
    generator = np.random.default_rng(0)
    scores = Scores(
        authors=np.arange(8000) // 2,
        strangers=generator.normal(0, 1, 8000),
        own=generator.normal(2, 1, 8000),
        odds=np.full(8000, 0.01),
    )
    higher = fit_threshold(scores, replace(scores, strangers=scores.strangers + 1), 0)
    assert (higher.threshold, higher.rate.value) == pytest.approx((2.645, 0.05), rel=0.2)
    found = fit_threshold(scores, None, 0)
    # For two unit normals two apart, 5% false links lie at 1.645, where recall is 63.9%.
    assert found.threshold == pytest.approx(1.645, abs=0.08)
    assert (found.targets, found.rate.value, found.recall.value) == pytest.approx(
        (4000, 0.05, 0.639), abs=0.03
    )


def test_mean_ranks_match_a_worked_example():
    rounds = [
        Round(1, 1, {1: 2, 3: 1}),
        Round(1, 2, {3: 10}),
        Round(2, 1, {0: 2, 2: 1}),
        Round(2, 2, {0: 10}),
    ]
    result = SearchResult(target="t", matches=[], pool=["a", "b", "c", "same"], rounds=rounds)
    ranks = analysis.mean_ranks([case(0)], [result])
    assert (ranks.by_round, ranks.by_trial) == ([4, 4, 2], [4, 1, 2])


def test_pasted_texts_are_near_duplicates_and_a_shared_form_is_not():
    form = (
        "Summary of the paper, in your own words. Strengths and weaknesses of the submission. " * 2
    )
    pasted = [
        TEXTS[0].upper().replace(" ", "  "),
        TEXTS[1][:800] + " A new ending.",
        TEXTS[2][:150] + TEXTS[-1],
    ]
    assert find_near_duplicates([*TEXTS[:-1], *pasted]) == {
        0: {0, 79},
        79: {0, 79},
        1: {1, 80},
        80: {1, 80},
    }
    assert find_near_duplicates([form + text[100:160] for text in TEXTS]) == {}
    assert find_near_duplicates(["Thanks!", "thanks", "!!!", "?"]) == {0: {0, 1}, 1: {0, 1}}


@pytest.mark.parametrize(
    "dressing",
    [
        "{}",
        "Hi Bo,\n\n{}\n\nBest regards,\nAnn Lee\nx3456",
        "Bo --\n{}\n\n--Ann",
        "Dear all: {} Thanks, Ann",
    ],
)
def test_normalise_removes_case_punctuation_spacing_greetings_and_sign_offs(dressing):
    body = "It’s  DONE -- really!!! Thanks to you, the café opens at nine;\nsee you there..."
    assert (
        normalise(dressing.format(body))
        == "its done really. thanks to you the café opens at nine see you there."
    )


@given(st.text())
def test_normalise_never_leaves_a_text_empty(text):
    assert normalise(text).strip()


def test_survival_counts_words_in_any_case_or_order():
    assert survival([("One two two four", "two ONE.")]) == (0.5, 0.5)


@pytest.mark.parametrize("copies", [5, 101, 400])
def test_pasting_is_found_however_often_it_was_done(copies):
    found = find_near_duplicates([*(f"Ticket {n}. {TEXTS[0]}" for n in range(copies)), *TEXTS[1:]])
    assert found == dict.fromkeys(range(copies), frozenset(range(copies)))


def test_two_authors_who_agree_by_luck_leave_room_for_doubt():
    assert share([1, 1, 1, 0, 0] * 2, [0] * 5 + [1] * 5).interval == pytest.approx(
        (0.313, 0.832), abs=1e-3
    )


@pytest.mark.parametrize(
    "text",
    [
        "Hey I think this paper is wrong, because it is.",
        TEXTS[5] + " Thanks, but the proof of it is wrong.",
    ],
)
def test_normalise_keeps_a_sentence_that_only_opens_like_a_greeting_or_a_sign_off(text):
    assert survival([(text, normalise(text))])[0] == 1
