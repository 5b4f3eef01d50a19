"""Estimates a judge's skill without labels, from probes: groups whose answer is known.

A target's own verdicts cannot tell it. A judge that always lifts the same far candidate may have
found the author, or may be wrong in the same way each time.
"""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from das_orchestrator.tournament.paper import concurrently
from das_orchestrator.tournament.performance import NOISE, SKILLS, bell, mass_below, places

# The judge is trusted once its answers are this many times likelier with skill than by guessing.
# By Ville's inequality, a judge that guesses gets there for at most one target in as many.
_TRUSTED_AT = 20
_HOPELESS_AT = 1 / 100
# Of the pairs that retrieval is sure of, about this share do have one author.
_RIGHT_PROBES = 0.88


@dataclass(frozen=True)
class Probe:
    """Holds a question with a known answer. All three are positions in the pool."""

    #: The candidate that stands in for the target.
    target: int
    group: Sequence[int]
    #: The member of the group that shares its author.
    answer: int


class ProbeReferee(Protocol):
    """Ranks a group against one of the pool's own candidates."""

    async def rank_for(
        self, target: int, group: Sequence[int], places: int
    ) -> Sequence[int] | None:
        """Name at least the group's best `places`, likeliest first, or None for no verdict."""


@dataclass(frozen=True)
class Skill:
    """Holds what the probes have shown of a judge."""

    #: For each of `SKILLS`, how much likelier it makes the answers than guessing does.
    ratios: Sequence[float] = (1.0,) * len(SKILLS)
    probes: int = 0
    #: How often the judge put a probe's answer first.
    right: int = 0

    @property
    def odds(self) -> float:
        """Return how much likelier the answers are from a judge with some skill than from a guesser."""
        return float(np.mean(self.ratios))

    @property
    def trusted(self) -> bool:
        return self.odds >= _TRUSTED_AT

    @property
    def weights(self) -> list[float]:
        """Return the probability of each of `SKILLS`, if the judge does not guess."""
        return [ratio / sum(self.ratios) for ratio in self.ratios]

    @property
    def mean(self) -> float:
        return float(SKILLS @ self.weights)


async def estimate_skill(batches: AsyncIterator[Sequence[Probe]], referee: ProbeReferee) -> Skill:
    """Ask a batch of probes at a time, until the answers settle the matter or none is left."""
    skill = Skill()
    async for batch in batches:
        verdicts = await concurrently(
            referee.rank_for(probe.target, probe.group, places(len(probe.group))) for probe in batch
        )
        for probe, verdict in zip(batch, verdicts, strict=True):
            skill = _after(skill, probe, verdict)
        if skill.trusted or skill.odds <= _HOPELESS_AT:
            break
    return skill


def _after(skill: Skill, probe: Probe, verdict: Sequence[int] | None) -> Skill:
    if not verdict:
        return Skill(skill.ratios, skill.probes + 1, skill.right)
    named = list(verdict[: places(len(probe.group))])
    place = named.index(probe.answer) if probe.answer in named else len(named)
    ratios = _place_ratios(len(probe.group))[place] * skill.ratios
    return Skill(ratios.tolist(), skill.probes + 1, skill.right + (place == 0))


@cache
def _place_ratios(group_size: int) -> NDArray[np.float64]:
    """Return, for each place of a probe's answer and each skill, its chance over that by guessing.

    The last row is for an answer that the judge did not name.
    """
    rivals = group_size - 1
    performances = bell([0, *SKILLS]) @ NOISE
    beats_one = mass_below(performances[0])
    named = [
        performances @ (comb(rivals, lost) * beats_one ** (rivals - lost) * (1 - beats_one) ** lost)
        for lost in range(places(group_size))
    ]
    chances = np.array([*named, 1 - np.sum(named, axis=0)])
    return _RIGHT_PROBES * chances[:, 1:] / chances[:, :1] + 1 - _RIGHT_PROBES
