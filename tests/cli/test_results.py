import pytest

from das import Match, SearchResult
from das_cli.results import show_table


@pytest.mark.parametrize(("excerpt", "has_text"), [("Some words", True), ("", False)])
def test_a_table_has_a_column_of_texts_only_where_it_has_texts(capsys, excerpt, has_text):
    match = Match(id="a", rank=1, score=2, retrieval_rank=1, retrieval_score=2, excerpt=excerpt)
    show_table(SearchResult(target="b", matches=[match]))
    (header,) = (line for line in capsys.readouterr().out.splitlines() if "Rank" in line)
    assert ("Text" in header) == has_text
