"""What an adversary needs of a ranker, whether that runs in memory or on a server."""

from collections.abc import Sequence
from typing import Protocol

from das._types import SearchResult, Target
from das_linking.ranking.profiles import Pooler


class Ranker(Protocol):
    """Indexed documents. It is given random ids and texts, and never a label."""

    def nearest(self, targets: Sequence[Target]) -> Sequence[SearchResult]:
        """Rank each target's candidates by style."""

    def pooler(self, ids: Sequence[str], others: Sequence[str]) -> Pooler:
        """Lay out the documents with these ids, and then `others`, in this process."""
