"""How far deleting the habits that `das check` names lowers the link, beside deleting at random."""

import random
import re
import tempfile
from collections import defaultdict
from statistics import fmean, median

import das
import das_local
from benchmarks.common import dataset, report

WRITERS = 200
_TOKEN = re.compile(r"[\w']+|[^\w\s]+")


def _without(text: str, places: set[int]) -> str:
    # A space before a deleted word goes with it: a gap of two would be a new habit.
    gone = places | {p - 1 for p in places if text[p - 1 : p] == " " and text[p].isalnum()}
    return "".join(character for place, character in enumerate(text) if place not in gone) or "."


def _random_tokens(text: str, chance: random.Random) -> list[set[int]]:
    """For each distinct word or run of marks, in random order, all the places that it covers."""
    places: dict[str, set[int]] = defaultdict(set)
    for found in _TOKEN.finditer(text):
        places[found[0]].update(range(*found.span()))
    return chance.sample(list(places.values()), len(places))


def edits(draft: str, check: das.Check, chance: random.Random) -> dict[str, set[int]]:
    named = {
        place
        for habit in check.habits
        for span in habit.spans
        for place in range(span.start, span.end)
    }
    tokens = _random_tokens(draft, chance)
    as_much: set[int] = set()
    for places in tokens:
        if len(as_much) < len(named):
            as_much |= places
    return {
        "the named habits": named,
        "as many random ones": set().union(*tokens[: len(check.habits)]),
        "as many random characters": as_much,
    }


def main() -> None:
    blogs = dataset("blog_dev")
    chance = random.Random(0)
    works = defaultdict(list)
    for document in blogs:
        works[blogs.authors[document.id]].append(document)
    authors = chance.sample(list(works.values()), len(works))
    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as home, das_local.start(home, judge="none") as client:
        client.index(
            "crowd", [post for posts in authors[WRITERS:] for post in posts], temporary=True
        )
        for draft, *mine in authors[:WRITERS]:
            before = das.check(client, "crowd", draft.text, mine)
            outcomes["nothing"].append((before, 0.0))
            for name, places in edits(draft.text, before, chance).items():
                after = das.check(client, "crowd", _without(draft.text, places), mine)
                outcomes[name].append((after, len(places) / len(draft.text)))
    for name, found in outcomes.items():
        linked = fmean(check.verdict == "linked" for check, _ in found)
        rank = median(check.mine[0].rank or 1001 for check, _ in found)
        report(
            f"Deleting {name}",
            f"{linked:.1%} linked, median rank {rank:g}, {fmean(share for _, share in found):.1%} "
            "of the draft gone",
        )


if __name__ == "__main__":
    main()
