import pytest

from das import even_out
from das._identifiers import CONTACT_KINDS, KINDS, find_identifiers, replace_identifiers
from das_linking import Span
from tests.identifiers.cases import KEPT, NAMES, SIGNED_AND_CITED, STRUCTURED, scrub


@pytest.mark.parametrize(("text", "expected"), STRUCTURED + NAMES + SIGNED_AND_CITED)
def test_an_identifier_becomes_its_kind_and_the_rest_stays(text, expected):
    assert scrub(text) == expected
    assert scrub(expected) == expected


@pytest.mark.parametrize("text", KEPT)
def test_figures_code_and_ordinary_prose_stay(text):
    assert scrub(text) == text


def test_a_finding_points_into_the_text_as_it_was_written():
    text = "A &amp; B: ob\u200brack&#64;example.org."
    [[found]] = find_identifiers([text])
    assert (found.kind, found.span) == ("email", Span(11, len(text) - 1))
    assert found.text == "ob\u200brack&#64;example.org"


def test_a_name_with_combining_accents_goes_whole():
    assert scrub("I saw Rene\u0301e Dupre\u0301 there.") == "I saw [name] there."


def test_a_finding_does_not_print_its_text():
    assert "example" not in repr(find_identifiers(["odile@example.org"]))


def test_contact_kinds_are_kinds():
    assert set(CONTACT_KINDS) < set(KINDS)


@pytest.mark.parametrize(
    ("kind", "kept"),
    [
        ("email", "Odile.Brack@example.org"),
        ("url", "https://example.org/users/Odile-Brack/2025550147"),
        ("orcid", "https://orcid.org/0000-0002-1825-0097"),
        ("handle", "@Odile_Brack"),
        ("bank", "DE89 3704 0044 0532 0130 00"),
    ],
)
def test_an_allowed_kind_is_kept_whole(kind, kept):
    text = f"Try {kept} or ask Tobin Ferrow today."
    assert scrub(text, ["Odile Brack"], allow=[kind]) == f"Try {kept} or ask [name] today."


def test_an_allowed_signature_does_not_shelter_contact_details():
    text = "Fine.\nRegards,\nOdile Brack\nodile@example.org"
    assert scrub(text, allow=["signature"]) == "Fine.\nRegards,\nOdile Brack\n[email]"


def test_an_unknown_kind_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"called mail\. Use: email"):
        find_identifiers(["text"], allow=["mail"])


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        ("Velquo, Zimtor", "well, velquo said so", "well, [name] said so"),
        ("zimtor.velquo@example.org", "ask ZIMTOR or zvelquo", "ask [name] or [handle]"),
        ("zvelquo", "as velquo I disagree", "as [name] I disagree"),
        ("night_owl77", "it was night_owl77 again", "it was [handle] again"),
        ("Rose Stone", "a rose for rose stone", "a rose for [name]"),
        ("Jörg Bräck", "frag mal brack", "frag mal [name]"),
        ("Zimtor Velquo", "it is fine (ZV) by me", "it is fine ([name]) by me"),
        ("林若溪", "大家叫我若溪就好", "大家叫我[name]就好"),
        ("dark_owl42", "a dark owl, Dark Owl or darkowl", "a dark owl, [name] or [handle]"),
        ("Ines O'Velquo", "it is ovelquo again", "it is [name] again"),
        ("Jörg Bräck", "it was braeck", "it was [name]"),
        ("Zimtor Velquo", "go #TeamVelquo", "go #[name]"),
        ("Odile Brack", "Brack, O. or brack-o or odile84", "[name] or [name] or [name]"),
        ("Anne van der Berg", "it is under van der berg", "it is under [name]"),
        ("Will Hunt", 'Will it do? "Will, be quiet"', 'Will it do? "[name], be quiet"'),
        ("jbaker@example.org", "Baker speaking, not a baker", "[name] speaking, not a baker"),
        ("rpark", "my name is rose park", "my name is [name]"),
        ("Robert Hill", "rob here, they rob us", "[name] here, they rob us"),
        ("林若溪", "这是林若溪写出来", "这是[name]写出来"),
    ],
)
def test_a_label_goes_in_the_forms_that_it_suggests(label, text, expected):
    assert scrub(text, [label]) == expected


def test_one_authors_name_goes_from_anothers_text():
    texts = ["it was dull", "i agree with velquo here"]
    found = find_identifiers(texts, [["Zimtor Velquo"], ["s2"]])
    assert replace_identifiers(texts[1], found[1]) == "i agree with [name] here"


@pytest.mark.parametrize("label", ["teacher", "Reviewer 2", "2020", "S1", "Anonymous User", ""])
def test_a_label_that_is_a_word_or_a_number_takes_nothing(label):
    text = "The teacher, an anonymous user and Reviewer 2 saw Table S1 in 2020."
    assert scrub(text, [label]) == text


def test_a_short_cell_is_read_in_the_language_of_its_corpus():
    texts = ["Die Vorlesung war gut, aber sie ist viel zu lang und nicht klar.", "Gute Folien"]
    assert find_identifiers(texts) == [[], []]


def test_answers_too_short_to_tell_their_language_tell_it_together():
    texts = ["Kursus bagus.", "Dosennya ramah sekali.", "Materinya kurang jelas.", "Tugas banyak."]
    assert find_identifiers(texts) == [[], [], [], []]


def test_a_turkish_word_that_is_also_a_name_stays_among_other_languages():
    texts = [
        "İlk sınav ZORDU ama iyi. Işık yetersiz. Sınıf uzak.",
        "Ήταν πολύ καλό.",
        "سبق اچھا تھا",
    ]
    found = find_identifiers(texts, [["s1"], ["s1"], ["s2"]])
    assert "Işık yetersiz." in even_out(replace_identifiers(texts[0], found[0]))
