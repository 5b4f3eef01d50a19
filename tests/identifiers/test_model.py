import re

import pytest

from das.errors import SetupError
from das_linking import Span
from tests.identifiers.cases import scrub


class KnowsOneName:
    name = "fake"

    def __init__(self):
        self.seen = []

    def find_names(self, passages):
        self.seen += passages
        return [[Span(*m.span()) for m in re.finditer("Basket", passage)] for passage in passages]


def test_a_model_adds_a_name_that_the_rules_doubt_with_its_other_mentions():
    text = "Mail a@example.org, since Basket Cupboard left. Basket is missed."
    assert "Basket" in scrub(text)
    assert "Basket" not in scrub(text, name_model=KnowsOneName())


def test_a_model_is_not_shown_what_the_rules_are_sure_of():
    model = KnowsOneName()
    assert scrub("The labs were good. Ask Odile Brack why.", name_model=model).count("[name]") == 1
    assert model.seen == []


@pytest.mark.slow
def test_the_default_model_finds_people_and_leaves_places():
    from das_embedder.names import DEFAULT_MODEL, NameTagger

    found = NameTagger(DEFAULT_MODEL).find_names(["I met Odile Brack in Paris.", "It rained."])
    assert found == [[Span(6, 11), Span(12, 17)], []]


@pytest.mark.slow
def test_a_folder_without_a_model_is_refused_with_the_way_out(tmp_path):
    from das_embedder.names import NameTagger

    with pytest.raises(SetupError, match="Cannot load the model"):
        NameTagger(str(tmp_path))
