import re
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from das_embedder.style import count_features, find_features
from das_serving.features import SLOT_BITS, View


def pieces(text, view):
    found = find_features(text)[view]
    return [text[start:end] for start, end in zip(found.starts, found.ends, strict=True)]


def test_tokens_keep_apostrophes_punctuation_runs_and_odd_spacing():
    assert pieces("Don't  go... it’s 'late'!\n\n你好", View.RARE_TOKENS) == [
        "Don't", "  ", "go", "...", "it’s", "'", "late", "'!", "\n\n", "你", "好",
    ]  # fmt: skip


def test_shape_ignores_which_letters_and_digits_stand_there():
    def shape(text):
        return find_features(text)[View.LONG_SHAPES].features.tolist()

    assert shape("Hello, NASA 42 cats!") == shape("Bye, UN 7 dogs!") != shape("bye, UN 7 dogs!")


@given(st.text("abAB .,\n", max_size=60))
def test_counts_agree_with_a_plain_count(text):
    ((features, counts),) = count_features([text])
    plain = {
        View.RARE_TOKENS: re.findall(r"\w+|[.,]+| {2,}|\n+", text),
        View.CHARACTERS: [text[start : start + 4] for start in range(len(text) - 3)],
    }
    for view, found in plain.items():
        assert sorted(counts[features >> SLOT_BITS == view]) == sorted(Counter(found).values())


@given(st.lists(st.text(max_size=30), max_size=6))
def test_a_text_gets_the_same_features_in_any_batch(texts):
    for text, together in zip(texts, count_features(texts), strict=True):
        np.testing.assert_array_equal(together, count_features([text])[0])


def test_edges_are_a_texts_first_and_last_characters():
    assert pieces("Hi Bo", View.EDGES) == ["H", "Hi", "Hi ", "Hi B", "o", "Bo", " Bo", "i Bo"]
    assert len(set(find_features("aaaa")[View.EDGES].features.tolist())) == 8
