"""The audit without services is held to the services' answers."""

from dataclasses import replace

import pytest

import das
from das import AuditOptions, Dataset, Document, Retrieval, SearchOptions
from das.errors import InvalidInput
from tests.support import speeches

PLAIN = speeches.dataset(speeches.all_rows()[::8])
# Copies under other labels tie exactly, so a difference in breaking ties changes the figures.
COPIES = [replace(document, id=f"copy of {document.id}") for document in PLAIN.documents[:30]]
DATA = Dataset(
    [*PLAIN, *COPIES, Document("short", "Thanks.")],
    {**PLAIN.authors, **{copy.id: frozenset([f"a{n % 5}"]) for n, copy in enumerate(COPIES)}},
)


@pytest.mark.parametrize(
    "options",
    [
        *(
            pytest.param(options, marks=pytest.mark.slow)
            for options in (
                AuditOptions(adversaries=("text", "profile", "account")),
                AuditOptions(exclude_same=["year"], defence="normalise", queries=60),
                AuditOptions(one_to_many=[2, 5], compare=["style"], seed=3, queries=60),
            )
        ),
        AuditOptions(search=SearchOptions(judge="none", pool=50), authors=12, per_author=3),
    ],
    ids=range(4),
)
def test_every_figure_is_the_same(client, options):
    assert das.audit(das.InProcess(), DATA, options) == das.audit(client, DATA, options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (AuditOptions(search=SearchOptions(judge="likelihood")), "no judge named"),
        (AuditOptions(search=SearchOptions(retrieval=Retrieval.DENSE)), "--encoder"),
        (AuditOptions(search=SearchOptions(pool=10**6)), "pool must be from 1"),
        (AuditOptions(compare=["paper"]), "needs a judge"),
    ],
)
def test_both_refuse_the_same_options(client, options, words):
    for ranker in (das.InProcess(), client):
        with pytest.raises(InvalidInput, match=words):
            das.audit(ranker, speeches.dataset(), options)
