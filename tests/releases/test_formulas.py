import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from das.spreadsheets import from_excel_cell, to_excel_cell, to_excel_csv

CELLS = st.text(st.sampled_from("=+-@＝';,\"\r\n\t a1"), max_size=8)


@settings(max_examples=200)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=2), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_splits_the_file(pairs, separator):
    file = io.StringIO(to_excel_csv([["n1", *pair] for pair in pairs]), newline="")
    for row in csv.reader(file, delimiter=separator):
        for cell in row:
            is_number = re.fullmatch(r"-\d+(,\d+)?", cell)
            assert is_number or not cell.lstrip().startswith(tuple("=+-@＝"))


@settings(max_examples=200)
@given(CELLS)
def test_the_guard_can_be_undone(text):
    assert from_excel_cell(to_excel_cell(text)) == text


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("a;=1+1", "a;'=1+1"),
        ('a;"=1+1', "a;\"'=1+1"),
        ("Good:\n- the tea", "Good:\n'- the tea"),
        ("-2+3", "'-2+3"),
        ("'=1", "''=1"),
    ],
)
def test_an_apostrophe_goes_where_a_formula_could_start(text, cell):
    assert to_excel_cell(text) == cell


@pytest.mark.parametrize("text", ["-2", "-0.5", "'Tis so; it is.", "a, -b = c", "One.\n\nTwo."])
def test_other_text_stays_as_it_is(text):
    assert to_excel_cell(text) == text
