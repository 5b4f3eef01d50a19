"""The adaptive tournament beside the paper's, on real retrieval and with a simulated judge.

The judge gives a candidate `skill` if it shares the target's author, plus noise of variance one:
half of it fixed for the pair, as a model's misreading would be, and half fresh in every call.
"""

import asyncio
import random
from collections.abc import Sequence
from statistics import fmean

import das
import das_local
from benchmarks.common import WORK, dataset, percentages, report
from das_orchestrator.plan import POOLS
from das_orchestrator.tournament import Rules, planned_groups, play

TARGETS = 1000
# At 2, the paper's settings on a dense pool come close to the paper's own figures.
SKILLS = (1.25, 2.0, 3.0)
CUTOFFS = (1, 5, 10, 20)
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_NOISE = 0.5**0.5


class SimulatedJudge:
    """A referee that sees true matches by `skill`, through noise for each candidate and each call."""

    def __init__(self, siblings: Sequence[bool], skill: float, seed: int) -> None:
        self._chance = random.Random(seed)
        self._views = [skill * sibling + self._chance.gauss(0, _NOISE) for sibling in siblings]

    async def rank(self, group: Sequence[int], places: int) -> Sequence[int]:
        return sorted(group, key=lambda c: -self._views[c] - self._chance.gauss(0, _NOISE))


def retrieve_pools() -> dict[str, list[list[bool]]]:
    """For each kind of retrieval and each target, which of 2,000 candidates share its author."""
    blogs = dataset("blog_dev")
    targets = random.Random(0).sample(sorted(blogs.authors), TARGETS)
    with das_local.start(WORK, encoder=ENCODER, judge="none") as client:
        # Adding nothing keeps the dense vectors, and makes the style features anew.
        known = "blog-dense" in [corpus.name for corpus in client.corpora()]
        client.index("blog-dense", [] if known else blogs)
        return {
            kind: [
                [blogs.authors[name] == blogs.authors[result.target] for name in result.pool]
                for result in client.search_many(
                    "blog-dense", targets, das.SearchOptions(retrieval=kind, pool=2000, trace=True)
                )
            ]
            for kind in (das.Retrieval.STYLE, das.Retrieval.DENSE)
        }


async def rank_at(pools: list[list[bool]], kind: das.Tournament, skill: float) -> list[float]:
    rankings = []
    for number, pool in enumerate(pools):
        outcome = await play(
            POOLS[kind], SimulatedJudge(pool, skill, number), Rules(kind), str(number)
        )
        order = sorted(range(POOLS[kind]), key=lambda candidate: -outcome.scores[candidate])
        rankings.append([pool[candidate] for candidate in order])
    return _shares(rankings)


def _shares(rankings: list[list[bool]]) -> list[float]:
    return [fmean(any(hits[:k]) for hits in rankings) for k in CUTOFFS]


def main() -> None:
    pools = retrieve_pools()
    calls = {kind: planned_groups(POOLS[kind], Rules(kind)).total() for kind in POOLS}
    adaptive = das.Tournament.ADAPTIVE
    paper = das.Tournament.PAPER
    report(
        "Calls", f"adaptive {calls[adaptive]}, paper {calls[paper]}", "124", calls[adaptive] <= 124
    )
    for name, found in pools.items():
        report(f"No judge, {name} pool, Rank@1/5/10/20", percentages(_shares(found)))
    guessing = asyncio.run(rank_at(pools["style"], adaptive, skill=0))
    report("A judge that guesses, adaptive, style pool", percentages(guessing))
    for skill in SKILLS:
        papers = {name: asyncio.run(rank_at(found, paper, skill)) for name, found in pools.items()}
        for name, shares in papers.items():
            report(f"Simulated skill {skill}, paper, {name} pool", percentages(shares))
        ours = asyncio.run(rank_at(pools["style"], adaptive, skill))
        report(
            f"Simulated skill {skill}, adaptive, style pool",
            percentages(ours),
            "the paper's Rank@5",
            ours[1] >= papers["style"][1],
        )


if __name__ == "__main__":
    main()
