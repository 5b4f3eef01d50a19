"""The adaptive tournament beside the paper's, on real retrieval and with simulated judges.

`python -m benchmarks.tournaments adaptive` leaves out the paper's, which needs an encoder.
"""

import asyncio
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

import das
import das_linking
import das_local
from benchmarks.common import WORK, dataset, percentages, report
from benchmarks.simulated_judges import FirstSlots, SimulatedJudge
from das_orchestrator.search.plan import POOLS
from das_orchestrator.tournament import adaptive, paper
from das_orchestrator.tournament.probes import NEIGHBOURS, Neighbour

TARGETS = 1000
CUTOFFS = (1, 5, 10, 20)
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# By skill, the Rank@5/10/20 of a fixed schedule of 124 calls. The target is to stay within a point.
# At 2, the paper's settings on a dense pool come close to the paper's own figures.
FIXED_SCHEDULE = {1.25: (79.4, 84.9, 88.2), 2.0: (92.2, 93.2, 93.7), 3.0: (96.6, 96.7, 96.8)}
MEAN_CALLS = 62
MOST_CALLS = 124

MakeJudge = Callable[..., SimulatedJudge]
GUESSERS: dict[str, MakeJudge] = {
    "afresh": partial(SimulatedJudge, skill=0, fixed_share=0),
    "the same way each time": partial(SimulatedJudge, skill=0, fixed_share=1),
    "by slot": partial(FirstSlots, skill=0),
}


@dataclass(frozen=True)
class Pool:
    """One target's candidates, nearest first."""

    target_author: frozenset[str]
    authors: list[frozenset[str]]
    scores: list[float]
    #: Their places in the corpus.
    positions: list[int]

    def hits(self, scores: Sequence[float]) -> list[bool]:
        """In the order of these scores, whether each candidate shares the target's author."""
        order = sorted(range(len(scores)), key=lambda candidate: -scores[candidate])
        return [self.authors[candidate] == self.target_author for candidate in order]


@dataclass(frozen=True)
class Measured:
    """What the adaptive tournament made of every pool with one kind of judge."""

    rankings: list[list[bool]]
    calls: list[int]
    trusted: list[bool]

    def describe(self) -> str:
        return (
            f"{_describe(self.rankings)}, {fmean(self.calls):.1f} calls (at most {max(self.calls)}), "
            f"trusted for {fmean(self.trusted):.1%}"
        )


def retrieve(
    client: das.Client, corpus: str, blogs: das.Dataset, kind: das.Retrieval, size: int
) -> list[Pool]:
    targets = random.Random(0).sample(sorted(blogs.authors), TARGETS)
    positions = {document.id: position for position, document in enumerate(blogs)}
    options = das.SearchOptions(retrieval=kind, top_k=size)
    return [
        Pool(
            target_author=blogs.authors[result.target],
            authors=[blogs.authors[match.id] for match in result.matches],
            scores=[match.score for match in result.matches],
            positions=[positions[match.id] for match in result.matches],
        )
        for result in client.search_many(corpus, targets, options)
    ]


def score_all_pairs(blogs: das.Dataset) -> NDArray[np.float16]:
    """The probes' retrieval, done once. Through the services it would take hours."""
    index = das_linking.Index([document.text for document in blogs], second_stage=False)
    scores = np.full((len(index), len(index)), -np.inf, np.float16)
    for row, found in zip(scores, index.neighbours(limit=len(index)), strict=True):
        row[found.positions] = found.scores
    return scores


async def find_neighbours(
    all_pairs: NDArray[np.float16], pool: Pool, targets: Sequence[int]
) -> list[list[Neighbour]]:
    found = []
    positions = np.array(pool.positions)
    for target in targets:
        scores = all_pairs[positions[target], positions].astype(float)
        nearest = np.argsort(-scores)[:NEIGHBOURS]
        found.append(list(map(Neighbour, nearest.tolist(), scores[nearest].tolist())))
    return found


async def play_adaptive(
    pools: list[Pool], all_pairs: NDArray[np.float16], make_judge: MakeJudge
) -> Measured:
    measured = Measured([], [], [])
    for number, pool in enumerate(pools):
        judge = make_judge(pool.target_author, pool.authors, seed=number)
        find = partial(find_neighbours, all_pairs, pool)
        outcome, skill = await adaptive.play(pool.scores, judge, find, paper.Rules(), str(number))
        measured.rankings.append(pool.hits(outcome.scores))
        measured.calls.append(judge.calls)
        measured.trusted.append(bool(skill and skill.trusted))
    return measured


async def play_paper(pools: list[Pool], skill: float) -> list[list[bool]]:
    rules = paper.Rules(das.Tournament.PAPER)
    rankings = []
    for number, pool in enumerate(pools):
        judge = SimulatedJudge(pool.target_author, pool.authors, skill, number)
        outcome = await paper.play(len(pool.authors), judge, rules, str(number))
        rankings.append(pool.hits(outcome.scores))
    return rankings


def _shares(rankings: list[list[bool]]) -> list[float]:
    return [fmean(any(hits[:k]) for hits in rankings) for k in CUTOFFS]


def _describe(rankings: list[list[bool]]) -> str:
    precision = fmean(fmean(hits[:10]) for hits in rankings)
    return f"Rank@1/5/10/20 {percentages(_shares(rankings))}, Precision@10 {100 * precision:.1f}"


def _within_a_point(shares: Sequence[float], aims: Sequence[float]) -> bool:
    return all(round(aim - 100 * share, 1) <= 1 for share, aim in zip(shares, aims, strict=True))


def measure_adaptive(blogs: das.Dataset) -> None:
    with TemporaryDirectory() as home, das_local.start(home, judge="none") as client:
        client.index("blog", blogs)
        pools = retrieve(client, "blog", blogs, das.Retrieval.STYLE, POOLS[das.Tournament.ADAPTIVE])
    all_pairs = score_all_pairs(blogs)
    alone = [pool.hits(pool.scores) for pool in pools]
    report("No judge, style pool", _describe(alone))
    for skill, aims in FIXED_SCHEDULE.items():
        found = asyncio.run(play_adaptive(pools, all_pairs, partial(SimulatedJudge, skill=skill)))
        cheap = fmean(found.calls) <= MEAN_CALLS and max(found.calls) <= MOST_CALLS
        report(
            f"Simulated skill {skill}, adaptive",
            found.describe(),
            f"within a point of {'/'.join(map(str, aims))} in a mean of {MEAN_CALLS} calls",
            cheap and _within_a_point(_shares(found.rankings)[1:], aims),
        )
    for name, guesser in GUESSERS.items():
        found = asyncio.run(play_adaptive(pools, all_pairs, guesser))
        report(
            f"A judge that guesses {name}, adaptive",
            found.describe(),
            "within a point of no judge",
            _within_a_point(_shares(found.rankings), [100 * share for share in _shares(alone)]),
        )


def measure_paper(blogs: das.Dataset) -> None:
    with das_local.start(WORK, encoder=ENCODER, judge="none") as client:
        # Adding nothing keeps the dense vectors, and makes the style features anew.
        known = "blog-dense" in [corpus.name for corpus in client.corpora()]
        client.index("blog-dense", [] if known else blogs)
        for kind in (das.Retrieval.STYLE, das.Retrieval.DENSE):
            pools = retrieve(client, "blog-dense", blogs, kind, POOLS[das.Tournament.PAPER])
            report(f"No judge, {kind} pool", _describe([pool.hits(pool.scores) for pool in pools]))
            for skill in FIXED_SCHEDULE:
                rankings = asyncio.run(play_paper(pools, skill))
                report(f"Simulated skill {skill}, paper, {kind} pool", _describe(rankings))


def main() -> None:
    blogs = dataset("blog_dev")
    measure_adaptive(blogs)
    if sys.argv[1:] != ["adaptive"]:
        measure_paper(blogs)


if __name__ == "__main__":
    main()
