import random

import pytest

from das._editing.evening import to_pieces
from das._editing.pieces import render
from das._editing.sentences import split_sentences
from tests.editing.samples import SENTENCES, draft_of


def _split(text):
    return [render(sentence).text for sentence in split_sentences(to_pieces(text))]


@pytest.mark.parametrize(
    "sentence",
    [
        "We saw Dr. Who and J. Brown, e.g. at 5 p.m. on the 3.5 km walk.",
        "It is not… really that good.",
        "See Fig. 3 and no. 4 in Brack et al. (2020) for it.",
        '"Why? Oh why?" Tom asked.',
        'He said "It is bad. It is late." and left.',
        "He said 'It is bad. It is late' and left.",
        "It was fine (I think. Or not) in the end.",
        "It was ~~good. Very good~~ bad.",
        "Run `a. B. c` first.",
        "<blockquote>It is bad. It is late.</blockquote>",
        "[quote=Ann]It is bad. It is late.[/quote]",
        "> It is bad. It is late.\n>\n> We left.",
    ],
)
def test_nothing_is_cut_inside_a_sentence_a_quotation_or_code(sentence):
    assert _split(f"We came.\n\n{sentence}\n\nThen we left.") == [
        "We came.",
        sentence,
        "Then we left.",
    ]


@pytest.mark.parametrize(
    "sentences",
    [
        ["他说：“不好。很差。”", "我走了。"],
        ["彼は「だめ。遅い。」と言った。", "帰った。"],
        ["Wir kamen am 3. Mai, z. B. mit dem Zug.", "Es war nicht schön."],
        ["Il a dit: «Non. Jamais.»", "Elle est partie."],
        ["It was (sad.", "We left.", 'She said "no.', "It is the boys' turn."],
        ["It was sad. :(", "We left.", "It was fun :)", "The end."],
    ],
)
def test_sentences_part_where_they_end(sentences):
    assert _split(" ".join(sentences)) == sentences


def test_a_hard_wrapped_sentence_stays_whole():
    text = "I do not think that we should ever have asked Bob\nBrown about it. We did."
    assert len(_split(text)) == 2


def test_every_script_has_its_sentence_ends():
    chance = random.Random(0)
    for _ in range(30):
        sentences = chance.sample(SENTENCES, 3)
        assert _split(" ".join(sentences)) == sentences


def test_a_sentence_never_runs_from_one_column_into_the_next():
    draft = draft_of("", 'Good "food 👍', "", 'Bad" rooms')
    parts = [render(part).text for part in split_sentences(draft.pieces)]
    assert parts == ['Good "food 👍', 'Bad" rooms.']
