"""`suggest`: the substitutions, the verdict on the new draft, and a judge's part in it."""

import re
from dataclasses import replace

import pytest

import das
import das_local
from das import Document
from das._check.equivalents import EQUIVALENTS
from das._check.substitutions import commoner_forms, substitute
from tests.support import speeches
from tests.support.endpoint import passage_of, rewriting

CROWD = [Document(row["id"], row["text"]) for row in speeches.all_rows()[::18]]
PLAIN = [row["text"] for row in speeches.all_rows()[4::351]]


def writer(habit):
    draft, *earlier = (text.replace(", ", habit) for text in PLAIN)
    return draft, [Document(f"post-{number}", text) for number, text in enumerate(earlier)]


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("whilst", "Whilst I cook, read whilst you wait.", "While I cook, read while you wait."),
        ("whilst", 'He said "whilst" and ran `whilst`.', None),
        ("labour", "The Labour Party wants labour.", "The Labour Party wants labor."),
        ("colours", "See colours.txt, or the colours.", "See colours.txt, or the colors."),
        ("don't", "Don't you see? I don't see it.", "Don't you see? I do not see it."),
        ("I am", "I am tired, and he is older than I am.", "I'm tired, and he is older than I am."),
        ("it is", "It is late. All of it is gone.", "It's late. All of it is gone."),
        ("gotta", "I gotta go, I gotta cold.", "I got to go, I gotta cold."),
        ("lol", "Lol, that was fun, lol. It broke lol", "That was fun. It broke"),
        ("well", "Well, we ate well, and left.", "We ate well, and left."),
        ("like", "It was, like, huge, like a house.", "It was huge, like a house."),
        ("&", "Fish & chips at Marks & Spencer.", "Fish and chips at Marks & Spencer."),
    ],
)
def test_a_form_is_replaced_only_where_that_is_safe(form, text, expected):
    own = [one for one in EQUIVALENTS if one.old == form]
    assert own
    assert substitute(text, own) == (expected or text)


def test_the_background_decides_which_form_is_the_commoner():
    def proposed(background):
        return [one.new for one in commoner_forms("A grey colours chart.", background)]

    assert proposed(["gray colours", "gray", "grey"]) == ["gray"]
    assert proposed(["grey colors"]) == ["colors"]


@pytest.mark.slow
def test_a_suggestion_is_readable_and_loses_the_habit_and_the_address():
    draft, mine = writer(" ,, whilst ")
    found = das.suggest(CROWD, f"{draft} Write to ann@example.com today.", mine)
    assert not re.search("whilst|,,|…|ann@", found.text)
    assert found.text.endswith("Write to [email] today.")
    assert ("whilst", "while", draft.count("whilst")) in [
        (one.old, one.new, one.times) for one in found.changes
    ]
    assert 0 < found.changed <= 0.15
    assert found.unseen == len(mine) // 3 > 0
    assert "whilst" in das.suggest(CROWD, draft, mine, max_change=0).text


@pytest.mark.slow
def test_a_habit_without_an_equivalent_fails_and_is_left_to_the_writer():
    draft, mine = writer(", by jingo, ")
    found = das.suggest(CROWD, draft, mine)
    assert (found.verdict, found.linked) == ("linked", True)
    assert "jingo" in found.to_reword[0].words
    assert found.to_reword[0].sentence in found.text
    assert found.rank < found.unseen_rank < found.candidates


@pytest.mark.slow
def test_a_suggestion_is_no_success_where_a_check_of_its_text_links_it():
    draft = PLAIN[0]
    mine = [Document("other", PLAIN[-1])]
    found = das.suggest(CROWD, draft, mine)
    assert (found.verdict, found.linked, found.to_reword) == ("not linked", False, [])

    def strict(text):
        return replace(das.check_against(CROWD, text, mine), verdict="linked", reason="A judge.")

    found = das.suggest(CROWD, draft, mine, check=strict)
    assert (found.verdict, found.linked, found.reason) == ("linked", True, "A judge.")


@pytest.mark.slow
def test_a_judge_rewrites_the_telling_sentences_and_nothing_is_cached(tmp_path, remote):
    draft, mine = writer(", by jingo, ")
    remote.default = rewriting(lambda sentence: sentence.replace(", by jingo, ", ", "))
    with das_local.start(tmp_path, judge_url=remote.url) as client:
        found = das.suggest(CROWD, draft, mine, max_change=1, client=client)
        assert client.purge().verdicts == 0
        assert das.estimate_suggest(client, draft).judge_calls >= len(remote.bodies)
    assert found.text.count("jingo") < draft.count("jingo") / 2
    assert found.rewriting.judge_calls == len(remote.bodies) > 0
    assert any("jingo" in passage_of(body) for body in remote.bodies)
    assert not any(text.text[:40] in str(remote.bodies) for text in mine)
