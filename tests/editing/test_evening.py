import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from das import even_out
from das._editing.drafts import Draft, Masker, Paraphraser
from das._editing.editing import Workshop
from das._editing.pieces import MASK
from tests.support import speeches

KEPT = [
    "3.5%", "-2", "$1,000.50", "10-15", "1e-3", "12:30pm", "p < 0.05", "x = y", "25 °C", "10²", "½",
    "`foo_Bar()`", r"$\alpha^2 + B$", r"\cite{Smith20}", "[1, 2]", "<b>", '<p class="X">', "–0.3", "★★☆",
    "```\nif A:\n    b()\n```", "not", "never", "don't", "twenty", "1990's",
]  # fmt: skip


def test_case_punctuation_and_spacing_go_and_the_words_stay():
    text = "WELL ,, I   dont know...really?!  It’s “odd” -- (very)\nodd :-)\n\nBye"
    assert even_out(text) == "well i don't know. really? it's odd very odd. bye."


@pytest.mark.parametrize("kept", KEPT)
def test_numbers_negations_and_markup_outlast_every_mask(kept):
    draft = Draft.of("row", f"Alpha, beta {kept} gamma; delta.")
    Masker().edit(draft, _all_telling(draft), goal=100, most=100)
    # A variable beside a sign is a word like any other.
    left = {"p < 0.05": "< 0.05", "x = y": "="}.get(kept, kept)
    assert draft.text.replace(MASK, "").strip(" .") == left
    assert kept in even_out(f"Alpha, beta {kept} gamma; delta.")


def _all_telling(draft):
    return np.ones(len(draft.pieces), np.float32)


def test_an_address_goes_whole_and_one_mask_hides_how_many_words_went():
    draft = Draft.of("row", "Mail ann.lee@example.com or ring 555-010-1234 at 9")
    Masker().edit(draft, _all_telling(draft), goal=100, most=100)
    assert draft.text == f"{MASK} 9."


@pytest.mark.parametrize(
    ("text", "evened"),
    [
        ("No, problems remain", "no. problems remain."),
        ("Bugs: no\nLoss: yes", "bugs no. loss yes."),
        ("I do not\nknow", "i do not know."),
        ("不，要去。", "不. 要去."),
        ("It isn´t, x = -y, n<m", "it isn't. x = - y n < m."),
        ("コーヒー", "コーヒー."),
    ],
)
def test_a_mark_that_carries_the_meaning_leaves_its_trace(text, evened):
    assert even_out(text) == evened


@pytest.mark.parametrize(
    "address",
    ['<a href="http://ann.example/">', "+44 20 7946 0958", "+1-555-123-4000", r"C:\annlee"],
)
def test_what_says_who_can_be_masked(address):
    draft = Draft.of("row", f"See {address} now")
    Masker().edit(draft, _all_telling(draft), goal=100, most=100)
    assert draft.text == f"{MASK}."


def test_html_entities_stay_whole_and_never_become_tags():
    text = "Don&#39;t&nbsp;go: caf&eacute; &lt;b&gt;"
    assert even_out(text) == "don't &nbsp; go café &lt; b &gt;."


def test_scripts_without_spaces_or_with_marks_keep_their_words():
    assert even_out("我不喜欢这个。") == "我不喜欢这个."
    assert even_out("हिन्दी में, Straße!") == "हिन्दी में straße."


@given(st.text(alphabet="abN'’ .,!?-\n3$%<>=`\\[]{}我é", max_size=60))
def test_evening_loses_no_letter_or_digit(text):
    def letters(some):
        return [character for character in some.lower() if character.isalnum()]

    assert letters(even_out(text)) == letters(text)


@given(st.text(max_size=80), st.floats(0, 1))
def test_no_text_loses_more_than_its_limit(text, share):
    draft = Draft.of("row", text)
    Masker().edit(draft, _all_telling(draft), goal=1000, most=draft.most_lost(share))
    assert draft.lost <= share * draft.words + 1e-6


@pytest.mark.parametrize(
    "unit", ["$a ", "`a", "<a b=", "a@", "1.", "\\(", "http://.", "\n ", "[1,"]
)
def test_a_run_of_openings_that_never_close_is_read_to_its_end(unit):
    assert even_out(unit * 20_000 + " end").endswith("end.")


def test_what_an_author_repeats_is_masked_before_what_is_merely_rare():
    texts = [row["text"] for row in speeches.rows()]
    for number in (0, 30, 60):
        texts[number] = f"Gadzooks, {texts[number]} Whilst."
    texts[0] += " Quincunx."
    drafts = {number: Draft.of("row", text) for number, text in enumerate(texts)}
    authors = [frozenset([0 if number % 30 == 0 else number]) for number in drafts]
    Workshop(drafts, authors, Masker()).edit({0: 2}, {0: 2})
    assert not re.search("gadzooks|whilst", drafts[0].text)
    assert "quincunx" in drafts[0].text
    assert "gadzooks" in drafts[30].text


@pytest.mark.parametrize(
    ("answer", "is_taken"),
    [
        ("We did not buy 3 pears!", True),
        ("we did buy 3 pears", False),
        ("we did not buy 4 pears", False),
        ("we did not buy 3 apples" + " and so on" * 9, False),
        ("critics falsely claim we did not buy 3 apples", False),
        ("they would not sell 3 pears", False),
    ],
)
def test_a_paraphrase_is_held_to_the_limits_of_a_mask(answer, is_taken):
    draft = Draft.of("row", "We did not buy 3 apples.")
    Paraphraser(lambda _: answer, "mine").edit(draft, _all_telling(draft), goal=1, most=2)
    assert draft.text == ("we did not buy 3 pears." if is_taken else "we did not buy 3 apples.")
