import random
import re

import numpy as np
import pytest

from das._editing.conventions import Conventions
from das._editing.draft_editor import DraftEditor
from das._editing.drafts import Draft, Masker, Paraphraser
from das._editing.pieces import MASK
from tests.editing.samples import SENTENCES, all_telling, draft_of, fully_masked
from tests.support import speeches


@pytest.mark.parametrize(
    ("text", "negations"),
    [
        ("I hardly think that they wouldnt come without it", ["hardly", "wouldn't", "without"]),
        ("Salen var inte rolig och aldrig lugn på måndagar", ["inte", "aldrig"]),
        ("Wir hatten keinerlei Hilfe und waren nie zufrieden", ["keinerlei", "nie"]),
        (
            "Je n'ai guère aimé ce cours, et personne ne vient plus",
            ["n'ai", "guère", "personne", "plus"],
        ),
        ("O curso nao foi bom e ninguém gostou dele", ["nao", "ninguém"]),
        ("Ten kurs był niedobry i żadnego zadania nie lubię", ["niedobry", "żadnego", "nie"]),
        ("Мне никогда не нравился этот курс, нельзя так учить", ["никогда", "не", "нельзя"]),
        ("Minä en pitänyt kurssista eikä opettaja auttanut", ["en", "eikä"]),
        ("Το μάθημα δεν ήταν καθόλου καλό", ["δεν", "καθόλου"]),
        ("यह पाठ्यक्रम अच्छा नहीं था", ["नहीं"]),
        (
            "我从未去过，也没有花三百五十元或百分之三点五",
            ["从未", "没有", "三百五十元", "百分之三点五"],
        ),
        ("They said that it was the best, aber es war nicht gut", ["nicht"]),
    ],
)
def test_masks_take_words_but_no_negation(text, negations):
    masked = fully_masked(text).text
    assert MASK in masked
    assert all(negation in masked for negation in negations)


@pytest.mark.parametrize(
    "text",
    [
        "Bu dersi hiç beğenmedim ve sınav kolay değildi.",
        "Ten kurz se mi vůbec nelíbil a učitel nepomohl.",
        "この授業は面白くなかった。",
        "수업이 좋지 않았어요.",
        "ما عجبنيش الكورس خالص.",
        "Xqzt vbnm plkj.",
        "I think that they have done what they could with the course. Ama sınav hiç kolay gelmedi bana.",
    ],
)
def test_nothing_is_masked_where_a_negation_could_go_unseen(text):
    draft = fully_masked(text)
    assert not draft.maskable
    assert draft.text == draft.evened


def test_a_lone_foreign_word_is_not_masked():
    draft = fully_masked("She said that the parcel gelmedi and they have left.")
    assert draft.text == f"{MASK} gelmedi {MASK}."


def test_columns_stay_apart_and_an_empty_one_stays_empty():
    draft = draft_of("", "the group work", " ", "👎")
    assert draft.texts == ["", "The group work.", "", "👎"]
    assert draft.text == draft.evened == "The group work.\n\n👎"
    assert fully_masked("the labs", "the exam").texts == [f"{MASK}.", f"{MASK}."]


def test_a_row_of_empty_columns_has_no_pieces():
    draft = draft_of("", " ")
    assert not draft.pieces
    assert draft.texts == ["", ""]


@pytest.mark.parametrize(
    ("words", "masked", "deleted"),
    [
        (["Well"], "[…], we saw it, sadly, at home. Bye.", "We saw it, sadly, at home. Bye."),
        (["sadly"], "Well, we saw it, […], at home. Bye.", "Well, we saw it, at home. Bye."),
        (["at", "home", "Bye"], "Well, we saw it, sadly, […]. […].", "Well, we saw it, sadly."),
        (["Well", "we"], "[…], […] saw it, sadly, at home. Bye.", "Saw it, sadly, at home. Bye."),
    ],
)
def test_a_masked_text_reads_as_prose_with_and_without_its_masks(words, masked, deleted):
    draft = draft_of("Well, we saw it, sadly, at home. Bye.")
    Masker().edit(
        draft, np.array([piece.text in words for piece in draft.pieces], np.float32), 9, 9
    )
    assert (draft.text, draft.unmasked.text) == (masked, deleted)


def test_random_masks_keep_the_limit_and_leave_no_doubled_marks():
    chance = random.Random(0)
    sentences = [
        SENTENCES[0],
        "Well, no, we saw it, sadly, at home.",
        "Yes, they (all of them) left!",
    ]
    conventions = Conventions.of(sentences)
    for _ in range(200):
        draft = Draft.of("row", [" ".join(chance.choices(sentences, k=3))], conventions)
        most = draft.most_lost(chance.random())
        Masker().edit(draft, np.array([chance.random() for _ in draft.pieces]), 1000, most)
        shown = draft.unmasked
        assert draft.lost <= most
        assert not re.search(r"  |, ?[,.!]|^[ ,.a-z]|[.!] [a-z]| [,.]", shown.text)
        for piece, start, end in zip(draft.pieces, shown.starts, shown.ends, strict=True):
            assert shown.text[start:end].lower() in ("", piece.text.lower())


def test_what_an_author_repeats_is_masked_before_what_is_merely_rare():
    texts = [row["text"] for row in speeches.rows()]
    for number in (0, 30, 60):
        texts[number] = f"Gadzooks, {texts[number]} Whilst."
    texts[0] += " Quincunx."
    conventions = Conventions.of(texts)
    drafts = {number: Draft.of("row", [text], conventions) for number, text in enumerate(texts)}
    authors = [frozenset([0 if number % 30 == 0 else number]) for number in drafts]
    DraftEditor(drafts, authors, Masker()).edit({0: 2}, {0: 2})
    assert not re.search("Gadzooks|Whilst", drafts[0].text)
    assert "Quincunx" in drafts[0].text
    assert "Gadzooks" in drafts[30].text


@pytest.mark.parametrize(
    ("answer", "is_taken"),
    [
        ("we did not buy 3 pears", True),
        ("we did buy 3 pears", False),
        ("we did not buy 4 pears", False),
        ("we did not buy 3 apples" + " and so on" * 9, False),
        ("critics falsely claim we did not buy 3 apples", False),
        ("they would not sell 3 pears", False),
    ],
)
def test_a_paraphrase_is_held_to_the_limits_of_a_mask(answer, is_taken):
    draft = draft_of("We did not buy 3 apples.", "👎")
    Paraphraser(lambda _: answer, "mine").edit(draft, all_telling(draft), goal=1, most=2)
    assert draft.texts == [f"We did not buy 3 {'pears' if is_taken else 'apples'}.", "👎"]
