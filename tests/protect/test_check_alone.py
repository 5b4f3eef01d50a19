"""A check without a background finds links, and never rules one out."""

import math
from pathlib import Path

import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

import das
from das._check.rare_words import WordList
from das._check.typing_habits import shared_typing
from das.errors import InvalidInput
from tests.support import speeches

PLAIN = [row["text"] for row in speeches.all_rows()[4::351]]
OPENING = "I think that this is what they would have done with it, and"


def rare_words(language, draft, earlier):
    return {habit.in_target for habit in WordList(language).shared(draft, [earlier]).habits}


def test_a_pasted_passage_links_a_draft():
    quotation = " ".join(PLAIN[1].split()[20:45])
    found = das.check(f"{OPENING} {quotation.upper()}", PLAIN)
    assert (found.verdict, [passage.id for passage in found.passages]) == ("linked", ["2"])


def test_a_short_run_of_everyday_words_is_shown_and_links_nothing():
    saying = "please let me know if you have any questions"
    found = das.check(f"{OPENING} {saying}", [f"{PLAIN[0]} {saying}"])
    assert (found.verdict, found.passages) == ("cannot tell", [])
    assert saying in [habit.in_target for habit in found.habits]
    assert das.check(saying, [saying]).verdict == "linked"


def test_words_of_ones_own_link_a_draft_and_a_subjects_words_do_not():
    subject = "fretboard, tremolo, capo, plectrum, luthier, mandolin, ukulele, banjo, arpeggio"
    earlier = f"{PLAIN[0]} {', '.join(reversed(subject.split(', ')))}. Snorfle, wibbly blorpish."
    on_the_subject = das.check(f"{OPENING} {subject}.", [earlier])
    assert on_the_subject.verdict == "cannot tell"
    assert len(on_the_subject.habits) >= 9
    assert das.check(f"{OPENING} blorpish or wibbly, a snorfle.", [earlier]).verdict == "linked"


def test_a_word_counts_for_less_the_more_the_writer_has_written():
    frequency = wordfreq.get_frequency_dict("en")["mandolin"]
    for words in (5_000, 50_000):
        by_chance = 1 - math.exp(-words * frequency)
        shared = WordList("en").shared("The mandolin.", ["mandolin" + " the" * (words - 1)])
        assert shared.points == pytest.approx(math.log(0.8 + 0.2 / by_chance))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "draft", "earlier", "rare"),
    [
        ("fr", "C’est l’homme de l’échauguette.", "L'homme a une ÉCHAUGUETTE.", {"échauguette"}),
        ("de", "Die Straße zum Kuddelmuddel.", "Das Kuddelmuddel der Straße.", {"Kuddelmuddel"}),
        ("tr", "İYİ bir ZIRZOP için.", "İyi zırzop için bir.", {"ZIRZOP"}),
        ("zh", "我们今天看见了蜻蜓。", "今天我们喜欢蜻蜓。", {"蜻蜓"}),
        ("hi", "यह एक किताब है और गिलहरी है", "गिलहरी और किताब एक है", {"गिलहरी"}),
    ],
)
def test_a_word_is_rare_by_the_list_of_its_own_language(language, draft, earlier, rare):
    assert rare_words(language, draft, earlier) == rare


@pytest.mark.slow
def test_without_a_list_no_word_is_called_rare():
    draft = "Mae'r tywydd yn braf heddiw ac rydw i eisiau mynd am dro gyda fy nghi ar lan y môr."
    found = das.check(draft, [" ".join(reversed(draft.split()))])
    assert found.verdict == "cannot tell"
    assert not found.habits
    assert "did not look for rare words" in found.warnings[0]


def test_what_a_language_asks_for_is_no_habit():
    def habits(text, language):
        return [habit.description for habit in shared_typing(text, [text], language).habits]

    assert habits("Vraiment ? Oui", "en") == ["a space before a punctuation mark"]
    assert habits("Vraiment ? Oui", "fr") == []
    assert habits("Han bor i staden", "en") == ["“i” in lower case"]
    assert habits("Han bor i staden", "sv") == []


def test_a_habit_on_one_side_alone_counts_against_a_link():
    assert shared_typing("Yes,, no", ["So,, so"], "en").points == 2
    assert shared_typing("Yes,, no", ["So, so"], "en").points == -2
    assert shared_typing("Yes, no", ["So,, so"], "en").points == -2
    assert shared_typing("Yes,, no" + " and so on" * 500, ["So, so"], "en").points == 0


PIECES = st.lists(st.sampled_from([*"İß蜻蜓'’ ,.!?(-\n", "snorfle", " i ", "Dont", "e\u0301"]))


@settings(max_examples=25)
@given(PIECES, PIECES)
def test_no_draft_passes_and_every_habit_stands_in_it(draft, earlier):
    draft = f"{OPENING} {''.join(draft)}"
    found = das.check(draft, [f"So {''.join(earlier)}"])
    assert found.verdict in ("linked", "cannot tell")
    for habit in found.habits:
        assert draft[habit.spans[0].start : habit.spans[0].end] == habit.in_target


@pytest.mark.slow
def test_one_president_is_seldom_linked_to_another():
    works = {}
    for row in speeches.all_rows():
        works.setdefault(row["author"], []).append(row["text"])
    writers = list(works.values())
    found = [das.check(writers[n - 1][-1], own[1:10:2]) for n, own in enumerate(writers)]
    assert sum(one.verdict == "linked" for one in found) <= 2


def test_a_notebook_shows_the_verdict_and_no_text():
    mine = [das.Document("<b>secret-id", f"{PLAIN[1]} Snorfle.")]
    found = das.check(f"{PLAIN[1][:300]} snorfle. Write to odile.brack@example.org.", mine)
    page = found._repr_html_()
    assert "This draft points to you" in page
    assert "email: 1" in page
    for private in ("secret-id", "snorfle", "odile", found.passages[0].text[:20]):
        assert private.lower() not in page.lower()


@pytest.mark.parametrize("mine", ["old-posts/", Path("old-posts"), [{"text": "A text."}], [" "]])
def test_earlier_texts_that_are_none_are_refused(mine):
    with pytest.raises(InvalidInput, match="text"):
        das.check("A draft.", mine)
