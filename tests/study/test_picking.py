import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from das_study import study
from das_study.spelling import as_typed, letters
from tests.support.volunteers import Volunteer

# What a word processor or a website makes of each key.
TYPESET = {"'": "‘’‚‛′ʼ´", '"': "“”„«»″", "-": "‐‑–—−", " ": "\u00a0\u2009\n\t"}


def picking(local, *numbers):
    return Volunteer(local.url).enter(local.invite(*numbers))


def shows(tab, document):
    return tab.offers("/search") and tab.html.find(class_="text").get_text() == document.text


def test_a_text_is_found_by_its_details_as_a_keyboard_gives_them(local):
    tab = picking(local)
    assert not tab.html.select("form[action='/pick'] input[required]")
    for typed, number in [
        ("", 43),
        ('"Don\'t"-a Café...', 44),
        ("“Don’t”—a Café…", 44),
        ("dont a cafe", 44),
        ("c++", 45),
        ("C#", 46),
    ]:
        assert shows(tab.submit("/pick", field0=" ２０００", field1=typed), local.documents[number])
    assert tab.submit("/pick", field0="2000", field1="dont a").status == 400
    assert picking(local, 45).submit("/pick", field0="2000", field1="Untitled").status == 400


@pytest.mark.parametrize("numbers", [(), (41, 42)], ids=["unbound", "bound"])
def test_texts_with_the_same_details_are_told_apart_by_their_words(local, numbers):
    details = {"field0": "2000", "field1": "untitled"}
    asked = picking(local, *numbers).submit("/pick", **details)
    assert asked.html.find(id="words")
    assert "None of the texts" in asked.submit("/pick", words="no such words", **details).text
    assert "Several of the texts" in asked.submit("/pick", words="the", **details).text
    for document in local.documents[41:43]:
        words = " ".join(document.text.split()[-8:]).upper()
        assert shows(asked.submit("/pick", words=words, **details), document)


def test_an_unbound_code_can_neither_browse_nor_guess_at_words_without_end(local, monkeypatch):
    monkeypatch.setattr(study, "MAX_LOOKUPS", 2)
    tab = picking(local)
    statuses = [
        tab.submit("/pick", field0="2000", field1=title, words="no such words").status
        for title in ("C#", "Untitled", "C++")
    ]
    assert statuses == [200, 400, 403]


@pytest.mark.slow
def test_a_text_that_is_removed_before_its_search_costs_nothing(local):
    first, second, *_ = local.documents
    local.client.index("shrinking", local.documents[:5])
    local.start("shrinking")
    code = local.invite()
    ann = Volunteer(local.url)
    ann.enter(code)
    confirming = ann.pick(first)
    local.client.index("shrinking", [], remove=[first.id])
    refused = confirming.submit("/search", own="yes")
    assert "That text has been removed" in refused.text
    assert local.searches_left(code) == 3
    assert "Ranks 1 to 3 " in ann.results(second).text


@given(st.text(string.ascii_letters + string.digits + " '\"-.+"), st.randoms())
def test_typesetting_does_not_hide_a_title(typed, random):
    typeset = "".join(random.choice(TYPESET.get(key, key + key.swapcase())) for key in typed)
    invisible = f"\u200e{typeset}\u00ad"
    assert letters(invisible) == letters(typed)
    assert as_typed(invisible) == as_typed(typed)
