"""Defines what passes from one stage of a search to the next."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field
from typing import Protocol

from das import Habit, Target
from das_linking.features.counts import Embeddings
from das_orchestrator.search.judging import Judged
from das_serving.fairness.processor import give_way
from das_serving.wire.messages import NO_ENTRIES, Entries, Hit


@dataclass(frozen=True)
class Ranking:
    """Holds one target, and what the stages have found out so far."""

    target: Target
    text: str
    #: A batch of one. Before retrieval it has no features, and only a stored target's dense vector.
    embedding: Embeddings
    #: The candidates, nearest first, and the score by which each is ranked.
    hits: Sequence[Hit] = ()
    scores: Sequence[float] = ()
    #: The candidates that are not stored, the same for every target.
    extras: Entries = NO_ENTRIES
    judged: Judged = field(default_factory=Judged)
    #: By the id of a match.
    probabilities: Mapping[str, float] = field(default_factory=dict)
    excerpts: Mapping[str, str] = field(default_factory=dict)
    habits: Mapping[str, Sequence[Habit]] = field(default_factory=dict)

    def best(self, count: int) -> list[int]:
        """Return the places in `hits` of the highest scores. Ties go to the nearer candidate."""
        return sorted(range(len(self.hits)), key=lambda place: -self.scores[place])[:count]


class Stage(Protocol):
    """Does one step of a search."""

    def run(self, rankings: AsyncIterator[Ranking]) -> AsyncGenerator[Ranking, None]:
        """Yield one ranking for each, in order. A stage may read ahead, to work in batches."""


async def run_stages(
    targets: AsyncGenerator[Ranking, None], stages: Sequence[Stage]
) -> AsyncGenerator[Ranking, None]:
    """Pass the targets through each stage in turn. Closing the result closes every stage."""
    async with AsyncExitStack() as stack:
        rankings = await stack.enter_async_context(aclosing(targets))
        for stage in stages:
            rankings = await stack.enter_async_context(aclosing(stage.run(rankings)))
        async for ranking in rankings:
            await give_way()
            yield ranking
