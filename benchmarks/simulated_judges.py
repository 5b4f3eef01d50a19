"""Judges that read the labels in place of the texts, for measuring a tournament."""

import random
from collections.abc import Hashable, Sequence


class SimulatedJudge:
    """Gives a candidate `skill` if it shares the target's author, plus noise of variance one.

    `fixed_share` of that variance stays the same for a pair of texts, as a model's misreading
    would, and the rest is fresh in every call. A probe is judged just as the target's groups are.
    """

    def __init__(
        self,
        target_author: Hashable,
        authors: Sequence[Hashable],
        skill: float,
        seed: int,
        *,
        fixed_share: float = 0.5,
    ) -> None:
        self._authors = authors
        self._skill = skill
        self._chance = random.Random(seed)
        self._fixed = fixed_share**0.5
        self._fresh = (1 - fixed_share) ** 0.5
        self._impressions = [self._impression(target_author, author) for author in authors]
        self.calls = 0

    async def rank(self, group: Sequence[int], places: int) -> Sequence[int]:
        return self._order({candidate: self._impressions[candidate] for candidate in group})

    async def rank_for(self, target: int, group: Sequence[int], places: int) -> Sequence[int]:
        """No two probes have one target, so these impressions need not be kept."""
        author = self._authors[target]
        return self._order({c: self._impression(author, self._authors[c]) for c in group})

    def _impression(self, target_author: Hashable, author: Hashable) -> float:
        return self._skill * (author == target_author) + self._chance.gauss(0, self._fixed)

    def _order(self, impressions: dict[int, float]) -> list[int]:
        self.calls += 1
        return sorted(
            impressions, key=lambda c: -impressions[c] - self._chance.gauss(0, self._fresh)
        )


class FirstSlots(SimulatedJudge):
    """Names a group's members in the order that they were shown."""

    def _order(self, impressions: dict[int, float]) -> list[int]:
        self.calls += 1
        return list(impressions)
