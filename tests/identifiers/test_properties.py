from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from das._identifiers import find_identifiers
from tests.identifiers.cases import NAMES, SIGNED_AND_CITED, STRUCTURED, scrub

_ENGLISH = [text for text, _ in STRUCTURED + NAMES + SIGNED_AND_CITED if text.isascii()]
_WORDS = sorted({word for text in _ENGLISH if "Die " not in text for word in text.split(" ")})
_ODD = ["\n", "[name]", "[", "]", "\u200b", "&#64;", "%20", "\ufdd0", "İ", "林", "٣", "\\ud800"]
texts = st.lists(st.sampled_from(_WORDS) | st.sampled_from(_ODD), max_size=14).map(" ".join)


@given(texts | st.text(max_size=2))
def test_findings_are_sorted_apart_and_true_to_the_text(text):
    [found] = find_identifiers([text])
    assert all(one.text and one.text == text[one.span.start : one.span.end] for one in found)
    assert all(one.span.end <= other.span.start for one, other in pairwise(found))


@given(texts)
def test_scrubbing_twice_changes_nothing_more(text):
    once = scrub(text, ["Odile Brack"])
    assert scrub(once, ["Odile Brack"]) == once


@given(st.lists(st.tuples(texts, st.sampled_from(["tferrow", "Ines Marlow", "s1"])), max_size=4))
def test_the_order_of_rows_does_not_matter(rows):
    def find(some):
        return find_identifiers([text for text, _ in some], [[label] for _, label in some])

    assert find(rows[::-1]) == find(rows)[::-1]


@given(
    st.text("0123456789", min_size=9, max_size=9),
    st.sampled_from(
        ["+44 {}{}{} {}{}{} {}{}{}", "07{}{}-{}{}{}-{}{}{}{}", "(0{}{}) {}{}{} {}{}{}{}"]
    ),
    st.sampled_from([0x30, 0x660, 0x6F0, 0x966, 0xFF10]),
)
def test_a_telephone_number_goes_in_any_script(digits, shape, zero):
    number = shape.format(*digits).translate({0x30 + n: zero + n for n in range(10)})
    assert scrub(f"It is {number} now.") == "It is [phone] now."
