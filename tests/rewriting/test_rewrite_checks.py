"""Which answers may stand for their passage."""

import numpy as np
import pytest

from das._editing.conventions import Conventions
from das._rewriting.checks import Checks
from das._rewriting.facts import Facts
from das._rewriting.rewriter import unsendable

PASSAGE = (
    'Honestly the charger that [name] sold me for $20 did not last two weeks, and they just said "no '
    'refunds" when I ran `reset --hard`.'
)
GOOD = (
    'The charger [name] sold me for $20 didn\'t last 2 weeks. They said "No refunds" when I ran '
    "`reset --hard`."
)
PLAIN = "The kitchen was cold that morning, and the children wanted their breakfast."
CONVENTIONS = Conventions.of([PASSAGE, GOOD, PLAIN])


def fault(passage, answer, **settings):
    pair = (Facts.of(passage, CONVENTIONS), Facts.of(answer, CONVENTIONS))
    return Checks(CONVENTIONS, **settings).faults([pair])[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("", "", ""),
        ("$20", "$25", "numbers"),
        ("$20", "€20", "numbers"),
        ("$20 didn't last 2", "$2 didn't last 20", "numbers"),
        ("2 weeks", "weeks", "numbers"),
        ("didn't last", "lasted", "negations"),
        ("They said", "They never said", "negations"),
        ("No refunds", "No returns", "quotations or code"),
        ("--hard", "--soft", "quotations or code"),
        ("[name]", "they", "placeholders"),
        ("They said", "[name] said", "placeholders"),
        ("They said", "Mr. Andrew Wilkinson said", "identifiers"),
        ("They said", "They, at shop@example.com, said", "identifiers"),
        ("They said", "They said " + "again and " * 12, "length"),
    ],
)
def test_an_answer_fails_by_what_it_changed(old, new, cause):
    assert fault(PASSAGE, GOOD.replace(old, new) if old else GOOD) == cause


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("The children wanted breakfast that morning, in a cold kitchen.", ""),
        (
            "the kitchen was COLD that morning,  and the children wanted their breakfast",
            "unchanged",
        ),
        (
            "La cuisine était froide ce matin-là, et les enfants voulaient leur déjeuner.",
            "language",
        ),
        ("Sure, here is a joke about the chicken that crossed the road.", "meaning"),
        (
            "The kitchen was cold that morning. And the children wanted their breakfast!",
            "unchanged",
        ),
        ("Was the kitchen cold that morning, and did the children want breakfast?", "questions"),
        ("Cold kitchen.", "length"),
        ("...", "length"),
    ],
)
def test_an_answer_must_be_a_rewrite_of_its_passage(answer, cause):
    assert fault(PLAIN, answer) == cause


def test_an_allowed_identifier_may_stay_but_none_may_be_new():
    passage = "The manual at https://example.com/a explains the whole setup."
    answer = "The whole setup is explained by the manual at https://example.com/a here."
    assert fault(passage, answer, allow=["url"]) == ""
    assert fault(passage, answer) == "identifiers"
    assert fault(PLAIN, f"{PLAIN} Mail shop@example.com.", allow=["email"]) == "identifiers"


def test_an_encoder_that_finds_the_meaning_far_overrules_the_shared_words():
    class ByFirstWord:
        name = "first word"

        def encode(self, texts):
            return np.array(
                [[text.startswith("The"), not text.startswith("The")] for text in texts]
            )

    answer = "That morning the children wanted breakfast, in a cold kitchen."
    assert fault(PLAIN, answer) == ""
    assert fault(PLAIN, answer, meaning=ByFirstWord()) == "meaning"


@pytest.mark.parametrize(
    ("passage", "cause"),
    [
        (PLAIN, ""),
        (PLAIN * 200, "too long"),
        ("[signature]", "no words"),
        (
            "Bu ürünü hiç beğenmedim, çünkü kargo çok geç geldi ve kutusu açılmıştı.",
            "unchecked language",
        ),
    ],
    ids=["plain", "long", "wordless", "Turkish"],
)
def test_no_call_is_paid_for_a_passage_whose_answer_could_not_be_checked(passage, cause):
    assert unsendable(passage, Facts.of(passage, CONVENTIONS)) == cause
