"""The adversary who evens out every text before ranking, and so sees through an evened draft."""

from collections.abc import Sequence

from das._check import crowds
from das._editing.conventions import Conventions
from das._editing.evening import even_out
from das._measure.in_memory import InProcess


class EvenedCrowd:
    """The writer's texts and a sample of the background, evened out by one set of conventions."""

    def __init__(self, sample: Sequence[str], mine: Sequence[str], background: int) -> None:
        """`background` is the number of texts that the sample stands for."""
        self.conventions = Conventions.of([*sample, *mine])
        self.mine = list(map(self.prepare, mine))
        self.others = list(map(self.prepare, sample))
        self._scale = background / len(sample)

    def prepare(self, text: str) -> str:
        return even_out(text, self.conventions) or text

    def rank(self, draft: str) -> int | None:
        """Estimate where the writer's nearest text would rank in the whole background."""
        ranks = crowds.rank_here(self.others, draft, self.mine, InProcess(), None).ranks
        return 1 + round((min(ranks.values()) - 1) * self._scale) if ranks else None

    def strangers_as_near(self, draft: str) -> float:
        return crowds.strangers_as_near(self.others, draft, self.mine)
