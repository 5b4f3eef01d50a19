"""Small labelled corpora whose risk is known, made of real sentences that are dealt at random."""

import random
import re
import string
from functools import cache

from das import Dataset, Document
from tests.support import speeches


@cache
def _sentences():
    found = (part for row in speeches.all_rows() for part in re.split(r"(?<=\.) ", row["text"]))
    return sorted({one for one in found if re.fullmatch(r"[A-Z][a-z]+( [a-z,]+){5,22}\.", one)})


def rows(authors=60, texts=2, sentences=4, habit=1.0, seed=0):
    """Each author ends a `habit` share of their texts on made-up words. Nothing else tells them apart."""
    chance = random.Random(seed)
    unused = chance.sample(_sentences(), len(_sentences()))
    made = []
    for author in range(authors):
        pets = " and ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(2))
        for number in range(texts):
            own = [unused.pop() for _ in range(sentences)]
            if chance.random() < habit:
                own.append(f"We ask for {pets} in the year to come.")
            row = {"id": f"r{author}-{number}", "text": " ".join(own), "author": f"u{author}"}
            made.append(row | {"mood": ("low", "high")[(author + number) % 2]})
    return made


def dataset(chosen, fields=()):
    documents = [
        Document(row["id"], row["text"], {name: row[name] for name in fields}) for row in chosen
    ]
    return Dataset(
        documents, {row["id"]: frozenset([row["author"]]) for row in chosen if row["author"]}
    )
