import re
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from das_linking.features.counts import count_features, find_spans
from das_linking.features.segments import segment
from das_linking.features.views import SLOT_BITS, STYLE_VIEWS

VIEWS = list(STYLE_VIEWS)


def find(text, view):
    return STYLE_VIEWS[view].find(segment(text, np.array([0, len(text)])))


def pieces(text, view):
    found = find(text, view)
    return [text[start:end] for start, end in zip(found.starts, found.ends, strict=True)]


def test_tokens_keep_apostrophes_punctuation_runs_and_odd_spacing():
    assert pieces("Don't  go... it’s 'late'!\n\n你好", "rare tokens") == [
        "Don't", "  ", "go", "...", "it’s", "'", "late", "'!", "\n\n", "你", "好",
    ]  # fmt: skip


def test_shape_ignores_which_letters_and_digits_stand_there():
    def shape(text):
        return find(text, "long shapes").hashes.tolist()

    assert shape("Hello, NASA 42 cats!") == shape("Bye, UN 7 dogs!") != shape("bye, UN 7 dogs!")


@given(st.text("abAB .,\n", max_size=60))
def test_counts_agree_with_a_plain_count(text):
    ((features, counts),) = count_features([text])
    plain = {
        "rare tokens": re.findall(r"\w+|[.,]+| {2,}|\n+", text),
        "characters": [text[start : start + 4] for start in range(len(text) - 3)],
    }
    for view, found in plain.items():
        own = counts[features >> SLOT_BITS == VIEWS.index(view)]
        assert sorted(own) == sorted(Counter(found).values())


@given(st.lists(st.text(max_size=30), max_size=6))
def test_a_text_gets_the_same_features_in_any_batch(texts):
    for text, together in zip(texts, count_features(texts), strict=True):
        np.testing.assert_array_equal(together, count_features([text])[0])


def test_more_short_texts_than_one_pass_holds_keep_their_own_features():
    texts = [str(number % 7) for number in range(1000)]
    alone = count_features(texts[:7])
    for number, row in enumerate(count_features(texts)):
        np.testing.assert_array_equal(row, alone[number % 7])


@given(st.text("abAB .,\n", max_size=60), st.integers(1, 4))
def test_every_counted_feature_has_as_many_spans_up_to_the_limit(text, most):
    ((features, counts),) = count_features([text])
    spans = find_spans(text, features, most)
    assert [len(spans[feature].starts) for feature in features] == list(np.minimum(counts, most))


def test_edges_are_a_texts_first_and_last_characters():
    assert pieces("Hi Bo", "edges") == ["H", "Hi", "Hi ", "Hi B", "o", "Bo", " Bo", "i Bo"]
    assert len(set(find("aaaa", "edges").hashes.tolist())) == 8
