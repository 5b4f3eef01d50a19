import random

import pytest

from das import even_out
from das._editing.conventions import Conventions
from das._editing.evening import to_pieces
from das._editing.pieces import Kind
from tests.editing.samples import KEPT, SENTENCES, fully_masked


@pytest.mark.parametrize(
    ("text", "evened"),
    [
        ("WELL ,, i   dont know....really?!?!", "Well, I don't know… really?"),
        ("It’s “odd” -- sooo odd :-)))", 'It\'s "odd" – so odd :)'),
        ("we left . then it rained !!!", "We left. Then it rained!"),
        ("We left.Then it rained", "We left. Then it rained."),
        (
            "THIS IS THE WORST COURSE I HAVE EVER TAKEN",
            "This is the worst course I have ever taken.",
        ),
        ("I told u cuz u asked, hahahaha", "I told you because you asked, haha."),
        ("Don&#39;t&nbsp;go to the caf&eacute; &lt;b&gt;", "Don't go to the café &lt;b&gt;"),
        ("So\u00adme\u200b day\ufe0f, ma\u200dybe.", "Some day, maybe."),
        ("First part\n\n==========\n\nsecond part", "First part. Second part."),
        ("It was **not** *very* good :D", "It was not very good :)"),
        ("I do not\nknow", "I do not know."),
        ("\tWe went home early.\n\n\tIt was late.", "We went home early. It was late."),
        ("太难了！！！老师讲得太快。。。", "太难了！老师讲得太快。"),
        (
            "I paid $5 to my TUTOR (honestly!!), and 10$ more.",
            "I paid $5 to my tutor (honestly!), and 10$ more.",
        ),
        ("[name] said so. […] went to [email]", "[name] said so. […] went to [email]."),
        (" \n\u200b", ""),
    ],
)
def test_style_is_evened_out(text, evened):
    assert even_out(text) == evened


@pytest.mark.parametrize(
    "text",
    [
        *SENTENCES,
        "The results are not, as the authors claim, significant.",
        "Bugs: no\nLoss: yes.",
        "Pros:\nCons: the price.",
        "> The warden steals.\n\nSource? I have seen the accounts.",
        "- Tea\n  - Green\n- No milk",
        "☐ I agree ☑ I want it deleted.",
        "Use this:\n\n    if X:\n        y( 1 ,2 )\n\nIt works.",
        "Use this:\n~~~py\nif X:  y( 1 ,2 )\n~~~\nIt works.",
        "It was ~~good~~ bad.",
        "We took x * y and ab*cd*ef, at p < .01** too.",
        "The US told us that IT is not it.",
        "p < 0.05 is what we have with that test.",
        "She said that it was the best that they have, mais ce dont je parle est autre.",
    ],
)
def test_what_is_not_style_stays(text):
    assert even_out(text) == text


@pytest.mark.parametrize("seed", range(4))
def test_numbers_code_and_emoji_outlast_evening_and_masks_in_every_script(seed):
    chance = random.Random(seed)
    for kept in KEPT:
        before, after = chance.choices(SENTENCES, k=2)
        draft = fully_masked(f"{before[:-1]} {kept} {after}")
        assert kept in draft.evened
        assert kept in draft.text


def test_long_code_stays_as_written():
    code = "```\n" + "If  X ,, `y` !!\n\n" * 5000 + "```"
    assert code in even_out(f"see\n{code}\nthere")


def _jumbles(count):
    marks = [
        *".,,!?-—\"“”'()[]:;$`><*«»/=\\",
        "...",
        "--",
        ":)",
        "```",
        "~~",
        "<b>",
        "&nbsp;",
        "&amp;",
    ]
    words = [
        "the",
        "I",
        "i",
        "not",
        "US",
        "VERY",
        "Dr",
        "5",
        "[name]",
        "[…]",
        "不",
        "δεν",
        "ß",
        "İ",
        "👍",
    ]
    parts = [*marks, *words, "\u200d", "\ufe0f", "    ", *SENTENCES, *" " * 50, *"\n" * 4]
    chance = random.Random(0)
    return ["".join(chance.choices(parts, k=chance.choice([4, 12, 40]))) for _ in range(count)]


def test_evening_twice_is_evening_once():
    shared = Conventions.of(SENTENCES)
    for text in _jumbles(250):
        for conventions in (None, shared):
            once = even_out(text, conventions)
            assert even_out(once, conventions) == once


def test_no_digit_goes_and_no_joiner_is_left_stray():
    shared = Conventions.of(SENTENCES)
    for text in _jumbles(250):
        evened = even_out(text, shared)
        assert list(filter(str.isdigit, evened)) == list(filter(str.isdigit, text))
        marks = [piece.text for piece in to_pieces(text, shared) if piece.kind is Kind.MARK]
        assert not any("\u200d" in mark and mark.count("👍") < 2 for mark in marks)


CORPUS = [
    "I think that we saw Paris and New York with the FBI, and it was a new thing.",
    "They say that Paris is not what it was, and the FBI says so in New York.",
    "She left for Paris with the FBI and his new dog.",
    "Wir haben das Haus gesehen, und die Prüfung war nicht fair.",
    "Ich habe die Prüfung bestanden und das Haus verkauft.",
]


@pytest.mark.parametrize("habit", [str.lower, str.upper, str.title, str])
@pytest.mark.parametrize(
    "unseen", ["Then I left Paris for New York with the FBI.", "Das Haus war nicht in der Prüfung."]
)
def test_capitals_follow_the_corpus_whatever_the_authors_habit(habit, unseen):
    assert even_out(habit(unseen), Conventions.of(CORPUS)) == unseen


def test_the_order_of_the_rows_changes_nothing():
    texts = ["We met the Dean and they left.", "We met the dean and they left.", *CORPUS]
    forwards, backwards = Conventions.of(texts), Conventions.of(texts[::-1])
    assert forwards.languages == backwards.languages == ("en", "de")
    assert [even_out(text, forwards) for text in texts] == [
        even_out(text, backwards) for text in texts
    ]


def test_turkish_and_greek_letters_stay_whole_when_their_case_changes():
    assert even_out("ilk ders SIKICI idi. ışık yetersiz.") == "İlk ders sıkıcı idi. Işık yetersiz."
    assert even_out("Ο καθηγητής ήταν ΚΑΛΌΣ και δίκαιος.") == "Ο καθηγητής ήταν καλός και δίκαιος."
