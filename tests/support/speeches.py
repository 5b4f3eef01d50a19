"""Real, labelled text: eight passages each from ten presidents."""

from functools import cache

from das import Dataset, Document
from examples.speeches import passages

_PRESIDENTS = (
    "Washington", "Jackson", "Lincoln", "McKinley", "Wilson",
    "Hoover", "Eisenhower", "Nixon", "Reagan", "Obama",
)  # fmt: skip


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


def ranking(result):
    return [(match.id, round(match.score, 3)) for match in result.matches]
