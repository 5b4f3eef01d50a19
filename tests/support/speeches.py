"""Real, labelled text: eight passages each from ten presidents."""

import random
import string
from dataclasses import dataclass
from functools import cache

from das import Dataset, Document
from das_orchestrator.tournament import adaptive
from das_orchestrator.tournament.paper import Rules
from examples.speeches import passages

_PRESIDENTS = (
    "Washington", "Jackson", "Lincoln", "McKinley", "Wilson",
    "Hoover", "Eisenhower", "Nixon", "Reagan", "Obama",
)  # fmt: skip
ASKING = "In the year to come we will all have to ask for the"


@cache
def all_rows():
    return list(passages())


@cache
def rows():
    by_president = [[row for row in all_rows() if f"-{name}-" in row["id"]] for name in _PRESIDENTS]
    return [row for own in by_president for row in own[1::2][:8]]


def dataset(chosen=None):
    chosen = chosen or rows()
    return Dataset(
        [Document(row["id"], row["text"], {"year": row["year"]}) for row in chosen],
        {row["id"]: frozenset([row["author"]]) for row in chosen},
    )


def documents():
    return list(dataset())


def most_calls():
    """Of the default tournament, for one of these documents among the rest."""
    return adaptive.most_calls(len(rows()) - 1, Rules())


@dataclass(eq=False)
class _Score:
    """Qdrant adds float32 terms in no fixed order, and BLAS in one that depends on a row's place.

    Rounding would not hide that at a boundary.
    """

    value: float

    def __eq__(self, other):
        return abs(self.value - other.value) < 5e-4


def ranking(result):
    return [(match.id, _Score(match.score)) for match in result.matches]


def with_pet_words(row):
    """Each president gets made-up words of his own, since two passages seldom link by themselves."""
    chance = random.Random(row["author"])
    pets = ("".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(3))
    return row | {"text": f"{row['text']} {' and '.join(pets)}."}


@cache
def pairs():
    """Two passages from each president: so few that a link within the top ten is seldom luck."""
    by_author = {}
    for row in all_rows():
        by_author.setdefault(row["author"], []).append(row)
    # Made-up words alone would be a sentence of no known language, which is never masked.
    rows = (row for own in by_author.values() for row in own[:2])
    return [with_pet_words(row | {"text": f"{row['text']} {ASKING}"}) for row in rows]
