import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import das
from das import Document
from das._check.verdict import by_identifiers, decide
from das_cli.habits import describe_habit
from das_linking import Index
from das_linking.explaining.passages import shared_passages
from tests.support import speeches

CROWD = [Document(row["id"], row["text"]) for row in speeches.all_rows()[::9]]
PLAIN = [row["text"] for row in speeches.all_rows()[4::351]]
DRAFT, *EARLIER = (text.replace(", ", " ,, whilst ") for text in PLAIN)
MINE = [Document(f"post-{number}", text) for number, text in enumerate(EARLIER)]
RECIPES = [
    "Heat the oil in a pan, add the onion and garlic, and stir until soft. Season with salt and pepper.",
    "Whisk the eggs with sugar and butter in a bowl, then add flour and salt. Bake until golden.",
    "Chop garlic and onion, fry in butter, add the rice and stock, and stir. Season and serve hot.",
    "Boil the pasta with salt. Heat oil and garlic in a pan, add tomatoes and pepper, and serve.",
]


def test_a_draft_that_quotes_an_old_post_is_linked_with_the_passage_first(client):
    quotation = " ".join(PLAIN[1].split()[20:45])
    draft = f"{RECIPES[0]} {quotation.upper()} {RECIPES[1]}"
    found = das.check(client, "speeches", draft, [Document("old", PLAIN[1])])
    assert found.verdict == "linked"
    (passage,) = found.passages
    assert passage.id == "old"
    assert passage.text == draft[passage.span.start : passage.span.end]
    assert passage.text.lower().strip(".,") == quotation.lower().strip(".,")


def test_a_repeated_post_is_a_link_unless_it_is_called_a_version(client):
    mine = [Document("old", "Great pedal, love it"), Document("other", PLAIN[1])]
    assert das.check(client, "speeches", "great pedal. love it!", mine).passages[0].id == "old"
    found = das.check(client, "speeches", "great pedal. love it!", mine, ignore_versions=True)
    assert not found.passages
    assert [placing.id for placing in found.mine] == ["other"]


def test_a_form_that_the_background_has_too_is_no_passage():
    form = "Please describe the strengths and the weaknesses of this paper in detail."
    assert shared_passages(f"{form} Fine.", [f"{form} Poor."])[0]
    quoting = [f"{form} {number}" for number in range(5)]
    assert shared_passages(f"{form} Fine.", [f"{form} Poor."], quoting[:2])[0]
    assert not shared_passages(f"{form} Fine.", [f"{form} Poor."], quoting)[0]


@pytest.mark.parametrize(
    "saying", ["to the best of our knowledge this is new", "ขอบคุณมากนะครับทุกคน"]
)
def test_a_saying_is_no_passage(saying):
    background = [f"{saying} {number}" for number in range(2)] if saying.isascii() else []
    assert not shared_passages(saying, [saying], background)[0]


def test_a_background_of_copies_is_too_small_to_tell():
    copies = [Document(str(number), RECIPES[number % 4]) for number in range(300)]
    assert das.check_against(copies, DRAFT, MINE).verdict == "cannot tell"


@given(st.integers(0, 60), st.integers(8, 30), st.sampled_from([str, str.upper, str.title]))
def test_any_eight_words_in_a_row_are_found_in_any_case(start, length, change):
    quotation = " ".join(re.findall(r"[a-z]+", PLAIN[2].lower())[start : start + length])
    source = " ".join(re.findall(r"[a-z]+", PLAIN[2].lower()))
    (spans,) = shared_passages(f"Zounds: {change(quotation)}; zounds", [source])
    assert [(span.start, span.end) for span in spans] == [(8, 8 + len(quotation))]


def test_among_another_kind_of_text_it_cannot_tell(client):
    mine = [Document(str(number), text) for number, text in enumerate(RECIPES[1:])]
    found = das.check(client, "speeches", RECIPES[0], mine)
    assert found.mine[0].rank == 1
    assert found.verdict == "cannot tell"
    assert "another kind" in found.reason


@pytest.mark.parametrize(
    ("rank", "others", "as_near", "verdict"),
    [
        (3, 500, 0.01, "linked"),
        (3, 500, 0.3, "cannot tell"),
        (11, 500, 0.0, "not linked"),
        (None, 500, 0.0, "not linked"),
        (11, 12, 0.0, "cannot tell"),
    ],
)
def test_a_link_counts_only_where_strangers_seldom_come_as_near(rank, others, as_near, verdict):
    facts = {"passages": [], "rank": rank, "others": others, "chance": 0.1, "mismatch": -1}
    assert decide(**facts, strangers_as_near=lambda: as_near)[0] == verdict


def test_a_background_needs_no_index_and_the_writers_own_posts_in_it_are_no_strangers():
    found = das.check_against([*CROWD, *MINE], DRAFT, MINE)
    assert found.verdict == "linked"
    assert found.candidates == len(CROWD) + len(MINE)


def test_every_habit_has_plain_words_and_an_example_from_the_text():
    texts = [row["text"] for row in speeches.rows()]
    index = Index(texts[1:], second_stage=False)
    habits = [habit for own in index.explain(texts[0], range(30)) for habit in own]
    assert len(habits) > 100
    for habit in habits:
        assert habit.description or habit.kind not in ("pattern", "letters")
        assert texts[0][habit.spans[0].start : habit.spans[0].end] == habit.in_target
        assert re.match(r"[a-z\d]", describe_habit(habit))


@pytest.mark.slow
def test_strangers_are_flagged_no_more_often_than_the_stated_chance(client):
    """The corpus has eight texts by each author, which makes its candidates look crowded."""
    inside = {row["author"] for row in speeches.rows()}
    works = {}
    for row in speeches.all_rows():
        if row["author"] not in inside:
            works.setdefault(row["author"], []).append(Document(row["id"], row["text"]))
    # The corpus has no opening passages, which are a kind of their own.
    writers = [own[1::2] for own in works.values() if len(own) > 4]
    random.Random(0).shuffle(writers)
    found = [
        das.check(client, "speeches", writers[number - 1][0].text, own[:2])
        for number, own in enumerate(writers)
    ]
    assert sum(one.verdict == "linked" for one in found) <= sum(one.chance for one in found)


@pytest.mark.parametrize(
    ("ending", "verdict", "kind"),
    [
        ("Write to odile.brack@example.org.", "linked", "email"),
        ("See https://example.org/cv for more.", "cannot tell", "url"),
        ("My staff number is 7310442.", "cannot tell", "number"),
    ],
)
def test_a_draft_with_contact_details_never_passes(ending, verdict, kind):
    found = das.check_against(CROWD[:20], f"{RECIPES[0]} {ending}", MINE)
    assert (found.verdict, [one.kind for one in found.identifiers]) == (verdict, [kind])
    assert by_identifiers(found.identifiers)[0] == verdict
    assert "example.org" not in repr(found)


@pytest.mark.slow
def test_an_evened_draft_is_linked_by_someone_who_evens_out_every_text():
    def shouted(text):
        return text.replace(", ", ", whilst ").upper().replace(" ", "  ")

    mine = [Document(str(number), shouted(text)) for number, text in enumerate(PLAIN[1:])]
    found = das.check_against(CROWD, das.even_out(shouted(PLAIN[0])), mine)
    assert found.mine[0].rank > 10
    assert found.evened_rank <= 10
    assert found.verdict != "not linked"
